extends CharacterBody3D
## Takes each step all at once, as most character controllers do.

const SPEED := 1.6
const HIGHEST_STEP := 0.4
const REACH := 3.0
const SMOOTH_TIME := 0.15

@export var corrects_steps := true

var _heading := 1.0

@onready var _smooth: Smooth3D = $Smooth3D


func _physics_process(delta: float) -> void:
	if position.x * _heading > REACH:
		_heading = -_heading
	var level := global_position.y
	move_and_collide(Vector3.UP * HIGHEST_STEP)
	move_and_collide(Vector3.RIGHT * _heading * SPEED * delta)
	move_and_collide(Vector3.DOWN * HIGHEST_STEP * 2.0)
	if corrects_steps:
		var rise := Vector3.UP * (global_position.y - level)
		_smooth.correct(Transform3D(Basis.IDENTITY, rise), SMOOTH_TIME)
