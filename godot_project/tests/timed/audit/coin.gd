extends Node

var step := 0.0


func _physics_process(_delta: float) -> void:
	set_indexed(^"position:x", get_indexed(^"position:x") + step)
