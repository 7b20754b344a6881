@tool
extends EditorTestCase
## The inspector's editor for the paths of a SmoothProperties node.

var _smooth: Node


func test_properties_are_picked_typed_and_removed() -> void:
	await _inspect()
	await _pick("Rope", ["points"])
	await _pick(".", ["modulate"])
	await _pick("Rope", ["material", "shader_parameter/fill"])
	var expected := [^"Rope:points", ^".:modulate", ^"Rope:material:shader_parameter/fill"]
	check_eq(_smooth.properties, expected)
	check('NodePath("Rope:points")' in save(), "saved")

	var text: LineEdit = _editor().find_children("*", "LineEdit", true, false)[1]
	text.text = ".:position:x"
	text.text_submitted.emit(text.text)
	await frames(2)
	# The inspector makes one step of edits that follow each other closely.
	OS.delay_msec(900)
	text.get_parent().get_parent().get_child(0).get_child(1).pressed.emit()
	await frames(2)
	check_eq(_smooth.properties, [^".:position:x", expected[2]])
	await choose("Undo")
	check(^"Rope:points" in _smooth.properties, "undone")


func test_the_insert_action_mends_the_paths() -> void:
	await _inspect()
	_smooth.properties.append_array([^"Rope:points", ^".:modulate"])
	await insert_under([_smooth.get_parent()])
	check_eq(_smooth.properties, [^"Smooth2D/Rope:points", ^".:modulate"])


func _inspect() -> void:
	var root: Node = add(null, CharacterBody2D.new(), "Body")
	var rope: Line2D = add(root, Line2D.new(), "Rope")
	rope.material = ShaderMaterial.new()
	rope.material.shader = Shader.new()
	rope.material.shader.code = "shader_type canvas_item; uniform float fill;"
	add(root, ClassDB.instantiate("SmoothProperties"), "Inspected")
	_smooth = (await open(store(root))).get_node("Inspected")
	EditorInterface.edit_node(_smooth)
	await frames(5)


func _editor() -> EditorProperty:
	var editors := EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
	return editors.filter(func(it: Node) -> bool: return it.get_edited_property() == "properties")[0]


func _pick(node: NodePath, properties: Array) -> void:
	_editor().find_children("*", "Button", false, false)[0].pressed.emit()
	await _answer("SceneTreeDialog", _smooth.get_parent().get_node(node).get_path())
	for property: String in properties:
		await _answer("PropertySelector", property)


func _answer(type: String, choice: Variant) -> void:
	await frames(3)
	var windows := EditorInterface.get_base_control().find_children("*", type, false, false)
	var shown := windows.filter(func(window: Window) -> bool: return window.visible)
	if not check_eq(shown.size(), 1, type + " is open"):
		return
	if choice is String:
		var offered := []
		var item: TreeItem = shown[0].find_children("*", "Tree", true, false)[0].get_root()
		while item:
			offered.append(item.get_text(0))
			item = item.get_next_in_tree()
		check(choice in offered and "visible" not in offered, "%s is among %s" % [choice, offered])
	shown[0].hide()
	shown[0].emit_signal("selected", choice)
	await frames(3)
