class_name DemoControls
extends Node
## The keyboard, and whether the user has touched it yet.

## True until the first key press or click.
var autoplay := true


func _unhandled_input(event: InputEvent) -> void:
	if event.is_pressed() and (event is InputEventKey or event is InputEventMouseButton):
		autoplay = false


## The arrow keys or WASD; up is negative y.
func direction() -> Vector2:
	return Vector2(
		_held(KEY_D, KEY_RIGHT) - _held(KEY_A, KEY_LEFT),
		_held(KEY_S, KEY_DOWN) - _held(KEY_W, KEY_UP)
	)


func _held(letter: Key, arrow: Key) -> float:
	return float(Input.is_physical_key_pressed(letter) or Input.is_physical_key_pressed(arrow))
