extends Node2D
## Swings to and fro, and fires straight up.

const SHOT := preload("shot.tscn")
const REACH := 190.0
const SWING_RATE := 2.6
const TICKS_PER_SHOT := 3

@export var starts_shots := true

var _time := 0.0

@onready var _muzzle: Node2D = $Smooth2D/Muzzle


func _physics_process(delta: float) -> void:
	_time += delta
	position.x = REACH * sin(_time * SWING_RATE)
	if Engine.get_physics_frames() % TICKS_PER_SHOT == 0:
		_shoot()


func _shoot() -> void:
	var shot: Node2D = SHOT.instantiate()
	add_sibling(shot)
	shot.global_transform = _muzzle.global_transform
	if starts_shots:
		var smooth: Smooth2D = shot.get_node("Smooth2D")
		smooth.start_from(_muzzle)
