class_name DemoCase
extends TestCase
## A suite that watches a demo play.


func open(path: String) -> Node:
	var demo: Node = load("res://demos/%s.tscn" % path).instantiate()
	add_child(demo)
	return demo


## Waits until the frame's poses are final, and returns its length.
func drawn() -> float:
	await get_tree().create_timer(0.0).timeout
	return get_process_delta_time()


func play(seconds: float) -> void:
	while seconds > 0.0:
		seconds -= await drawn()


## Holds a key down while the demo plays.
func hold(key: Key, seconds: float) -> void:
	for pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = key
		event.physical_keycode = key
		event.pressed = pressed
		Input.parse_input_event(event)
		Input.flush_buffered_events()
		if pressed:
			await play(seconds)
