extends CharacterBody3D
## Walks in ticks and looks around in frames. The camera's Smooth3D leaves orientation out of its
## interpolated channels, so the view answers the mouse at once.

const CUBE := preload("cube.tscn")
const SPEED := 4.0
const THROW_SPEED := 9.0
const RADIANS_PER_PIXEL := 0.003

@onready var _controls: DemoControls = $Controls
@onready var _head: Node3D = $Head


func _exit_tree() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _unhandled_input(event: InputEvent) -> void:
	var captured := Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	var motion := event as InputEventMouseMotion
	if motion and captured:
		look(-motion.relative * RADIANS_PER_PIXEL)
	elif event is InputEventMouseButton and event.is_pressed():
		if captured:
			throw()
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _physics_process(_delta: float) -> void:
	var stick := Vector2.UP if _controls.autoplay else _controls.direction().normalized()
	velocity = basis * Vector3(stick.x, 0.0, stick.y) * SPEED
	move_and_slide()


## Turns left by x and up by y, in radians.
func look(turn: Vector2) -> void:
	rotate_y(turn.x)
	_head.rotation.x = clampf(_head.rotation.x + turn.y, -1.5, 1.5)


func throw() -> void:
	var cube: RigidBody3D = CUBE.instantiate()
	cube.transform = _head.global_transform.translated_local(Vector3(0.1, -0.7, -0.5))
	cube.linear_velocity = _head.global_basis * Vector3(0.0, 0.5, -1.0) * THROW_SPEED
	add_sibling(cube)
