@tool
extends EditorTestCase
## The inspector shows a property only while it has an effect.


func test_damping_settings_appear_with_their_mode(dim: Dim) -> void:
	var smooth := await _inspect(dim.make("Smooth"), dim)
	var timed := ["position_smooth_time", "rotation_smooth_time", "max_speed", "dead_zone"]
	for mode in 3:
		smooth.damping_mode = mode
		var shown := await _shown()
		for property: String in timed:
			check_eq(property in shown, mode > 0, "%s in mode %d" % [property, mode])
		check_eq("damping_ratio" in shown, mode == 2, "damping_ratio in mode %d" % mode)


func test_the_fraction_appears_in_manual_mode(dim: Dim) -> void:
	var smooth := await _inspect(dim.make("Smooth"), dim)
	for manual: bool in [false, true]:
		smooth.manual = manual
		check_eq("fraction" in await _shown(), manual)


func _inspect(node: Node, dim: Dim) -> Node:
	add(await open(store(add(null, dim.make("CharacterBody"), "Body"))), node, "Inspected")
	EditorInterface.edit_node(node)
	return node


func _shown() -> Array:
	await frames(5)
	var editors := EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
	return editors.map(func(editor: EditorProperty) -> String: return editor.get_edited_property())
