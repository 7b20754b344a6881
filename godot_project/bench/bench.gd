extends Node
## Whole-frame time of each way of smoothing. The ways take turns, so that a change in the
## machine's speed hits them alike; every figure is a median over the rounds.

const Crowd := preload("crowd.gd")
const Hitches := preload("hitches.gd")
const Memory := preload("memory.gd")
const Network := preload("network.gd")
const Values := preload("values.gd")
const WAY := Crowd.Way
const ALL: Array[Crowd.Way] = [
	WAY.BUILT_IN, WAY.NONE, WAY.WHOLE_GAME, WAY.ONE_NODE, WAY.IN_PLACE, WAY.INSERTED
]
## At 144 frames and 60 ticks a second, this many frames hold exactly five ticks.
const CYCLE := 12
const WARM_UP := 2 * CYCLE
## Smooth reads this many still nodes in a tick, and a new one for this many ticks.
const READ_IN_TURNS := 700
const NEW_TICKS := 60

var _rounds := 9
var _only := ""


func _ready() -> void:
	process_mode = PROCESS_MODE_ALWAYS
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
		var network := Network.new(_median, _rounds)
		add_child(network)
		if _only in ["", "sending"]:
			await network.sending()
		if _only in ["", "receiving"]:
			await network.receiving()
		network.free()
		# Last of all, because from here on Smooth keeps a physics space of its own.
		add_child(Area3D.new())
		await _ways("3D, with a collision object", ALL, Crowd.Setup.new(true, 1000))
		await _newest_step(true)
		await _newest_step(false)
	else:
		await _ways("2D, 1,000 moving, rendered", ALL, Crowd.Setup.new(false, 1000))
		if _only in ["", "instances"]:
			await values.instances()
	get_tree().quit()


## A headless engine never draws, and would not charge Smooth for what it does just before.
func _process(_delta: float) -> void:
	if DisplayServer.get_name() == "headless":
		var end_of_frame := get_tree().create_timer(0).timeout
		end_of_frame.connect(RenderingServer.frame_pre_draw.emit)
		end_of_frame.connect(RenderingServer.frame_post_draw.emit)


func _headless() -> void:
	if _only in ["", "memory"]:
		var memory := Memory.new()
		add_child(memory)
		await memory.measure("3D", true)
		await memory.measure("2D", false)
	var thousand := Crowd.Setup.new(true, 1000)
	var flat := Crowd.Setup.new(false, 1000)
	await _ways("3D, 1,000 moving", ALL, thousand)
	await _ways("3D, 10,000 moving", ALL, Crowd.Setup.new(true, 10_000))
	await _ways("3D, 1,000 of 10,000", ALL, Crowd.Setup.new(true, 10_000).with({moving = 1000}))
	var vast := Crowd.Setup.new(true, 100_000).with({moving = 100})
	await _ways("3D, 100 of 100,000", ALL.slice(0, 4), vast)
	for way: Crowd.Way in [WAY.NONE, WAY.WHOLE_GAME]:
		var watched := vast.with({way = way, state = "watched"})
		var title := "3D, an audit of 100 of 100,000, " + str(WAY.keys()[way]).to_lower()
		await _compare(title, {without = watched, audited = watched.with({state = "audited"})})
	await _ways("3D, 500 spawned a second", ALL, thousand.with({spawns = 500}))
	await _ways("3D, the built-in on too", ALL, thousand.with({state = "interpolated"}))
	await _ways("3D, moved in frames", ALL.slice(0, 4), thousand.with({state = "in frames"}))
	await _ways("2D, against a script", [WAY.SCRIPT, WAY.NONE] + ALL.slice(2), flat)
	await _ways("2D, 2,000 lights", ALL, Crowd.Setup.new(false, 2000).with({has_lights = true}))
	if _only in ["", "hitches"]:
		var hitches := Hitches.new()
		add_child(hitches)
		await hitches.measure(_median, ceili(_rounds / 2.0))
	for plain: Crowd.Setup in [thousand, flat]:
		var dimension := "3D" if plain.is_3d else "2D"
		var in_place := plain.with({way = WAY.IN_PLACE})
		await _settings(dimension + ", 1,000 inserted with a setting", plain)
		await _settings(dimension + ", 1,000 in place with a setting", in_place)
		await _ways(dimension + ", 1,000 playing back", [WAY.INSERTED, WAY.SYNC], plain)
		await _disabled(dimension + ", one node that is not enabled", plain)
		await _idle(dimension + ", 10,000 that are idle", plain.is_3d)
	if _only in ["", "growth"]:
		await _growth()


func _settings(title: String, plain: Crowd.Setup) -> void:
	var settings := {
		"default": plain,
		"teleport_distance": plain.with({settings = {teleport_distance = 5.0}}),
		"target": plain.with({link = &"target"}),
		"live_moves off": plain.with({settings = {live_moves = false}}),
		"find_jumps": plain.with({settings = {find_jumps = true}}),
		"live channel":
		plain.with({settings = {interpolated_channels = Smooth3D.CHANNEL_TRANSLATION}}),
		"not enabled": plain.with({settings = {enabled = false}}),
		"curved": plain.with({settings = {mode = Smooth3D.MODE_CURVED}}),
		"relative_to": plain.with({link = &"relative_to"}),
		"damping": plain.with({settings = {damping_mode = Smooth3D.DAMPING_SPRING}}),
	}
	if not plain.is_3d:
		settings["pixel_snap"] = plain.with({settings = {pixel_snap = true}})
		var on_screen := {pixel_snap = true, pixel_grid = Smooth2D.PIXEL_GRID_SCREEN}
		settings["screen's grid"] = plain.with({settings = on_screen})
	await _compare(title, settings)


func _newest_step(is_3d: bool) -> void:
	for way: Crowd.Way in [WAY.INSERTED, WAY.IN_PLACE, WAY.ONE_NODE]:
		var plain := Crowd.Setup.new(is_3d, 1000).with({way = way, state = "rigid"})
		var title := "%dD, 1,000 rigid bodies, %s" % [2 + int(is_3d), WAY.keys()[way].to_lower()]
		var newest := plain.with({settings = {newest_step = true}})
		await _compare(title, {default = plain, newest_step = newest})


func _disabled(title: String, plain: Crowd.Setup) -> void:
	var enabled := plain.with({way = WAY.ONE_NODE})
	await _compare(title, {enabled = enabled, off = enabled.with({settings = {enabled = false}})})


func _idle(title: String, is_3d: bool) -> void:
	var resting := Crowd.Setup.new(is_3d, 10_000).with({moving = 0})
	var idle := {"resting": resting}
	for state: String in ["hidden", "disabled", "paused"]:
		idle[state] = resting.with({state = state})
	await _compare(title, idle)


func _ways(title: String, ways: Array, setup: Crowd.Setup) -> void:
	var setups := {}
	for way: Crowd.Way in ways:
		setups[WAY.keys()[way].to_lower()] = setup.with({way = way})
	await _compare(title, setups)


## Prints the time of each named set-up, and that as a multiple of the first one's.
func _compare(title: String, setups: Dictionary) -> void:
	if _only and _only not in title:
		return
	var times: Array[Array] = []
	for _round in _rounds:
		var row: Array[float] = []
		for setup: Crowd.Setup in setups.values():
			row.append(await _time(setup))
		times.append(row)
	print(title)
	for index in setups.size():
		var time := _median(times.map(func(row: Array) -> float: return row[index]))
		var ratio := _median(times.map(func(row: Array) -> float: return row[index] / row[0]))
		print("  %-18s %9.1f us a frame %6.2f" % [setups.keys()[index], time, ratio])


func _growth() -> void:
	print("3D, time per node at 100,000 over that at 10,000")
	for way: Crowd.Way in [WAY.BUILT_IN, WAY.INSERTED, WAY.IN_PLACE]:
		var growths := []
		for _round in ceili(_rounds / 3.0):
			var small := await _time(Crowd.Setup.new(true, 10_000).with({way = way}))
			var large := await _time(Crowd.Setup.new(true, 100_000).with({way = way}))
			growths.append(large / small / 10)
		print("  %-18s %6.2f" % [WAY.keys()[way].to_lower(), _median(growths)])


func _time(setup: Crowd.Setup) -> float:
	get_tree().physics_interpolation = setup.way == WAY.BUILT_IN or setup.state == "interpolated"
	# Every cycle has to hold the same work, so as many snapshots too.
	var length := CYCLE * (Crowd.TICKS_PER_SNAPSHOT if setup.way == WAY.SYNC else 1)
	var cycle_count := clampi(roundi(50_000.0 / setup.count), 3, 10)
	# One node or an audit has to have found every mover, or it would be timed with less to draw.
	var is_one := (
		setup.way in [WAY.ONE_NODE, WAY.WHOLE_GAME] or setup.state in ["watched", "audited"]
	)
	var ticks := NEW_TICKS + 2.0 * setup.count / READ_IN_TURNS if is_one else 0.0
	var crowd := Crowd.new(setup)
	add_child(crowd)
	await _frames(ceili(ticks / 5) * CYCLE)
	return await _time_of(crowd, length, cycle_count)


## Microseconds a frame: the median over cycles, which leaves out other programs' interruptions.
func _time_of(crowd: Node, length: int, cycle_count: int) -> float:
	if not crowd.is_inside_tree():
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
