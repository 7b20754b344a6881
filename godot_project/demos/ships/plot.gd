extends Control
## The last seconds of the client's buffer: the delay that the clock has chosen, and how much of the
## ship's future is at hand. Below zero the motion is extrapolated.

const SECONDS := 6.0
const LOWEST := -0.15
const HIGHEST := 0.3
const CAPTION_HEIGHT := 20.0
const DELAY_COLOUR := Color("f2b950")
const RESERVE_COLOUR := Color("7fd1b9")
const AXIS_COLOUR := Color(1, 1, 1, 0.3)
## Where the bytes of a snapshot hold its time.
const TIME_OFFSET := 3

@export var sea: Node

## Each point is a time and a value, in seconds.
var _delay: Array[Vector2] = []
var _reserve: Array[Vector2] = []
var _now := 0.0


func _process(delta: float) -> void:
	_now += delta
	var sync: SmoothSync3D = sea.get_node_or_null("Ships/Ship0/SmoothSync3D")
	var newest := sync.state if sync else PackedByteArray()
	if newest.is_empty():
		return
	_add(_delay, sync.clock.buffer_delay)
	_add(_reserve, newest.decode_double(TIME_OFFSET) - sync.clock.playback_time)
	queue_redraw()


func _draw() -> void:
	var zero := _place(Vector2(_now, 0)).y
	draw_line(Vector2(0, zero), Vector2(size.x, zero), AXIS_COLOUR)
	if _delay.size() < 2:
		return
	draw_polyline(_reserve.map(_place), RESERVE_COLOUR, 1.0, true)
	draw_polyline(_delay.map(_place), DELAY_COLOUR, 2.0, true)
	_caption(0.0, "buffer_delay %d ms" % (1000.0 * _delay[-1].y), DELAY_COLOUR)
	_caption(170.0, "snapshots in hand (below the line: extrapolating)", RESERVE_COLOUR)


func _add(points: Array[Vector2], value: float) -> void:
	points.append(Vector2(_now, value))
	while points[0].x < _now - SECONDS:
		points.pop_front()


func _place(point: Vector2) -> Vector2:
	var height := inverse_lerp(HIGHEST, LOWEST, clampf(point.y, LOWEST, HIGHEST))
	return Vector2(
		size.x * (1.0 + (point.x - _now) / SECONDS), lerpf(CAPTION_HEIGHT, size.y, height)
	)


func _caption(x: float, text: String, colour: Color) -> void:
	var font := get_theme_default_font()
	draw_string(font, Vector2(x, 12), text, HORIZONTAL_ALIGNMENT_LEFT, -1, 14, colour)
