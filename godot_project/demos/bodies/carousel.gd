extends AnimatableBody3D
## Circles the crate, against the runner.

const RADIUS := 1.8
const LAP_SECONDS := 4.0

var _angle := 0.0


func _physics_process(delta: float) -> void:
	_angle -= TAU / LAP_SECONDS * delta
	var start := Transform3D(Basis.IDENTITY, Vector3(-RADIUS, position.y, 0.0))
	transform = start.rotated(Vector3.UP, _angle)
