extends Node
## Shows the scene beneath it with no smoothing, with the engine's own, or with Smooth.
##
## A Smooth node draws the same whatever the engine's setting is. To let the engine have its turn,
## whatever hangs beneath the node moves to a plain stand-in beneath the node's target. Nodes in the
## group [code]always_smooth[/code] are left alone.

enum Method { NONE, BUILT_IN, SMOOTH }

var _method := Method.SMOOTH


func _enter_tree() -> void:
	get_tree().node_added.connect(_on_node_added)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added)


## Replaces the scene that is shown.
func show_scene(scene: PackedScene) -> void:
	for old in get_children():
		old.free()
	var shown := scene.instantiate()
	_fit_cameras(shown)
	add_child(shown)
	_tell_scripts()


func choose(method: Method) -> void:
	_method = method
	get_tree().physics_interpolation = false
	_fit_cameras(self)
	# Before any node moves: the engine never draws a move that is pending when this is turned on.
	get_tree().physics_interpolation = method == Method.BUILT_IN
	for type: String in ["Smooth2D", "Smooth3D"]:
		for smooth in find_children("*", type, true, false):
			_apply(smooth)
	_tell_scripts()


## A demo that uses other classes than these two switches them itself.
func _tell_scripts() -> void:
	propagate_call(&"use_smooth", [_method == Method.SMOOTH])


## The engine's interpolation insists on a Camera2D that updates in ticks.
func _fit_cameras(root: Node) -> void:
	for camera: Camera2D in root.find_children("*", "Camera2D", true, false):
		if _method == Method.BUILT_IN:
			camera.process_callback = Camera2D.CAMERA2D_PROCESS_PHYSICS
		else:
			camera.process_callback = Camera2D.CAMERA2D_PROCESS_IDLE


func _on_node_added(node: Node) -> void:
	if (node is Smooth2D or node is Smooth3D) and is_ancestor_of(node):
		# Later, when the scene's scripts have found their nodes.
		_apply.call_deferred(node)


func _apply(smooth: Variant) -> void:
	if not is_instance_valid(smooth) or smooth.is_in_group(&"always_smooth"):
		return
	smooth.enabled = _method == Method.SMOOTH
	if _method == Method.BUILT_IN and not smooth.has_meta("stand_in"):
		var stand_in: Node = Node2D.new() if smooth is Smooth2D else Node3D.new()
		stand_in.set("position", smooth.offset)
		var target: Node = smooth.target if smooth.target else smooth.get_parent()
		target.add_child(stand_in)
		smooth.set_meta("stand_in", stand_in)
		smooth.teleported.connect(_reset_body.bind(target).unbind(1))
		_move_children(smooth, stand_in)
	elif _method != Method.BUILT_IN and smooth.has_meta("stand_in"):
		var stand_in: Node = smooth.get_meta("stand_in")
		smooth.remove_meta("stand_in")
		smooth.teleported.disconnect(_reset_body.unbind(1))
		_move_children(stand_in, smooth)
		stand_in.free()


## What a game that uses the engine's interpolation does after each jump.
func _reset_body(target: Node) -> void:
	var body := target
	while body and not (body is PhysicsBody2D or body is PhysicsBody3D):
		body = body.get_parent()
	_reset(body if body else target)


## A Smooth node would take the reset for another jump, and its signal would lead back here.
func _reset(node: Node) -> void:
	if not (node is Smooth2D or node is Smooth3D):
		node.notification(NOTIFICATION_RESET_PHYSICS_INTERPOLATION)
		for child in node.get_children():
			_reset(child)


func _move_children(from: Node, to: Node) -> void:
	for child in from.get_children():
		child.reparent(to, false)
