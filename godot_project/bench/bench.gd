extends Node
## Whole-frame time of each way of smoothing. The ways take turns, so that a change in the
## machine's speed hits them alike; every figure is a median over the rounds.

const Crowd := preload("crowd.gd")
const Values := preload("values.gd")
const WAY := Crowd.Way
const ALL: Array[Crowd.Way] = [WAY.NONE, WAY.BUILT_IN, WAY.SCRIPT, WAY.SMOOTH]
## At 144 frames and 60 ticks a second, this many frames hold exactly five ticks.
const CYCLE := 12
const WARM_UP := 2 * CYCLE

var _rounds := 9
var _only := ""


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--rounds="):
			_rounds = argument.get_slice("=", 1).to_int()
		elif argument.begins_with("--only="):
			_only = argument.get_slice("=", 1)
	var values := Values.new(_time_of.bind(CYCLE, 5), _median, _rounds)
	add_child(values)
	if DisplayServer.get_name() == "headless":
		await _headless()
		if _only in ["", "properties"]:
			await values.properties()
	else:
		await _work("2D, 1,000 moving, rendered", ALL, false, 1000, 1000)
		if _only in ["", "instances"]:
			await values.instances()
	get_tree().quit()


func _headless() -> void:
	if _only in ["", "memory"]:
		await _memory("3D", true)
		await _memory("2D", false)
	await _work("3D, 1,000 moving", ALL, true, 1000, 1000)
	await _work("3D, 10,000 moving", ALL, true, 10_000, 10_000)
	await _work("3D, 10,000 of which 1,000 move", ALL, true, 10_000, 1000)
	await _work("2D, 1,000 moving", [WAY.NONE, WAY.SCRIPT, WAY.SMOOTH], false, 1000, 1000)
	await _work("3D, 1,000 playing back", [WAY.SYNC, WAY.SMOOTH], true, 1000, 1000)
	if _only in ["", "growth"]:
		await _growth()


func _work(title: String, ways: Array[Crowd.Way], is_3d: bool, count: int, moving: int) -> void:
	if _only and _only not in title:
		return
	var times: Array[Array] = []
	for _round in _rounds:
		var row: Array[float] = []
		for way in ways:
			row.append(await _time(way, is_3d, count, moving))
		times.append(row)
	print(title)
	for index in ways.size():
		var time := _median(times.map(func(row: Array) -> float: return row[index]))
		var ratio := _median(times.map(func(row: Array) -> float: return row[-1] / row[index]))
		var way: String = WAY.keys()[ways[index]].to_lower()
		print("  %-9s %9.1f us a frame   smooth / this = %.2f" % [way, time, ratio])


func _growth() -> void:
	var growths := {WAY.BUILT_IN: [], WAY.SMOOTH: []}
	var ratios := []
	for _round in ceili(_rounds / 2.0):
		var large := {}
		for way: Crowd.Way in growths:
			var small := await _time(way, true, 10_000, 10_000)
			large[way] = await _time(way, true, 100_000, 100_000)
			growths[way].append(large[way] / small / 10)
		ratios.append(large[WAY.SMOOTH] / large[WAY.BUILT_IN])
	print("3D, 100,000 moving: smooth / built_in = %.2f" % _median(ratios))
	for way: Crowd.Way in growths:
		var figures := [WAY.keys()[way].to_lower(), _median(growths[way])]
		print("  %-9s %9.2f times its time per node at 10,000" % figures)


## The library counts its own heap.
func _memory(title: String, is_3d: bool) -> void:
	const COUNT := 10_000
	var first := Crowd.new(WAY.SMOOTH, is_3d, 1, 1)
	add_child(first)
	await _frames(WARM_UP)
	var bytes := _monitor("memory_bytes")
	var idle := await _allocations_per_frame()
	var crowd := Crowd.new(WAY.SMOOTH, is_3d, COUNT, COUNT)
	add_child(crowd)
	await _frames(WARM_UP)
	bytes = (_monitor("memory_bytes") - bytes) / COUNT
	var busy := await _allocations_per_frame()
	# The driver keeps its rows for the next nodes; what goes with a node is gdext's binding.
	var binding := _monitor("memory_bytes")
	crowd.free()
	binding = (binding - _monitor("memory_bytes")) / COUNT
	print("%s memory: %.0f bytes a node, and %.0f in gdext" % [title, bytes - binding, binding])
	print("  allocations a frame: %.1f with one node, %.1f with 10,000" % [idle, busy])
	first.free()


func _allocations_per_frame() -> float:
	var before := _monitor("allocations")
	await _frames(10 * CYCLE)
	return (_monitor("allocations") - before) / (10 * CYCLE)


func _monitor(figure: String) -> float:
	return Performance.get_custom_monitor("smooth/" + figure)


func _time(way: Crowd.Way, is_3d: bool, count: int, moving: int) -> float:
	get_tree().physics_interpolation = way == WAY.BUILT_IN
	# Every cycle has to hold the same work, so as many snapshots too.
	var length := CYCLE * (Crowd.TICKS_PER_SNAPSHOT if way == WAY.SYNC else 1)
	var cycle_count := clampi(roundi(50_000.0 / count), 3, 10)
	return await _time_of(Crowd.new(way, is_3d, count, moving), length, cycle_count)


## Microseconds a frame: the median over cycles, which leaves out other programs' interruptions.
func _time_of(crowd: Node, length: int, cycle_count: int) -> float:
	add_child(crowd)
	await _frames(WARM_UP)
	var cycles := []
	for _cycle in cycle_count:
		var start := Time.get_ticks_usec()
		await _frames(length)
		cycles.append(float(Time.get_ticks_usec() - start) / length)
	crowd.free()
	return _median(cycles)


func _frames(count: int) -> void:
	for _frame in count:
		await get_tree().process_frame


func _median(values: Array) -> float:
	values.sort()
	return values[values.size() >> 1]
