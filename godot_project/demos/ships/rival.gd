extends "sailor.gd"
## The server's own sailor, who dodges to and fro and keeps the player in its sights.

@export var player: Node3D

var _age := 0.0


func _physics_process(delta: float) -> void:
	if not is_multiplayer_authority():
		return
	_age += delta
	var toward := player.position - position
	var dodge := Vector3(clampf(3.0 * sin(1.7 * _age), -1, 1), 0, 0)
	step(dodge, atan2(-toward.x, -toward.z), ferry.transform, delta)
	place()
