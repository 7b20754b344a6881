extends Node3D
## Sails a winding course round the centre and fires broadsides, on the server only.

signal fired(muzzle: Vector3, velocity: Vector3, time: float)

const SPEED := 9.0
const SHOT_SPEED := 26.0
const RELOAD := 1.3

var colour := Color.WHITE
## The radius that it steers for.
var orbit := 8.0

var _age := 0.0
var _reloading := 0.0

@onready var _sync: SmoothSync3D = $SmoothSync3D
@onready var _muzzle: Marker3D = $Muzzle
@onready var _raw: Node3D = $Raw


func _ready() -> void:
	_reloading = RELOAD * orbit / 12.0
	set_physics_process(is_multiplayer_authority())
	for part: MeshInstance3D in _raw.find_children("*", "MeshInstance3D"):
		part.layers = 2
	var paint := StandardMaterial3D.new()
	paint.albedo_color = colour
	for sail: MeshInstance3D in find_children("Sail*", "MeshInstance3D"):
		sail.material_override = paint


func _physics_process(delta: float) -> void:
	_age += delta
	var outward := Vector3(position.x, 0, position.z)
	var forward := Vector3.FORWARD.rotated(Vector3.UP, rotation.y)
	var along := outward.normalized().cross(Vector3.UP)
	along *= signf(along.dot(forward))
	var off_course := outward.length() - orbit - 1.5 * sin(_age * 1.1 + orbit)
	var course := along - outward.normalized() * off_course * 0.3
	var turn := clampf(5.0 * forward.signed_angle_to(course, Vector3.UP), -2.5, 2.5)
	rotation.y += turn * delta
	rotation.z = lerpf(rotation.z, -0.12 * turn, 3.0 * delta)
	position += forward * SPEED * delta
	_raw.transform = transform

	_reloading -= delta
	if _reloading <= 0.0:
		_reloading += RELOAD
		var aim := (Vector3.UP * 0.2 - outward.normalized()).normalized()
		fired.emit(_muzzle.global_position, aim * SHOT_SPEED, _sync.clock.sender_time)
