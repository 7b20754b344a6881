extends Node


## The gallery's switch.
func use_smooth(is_used: bool) -> void:
	(%SmoothProperties as SmoothProperties).enabled = is_used
