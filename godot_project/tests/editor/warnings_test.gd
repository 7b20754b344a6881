@tool
extends EditorTestCase
## The configuration warnings, read off the scene dock: each must come with its cause and go with
## its cure.

## The dock redraws warnings on a timer of half a second.
const PATIENCE_MS := 5000


func test_no_target(dim: Dim) -> void:
	var level := await open(store(add(null, Node.new(), "Level")))
	var body: Node = add(level, dim.make("Node"), "Body")
	var smooth := _add_smooth(level, dim)
	await _check_warning(smooth, "set Target")
	smooth.target = body
	await _check_warning(smooth, "")


func test_nothing_beneath(dim: Dim) -> void:
	var smooth: Node = add(await _open_body(dim), dim.make("Smooth"), "Smooth")
	await _check_warning(smooth, "Move the body's visuals")
	add(smooth, visual(dim), "Look")
	await _check_warning(smooth, "")


func test_physics_that_must_not_be_beneath(dim: Dim) -> void:
	var body := await _open_body(dim)
	var smooth := _add_smooth(body, dim)
	var problems := {
		"CollisionShape": "only works as a child of its body",
		"RigidBody": "is a rigid body",
		"PinJoint": "is a joint",
		"ShapeCast": "would hit the body",
	}
	if dim.is_3d:
		problems["VehicleWheel"] = "only works as a child of its body"
	for kind: String in problems:
		var node: Node = add(smooth, dim.make(kind), kind)
		await _check_warning(smooth, '"%s" %s' % [kind, problems[kind]])
		node.reparent(body)
		await _check_warning(smooth, "")


func test_other_physics_may_be_beneath_unless_the_node_trails(dim: Dim) -> void:
	var smooth := _add_smooth(await _open_body(dim), dim)
	add(smooth, dim.make("RayCast"), "Ray")
	add(add(smooth, dim.make("Area"), "Area"), dim.make("CollisionShape"), "Shape")
	add(smooth, dim.make("RigidBody"), "Shot").top_level = true
	add(smooth, dim.make("RigidBody"), "Carried").freeze = true
	smooth.damping_mode = 1
	await _check_warning(smooth, '"Carried" takes part in physics, and trails')
	smooth.damping_mode = 0
	await _check_warning(smooth, "")


func test_in_place_it_needs_no_children_and_no_rival(dim: Dim) -> void:
	var level := await open(store(add(null, Node.new(), "Level")))
	var first: Node = add(level, dim.make("Smooth"), "First")
	await _check_warning(first, "nothing to follow")
	first.in_place = true
	await _check_warning(first, "")
	var second: Node = add(level, dim.make("Smooth"), "Second")
	second.in_place = true
	await _check_warning(second, '"First" draws the same node in place')
	second.target = add(level, dim.make("Node"), "Other")
	await _check_warning(second, "")


func test_a_transform_of_its_own(dim: Dim) -> void:
	var smooth := _add_smooth(await _open_body(dim), dim)
	await _check_warning(smooth, "")
	smooth.position = dim.vec(1, 0)
	await _check_warning(smooth, "Reset it")
	smooth.transform = dim.identity
	await _check_warning(smooth, "")


func test_a_body_that_is_replicated_twice(dim: Dim) -> void:
	var body := await _open_body(dim)
	var sync: Node = add(body, dim.make("SmoothSync"), "Sync")
	await _check_warning(sync, "")
	var other: Node = add(body, MultiplayerSynchronizer.new(), "Other")
	var config := SceneReplicationConfig.new()
	config.add_property(^".:position")
	_edit(other, &"replication_config", config)
	await _check_warning(sync, '"Other" also replicates')
	await choose("Undo")
	await _check_warning(sync, "")


func test_a_network_node_without_a_body(dim: Dim) -> void:
	var level := await open(store(add(null, Node.new(), "Level")))
	var sync: Node = add(level, dim.make("SmoothSync"), "Sync")
	await _check_warning(sync, "Make it a child of the body")
	sync.reparent(add(level, dim.make("CharacterBody"), "Body"))
	await _check_warning(sync, "")


func test_what_a_pixel_view_cannot_serve() -> void:
	var level := await open(store(add(null, Node.new(), "Level")))
	var view: Node = add(level, SmoothPixelView.new(), "View")
	await _check_warning(view, "Give it exactly one")
	var small: Node = add(view, SubViewport.new(), "Small")
	await _check_warning(view, "Set Stretch Shrink")
	_edit(view, &"stretch_shrink", 4)
	await _check_warning(view, "")
	var camera: Node = add(small, Camera3D.new(), "Camera")
	await _check_warning(view, '"Camera" has no pixel grid')
	_edit(camera, &"projection", Camera3D.PROJECTION_ORTHOGONAL)
	await _check_warning(view, "")
	small.remove_child(camera)
	camera.queue_free()
	add(small, ParallaxBackground.new(), "Hills")
	add(small.get_node("Hills"), ParallaxLayer.new(), "Far")
	var glow: Node = add(small, Sprite2D.new(), "Glow")
	var material := CanvasItemMaterial.new()
	material.blend_mode = CanvasItemMaterial.BLEND_MODE_MUL
	_edit(glow, &"material", material)
	await _check_warning(view, '"Glow" reads or blends with what is behind it')


## Sets a property as the inspector does.
func _edit(node: Node, property: StringName, value: Variant) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Set " + property)
	history.add_do_property(node, property, value)
	history.add_undo_property(node, property, node.get(property))
	history.commit_action()


func _open_body(dim: Dim) -> Node:
	return await open(store(add(null, dim.make("CharacterBody"), "Body")))


func _add_smooth(parent: Node, dim: Dim) -> Node:
	var smooth: Node = add(parent, dim.make("Smooth"), "Smooth")
	add(smooth, visual(dim), "Look")
	return smooth


## Waits for a warning with [param text] in it or, if that is empty, for there to be none.
func _check_warning(node: Node, text: String) -> void:
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	var shown := ""
	while Time.get_ticks_msec() < deadline:
		await frames(1)
		var row := _row_of(node)
		if row:
			shown = _warning_in(row)
			if text in shown if text else shown.is_empty():
				check(true)
				return
	check(false, 'expected the warning "%s", and the dock shows "%s"' % [text, shown])


func _row_of(node: Node) -> TreeItem:
	var dock := get_tree().root.find_children("*", "SceneTreeDock", true, false)[0]
	for tree: Tree in dock.find_children("*", "Tree", true, false):
		var row := tree.get_root() if tree.is_visible_in_tree() else null
		while row:
			if row.get_metadata(0) == node.get_path():
				return row
			row = row.get_next_in_tree()
	return null


func _warning_in(row: TreeItem) -> String:
	for button in row.get_button_count(0):
		var tooltip := row.get_button_tooltip_text(0, button)
		if tooltip.begins_with("Node configuration warning"):
			return " ".join(tooltip.replace("\n", " ").split(" ", false))
	return ""
