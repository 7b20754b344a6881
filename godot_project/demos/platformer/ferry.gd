extends AnimatableBody2D
## A platform that goes to and fro, and waits at each end.

@export var travel := Vector2(64.0, 0.0)


func _ready() -> void:
	var tween := create_tween().set_loops().set_trans(Tween.TRANS_SINE)
	tween.set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	for stop: Vector2 in [position + travel, position]:
		tween.tween_property(self, "position", stop, 1.4).set_delay(0.7)
