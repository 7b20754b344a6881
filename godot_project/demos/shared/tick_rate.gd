extends Node
## Lowers the tick rate while a demo runs, so that anyone can see the ticks.

@export_range(1, 240, 1, "suffix:Hz") var ticks_per_second := 10

var _before: int


func _enter_tree() -> void:
	_before = Engine.physics_ticks_per_second
	Engine.physics_ticks_per_second = ticks_per_second


func _exit_tree() -> void:
	Engine.physics_ticks_per_second = _before
