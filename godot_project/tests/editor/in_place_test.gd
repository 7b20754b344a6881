@tool
extends EditorTestCase
## What "Smooth in Place" adds, and which calls it lists.

## The action reads this file too, and must not find a call in it.
const RESET := "reset_physics" + "_interpolation"


func test_with_nothing_selected_the_root_gets_the_node(dim: Dim) -> void:
	var level := await open(store(_level(dim)))
	var before := save()
	await use_on([], IN_PLACE)
	check_eq(outline(level), "A A/Look B B/Look Smooth" + dim.suffix)
	var after := save()
	check("in_place = true\nfind_jumps = true" in after, after)
	check_eq(EditorInterface.get_selection().get_selected_nodes(), [level.get_child(-1)])
	for _round in 2:
		_dismiss()
		await choose("Undo")
		check_eq(save(), before, "undone")
		await choose("Redo")
		check_eq(save(), after, "redone")


func test_each_topmost_selected_node_gets_one_in_one_step(dim: Dim) -> void:
	var level := await open(store(_level(dim)))
	var before := save()
	await use_on(level.find_children("*"), IN_PLACE)
	check_eq(outline(level), "A A/Look A/Smooth{0} B B/Look B/Smooth{0}".format([dim.suffix]))
	_dismiss()
	await choose("Undo")
	check_eq(save(), before)


func test_a_root_gets_a_node_for_each_dimension_that_it_holds() -> void:
	var cases := {
		["Node3D", "Sprite2D"]: ["Smooth2D", "Smooth3D"],
		["Node3D", "Label", "TouchScreenButton"]: ["Smooth3D"],
		["Timer"]: ["Smooth2D", "Smooth3D"],
	}
	for types: Array in cases:
		var level: Node = add(null, Node.new(), "Level")
		for type: String in types:
			add(level, ClassDB.instantiate(type), type)
		level = await open(store(level))
		await use_on([], IN_PLACE)
		check_eq(outline(level), " ".join(types + cases[types]))
		_dismiss()


func test_there_is_never_a_second_node(dim: Dim) -> void:
	var level := _level(dim)
	add(level.get_node("A"), dim.make("Smooth"), "Inserted")
	add(level, dim.make("Smooth"), "Chase").target = level.get_node("B")
	level = await open(store(level))
	for selected: String in ["A", ".", ".", "Chase"]:
		await use_on([level.get_node(selected)], IN_PLACE)
	check_eq(outline(level), "A A/Look A/Inserted B B/Look Chase Smooth" + dim.suffix)
	check('"Chase" got no new node: it has nothing to smooth' in dialog_text(), dialog_text())
	await use_on([], IN_PLACE)
	check('"Level" got no new node: "Smooth%s" smooths it' % dim.suffix in dialog_text())


func test_an_instanced_scene_gets_it_from_outside(dim: Dim) -> void:
	var path := store(_level(dim))
	var text := FileAccess.get_file_as_string(path)
	var world := await open(store(add(null, Node.new(), "World")))
	var level: Node = add(world, load(path).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE), "In")
	await use_on([level], IN_PLACE)
	check('type="Smooth%s" parent="In"' % dim.suffix in save(), save())
	check_eq(FileAccess.get_file_as_string(path), text)


func test_a_skeleton_that_is_posed_in_ticks_gets_its_modifier() -> void:
	var level := _level(Dim.new(true))
	add(level, Skeleton3D.new(), "Skeleton").modifier_callback_mode_process = 0
	level = await open(store(level))
	var before := save()
	await use_on([], IN_PLACE)
	check(level.has_node("Skeleton/SmoothSkeleton3D") and level.has_node("Smooth3D"))
	_dismiss()
	await choose("Undo")
	check_eq(save(), before)


func test_resets_are_listed_with_their_replacements(dim: Dim) -> void:
	var lines := [
		"extends Node{1}",
		"func respawn(all: Array[Node]) -> void:",
		"\t{0}()",
		"\t# Not {0}().",
		"\tif all: $A/Look.{0}()",
		'\t(all[0].get_node("B") as Node).{0}.call_deferred()',
		'\tcall_deferred(&"{0}")',
		"\tready.connect({0})",
	]
	var path := _write("res://level_%s.gd" % dim.suffix, "\n".join(lines), dim)
	var level := _level(dim)
	level.set_script(load(path))
	await open(store(level))
	await use_on([], IN_PLACE)
	var expected := [
		"In {2}:3, change {0}() to Smooth{1}.snap_node(self).",
		"In {2}:5, change $A/Look.{0}() to Smooth{1}.snap_node($A/Look).",
		(
			'In {2}:6, change (all[0].get_node("B") as Node).{0}.call_deferred() to '
			+ 'Smooth{1}.snap_node((all[0].get_node("B") as Node)).'
		),
		'In {2}:7, change call_deferred(&"{0}") to Smooth{1}.snap_node(self).',
		"In {2}:8, change {0} to Smooth{1}.snap_node.bind(self).",
	]
	var text := "\n\n".join(expected).format([RESET, dim.suffix, path])
	check_eq(dialog_text().left(text.length()), text)
	DirAccess.remove_absolute(path)


func test_what_may_be_spawned_is_listed_with_an_if(dim: Dim) -> void:
	var source := "extends Node{1}\nfunc _ready() -> void:\n\t{0}()\n"
	var shot := _write("res://a_shot.gd", source, dim)
	var flat := _write("res://a_stranger.gd", source, Dim.new(not dim.is_3d))
	await open(store(_level(dim)))
	await use_on([], IN_PLACE)
	check("If that node is ever in this scene: in %s:3, change" % shot in dialog_text())
	check(flat not in dialog_text(), "not a node of the other dimension")
	DirAccess.remove_absolute(shot)
	DirAccess.remove_absolute(flat)


func _level(dim: Dim) -> Node:
	var level: Node = add(null, dim.make("Node"), "Level")
	for body_name: String in ["A", "B"]:
		add(add(level, dim.make("RigidBody"), body_name), visual(dim), "Look")
	return level


func _write(path: String, source: String, dim: Dim) -> String:
	FileAccess.open(path, FileAccess.WRITE).store_string(source.format([RESET, dim.suffix]))
	return path


func _dismiss() -> void:
	if dialog():
		dialog().hide()
