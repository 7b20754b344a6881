extends Node3D
## A doorway that faces along its own z axis and leads out of another one.

## Behind the doorway and this near to its middle, a body has gone through.
const REACH := 2.0

@export var other: Node3D

@onready var _view: SubViewport = $View
@onready var _camera: Camera3D = $View/Camera3D
@onready var _surface: MeshInstance3D = $Surface


func _ready() -> void:
	var material: ShaderMaterial = _surface.material_override
	material.set_shader_parameter("view", _view.get_texture())
	RenderingServer.frame_pre_draw.connect(_aim_camera)


func _physics_process(_delta: float) -> void:
	for body: Node3D in get_tree().get_nodes_in_group("travellers"):
		var place := to_local(body.global_position)
		if place.z < 0.0 and absf(place.x) < REACH:
			var smooth: Smooth3D = body.get_node("Smooth3D")
			smooth.teleport_through(global_transform, _exit())


## Both doorways face the room, so going in by one and out by the other takes half a turn.
func _exit() -> Transform3D:
	return other.global_transform.rotated_local(Vector3.UP, PI)


## Runs just before drawing, when the player's camera has had its last word.
func _aim_camera() -> void:
	var eye := get_viewport().get_camera_3d()
	if eye:
		_view.size = get_viewport().get_visible_rect().size
		_camera.fov = eye.fov
		_camera.global_transform = _exit() * global_transform.inverse() * eye.get_camera_transform()
		_camera.force_update_transform()
