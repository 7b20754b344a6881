extends CharacterBody2D

const THRUST := 420.0
const TURN_RATE := 3.5
const DRAG_SECONDS := 1.0

var _time := 0.0

@onready var _controls: DemoControls = $Controls
@onready var _flame: Node2D = $Smooth2D/Flame


func _physics_process(delta: float) -> void:
	_time += delta
	var stick := Vector2(0.2 * cos(_time), -1.0) if _controls.autoplay else _controls.direction()
	rotate(stick.x * TURN_RATE * delta)
	_flame.visible = stick.y < 0.0
	if _flame.visible:
		velocity += transform.x * THRUST * delta
	velocity = SmoothMath.damp(velocity, Vector2.ZERO, DRAG_SECONDS, delta)
	move_and_slide()
