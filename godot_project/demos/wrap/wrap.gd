extends Node2D
## Brings every body that leaves the screen back on the other side.


func _enter_tree() -> void:
	get_viewport().size_changed.connect(_tile)
	_tile()


func _exit_tree() -> void:
	get_viewport().size_changed.disconnect(_tile)


func _physics_process(_delta: float) -> void:
	var size := get_viewport_rect().size
	for body: Node2D in get_children():
		var shift := -(body.global_position / size).floor() * size
		if shift != Vector2.ZERO:
			# The physics server can miss a write to a rigid body's local position.
			body.global_position += shift
			var smooth: Smooth2D = body.get_node("Smooth2D")
			smooth.warp(Transform2D(0.0, shift))


## Draws the field again beyond each edge, so that what sticks out on one side shows on the other.
func _tile() -> void:
	RenderingServer.canvas_set_item_repeat(get_canvas_item(), get_viewport_rect().size, 2)
