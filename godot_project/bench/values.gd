extends Node
## What smoothing adds to a frame for MultiMesh instances and for properties.

const Instances := preload("instances.gd")
const Properties := preload("properties.gd")

## Gives the microseconds a frame of a node that it is handed, and frees that.
var _time: Callable
var _median: Callable
var _rounds: int


func _init(time: Callable, median: Callable, rounds: int) -> void:
	_time = time
	_median = median
	_rounds = rounds


## The renderer does the built-in blending, so this needs a screen.
func instances() -> void:
	const WAY := Instances.Way
	var makers := {}
	for way: String in WAY:
		makers[way.to_lower()] = Instances.new.bind(WAY[way], 100_000)
	var added := await _compare("100,000 turning instances", makers)
	makers = {none = Instances.new.bind(WAY.NONE, 10_000)}
	makers.smooth = Instances.new.bind(WAY.SMOOTH, 10_000)
	var growth: float = added / await _compare("10,000 turning instances", makers)
	print("  ten times the instances take %.1f times the time" % growth)
	var allocations := []
	for count: int in [10, 100_000]:
		allocations.append(await _allocations(Instances.new(WAY.SMOOTH, count)))
	print("  allocations a frame: %.1f with 10 instances, %.1f with 100,000" % allocations)


func properties() -> void:
	for per_node: int in [1, 1000]:
		var makers := {}
		for way: String in Properties.Way:
			makers[way.to_lower()] = Properties.new.bind(Properties.Way[way], 1000, per_node)
		await _compare("1,000 float properties, %d to a smoothing node" % per_node, makers)


## The first maker smooths nothing, and the last uses Smooth. Returns what the last one adds.
func _compare(title: String, makers: Dictionary) -> float:
	var added: Array[Array] = []
	for _round in _rounds:
		var row: Array[float] = []
		for maker: Callable in makers.values():
			row.append(await _time.call(maker.call()))
		added.append(row.map(func(time: float) -> float: return time - row[0]))
	print(title)
	var time := 0.0
	for index in range(1, makers.size()):
		time = _median.call(added.map(func(row: Array) -> float: return row[index]))
		var ratio: float = _median.call(
			added.map(func(row: Array) -> float: return row[-1] / row[index])
		)
		var figures := [makers.keys()[index], time, ratio]
		print("  %-9s adds %9.1f us a frame   smooth / this = %.2f" % figures)
	return time


func _allocations(crowd: Node) -> float:
	const FRAMES := 24
	add_child(crowd)
	var counts: Array[float] = []
	for _frame in 2 * FRAMES:
		await get_tree().process_frame
		counts.append(Performance.get_custom_monitor("smooth/allocations"))
	crowd.free()
	return (counts[-1] - counts[-1 - FRAMES]) / FRAMES
