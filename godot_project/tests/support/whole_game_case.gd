class_name WholeGameCase
extends FollowCase
## The base of the suites that play with the whole-game setting on.

const SETTING := "smooth/whole_game/enabled"


func _enter_tree() -> void:
	ProjectSettings.set_setting(SETTING, true)


func _exit_tree() -> void:
	ProjectSettings.set_setting(SETTING, false)


## What a 2D game has for a metre.
func unit(dim: Dim) -> float:
	return 1.0 if dim.is_3d else 40.0
