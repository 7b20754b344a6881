extends Node2D

const SPEED := 420.0
const RANGE := 380.0


func _physics_process(delta: float) -> void:
	position.y -= SPEED * delta
	if position.y < -RANGE:
		queue_free()
