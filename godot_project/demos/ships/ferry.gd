extends Node3D
## Plies along the quay, on the server only.

const DECK := Rect2(-3, -1.5, 6, 3)

var _age := 0.0

@onready var sync: SmoothSync3D = $SmoothSync3D


func _ready() -> void:
	set_physics_process(is_multiplayer_authority())


func _physics_process(delta: float) -> void:
	_age += delta
	position.x = 5.0 * sin(0.5 * _age)
