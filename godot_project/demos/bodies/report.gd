extends Node
## With the user argument --report, prints how evenly each visual moved, and quits.

signal measured(rows: Array[Row])

const WARM_UP_SECONDS := 0.5
const SECONDS := 4.0

@export var bodies: Array[Node3D] = []

var _rows: Array[Row] = []
var _time := 0.0


class Row:
	var title: String
	var visual: Node3D
	var speeds: Array[float] = []
	var _place: Vector3

	func _init(body: Node3D, kind: String) -> void:
		title = "%s, %s" % [body.get_class(), kind.to_lower()]
		visual = body.find_child(kind)

	func sample(delta: float, counts: bool) -> void:
		if counts:
			speeds.append(visual.global_position.distance_to(_place) / delta)
		_place = visual.global_position

	## The part of all frames in which the visual did not move.
	func stillness() -> float:
		return speeds.count(0.0) / float(speeds.size())

	## The mean change of speed from one frame to the next, as a part of the mean speed.
	func unevenness() -> float:
		var change := 0.0
		var total := 0.0
		for index in range(1, speeds.size()):
			change += absf(speeds[index] - speeds[index - 1])
			total += speeds[index]
		return change / total


func _ready() -> void:
	for body in bodies:
		_rows.append_array([Row.new(body, "Raw"), Row.new(body, "Smoothed")])
	if "--report" in OS.get_cmdline_user_args():
		measured.connect(_print_and_quit)


func _process(delta: float) -> void:
	for row in _rows:
		row.sample(delta, _time > WARM_UP_SECONDS)
	_time += delta
	if _time > WARM_UP_SECONDS + SECONDS:
		set_process(false)
		measured.emit(_rows)


func _print_and_quit(rows: Array[Row]) -> void:
	var fps := roundi(rows[0].speeds.size() / SECONDS)
	print("%d ticks and %d frames a second" % [Engine.physics_ticks_per_second, fps])
	print("%-28s%14s%24s" % ["", "frozen frames", "speed change per frame"])
	for row in rows:
		print(
			"%-28s%12.1f %%%22.1f %%" % [row.title, row.stillness() * 100, row.unevenness() * 100]
		)
	get_tree().quit()
