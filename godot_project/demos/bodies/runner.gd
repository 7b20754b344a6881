extends CharacterBody3D
## Runs laps. Nothing here knows about smoothing.

const RADIUS := 3.0
const LAP_SECONDS := 4.0

var _angle := 0.0


func _physics_process(delta: float) -> void:
	_angle += TAU / LAP_SECONDS * delta
	var next := Vector3(RADIUS, position.y, 0.0).rotated(Vector3.UP, _angle)
	velocity = (next - position) / delta
	rotation.y = _angle
	move_and_slide()
