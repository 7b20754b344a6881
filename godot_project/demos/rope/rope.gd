extends Line2D
## A rope that swings from a moving hook, and reddens as it is stretched.

const LINKS := 14
const LINK_LENGTH := 24.0
const GRAVITY := Vector2(0, 700)
const PASSES := 30

@export var slack_color := Color(0.341, 0.722, 1)
@export var taut_color := Color(1, 0.4, 0.3)

var _before := PackedVector2Array()
var _time := 0.0


func _ready() -> void:
	for index in LINKS + 1:
		add_point(Vector2.DOWN * LINK_LENGTH * index)
	_before = points


func _physics_process(delta: float) -> void:
	_time += delta
	var next := points
	for index in next.size():
		next[index] += (next[index] - _before[index]) * 0.97 + GRAVITY * delta * delta
	var hook := Vector2(sin(_time * 2.6) * 110.0, sin(_time * 5.2) * 25.0)
	for _pass in PASSES:
		next[0] = hook
		for index in LINKS:
			var link := next[index + 1] - next[index]
			var excess := link - link.limit_length(LINK_LENGTH)
			next[index] += excess / 2.0
			next[index + 1] -= excess / 2.0
	_before = points
	points = next
	var stretch := next[0].distance_to(next[1]) / LINK_LENGTH - 1.0
	default_color = slack_color.lerp(taut_color, clampf(stretch * 5.0, 0.0, 1.0))
