@tool
extends EditorTestCase
## After the insert action, whatever referred to a node still does.

const Referrer := preload("referrer.gd")


func test_exported_nodes_paths_and_signals_follow(dim: Dim) -> void:
	var body := await _open_body(dim)
	var look := body.get_node("Look")
	add(body, visual(dim), "Unique").unique_name_in_owner = true
	var outer := _add_referrer(body)
	outer.node = look
	outer.path = ^"../Look:position:x"
	outer.paths = [^"../Shape", ^"../Look", ^"%Unique", ^"../Gone"] as Array[NodePath]
	outer.by_name = {"look": ^"../Look"}
	var inner := _add_referrer(look)
	inner.paths = [^"..", ^"../..", ^"../../Shape", ^"../../Unique"] as Array[NodePath]
	look.renamed.connect(body.hide, CONNECT_PERSIST)
	var before := save()

	await insert_under([body])
	var moved := "Smooth%s/Look" % dim.suffix
	check_eq(outer.path, NodePath("../%s:position:x" % moved))
	check_eq(outer.paths, [^"../Shape", NodePath("../" + moved), ^"%Unique", ^"../Gone"])
	check_eq(outer.by_name, {"look": NodePath("../" + moved)})
	check_eq(inner.paths, [^"..", ^"../../..", ^"../../../Shape", ^"../../Unique"])
	check(body.has_node("%Unique"), "the unique name holds")
	var after := save()
	check('\nnode = NodePath("../%s")' % moved in after, "the exported node")
	check('signal="renamed" from="%s"' % moved in after, "the connection")
	await choose("Undo")
	check_eq(save(), before)
	await choose("Redo")
	check_eq(save(), after)


func test_paths_in_code_are_pointed_out(dim: Dim) -> void:
	var body := await _open_body(dim)
	_add_referrer(body)
	await insert_under([body])
	var advice := 'In %s:11, change the path "../Look" to "../Smooth%s/Look".'
	check_eq(dialog_text(), advice % ["res://tests/editor/referrer.gd", dim.suffix])


func test_parents_and_resets_in_code_are_pointed_out(dim: Dim) -> void:
	var path := "res://climber_%s.gd" % dim.suffix
	var source := "extends Node%s\nfunc respawn() -> void:\n" % dim.suffix
	source += "\tget_parent().reset_physics_interpolation()\n\t# Not get_parent().\n"
	FileAccess.open(path, FileAccess.WRITE).store_string(source)
	var body := await _open_body(dim)
	body.get_node("Look").set_script(load(path))
	await insert_under([body])
	var advice := [
		'In {0}:3, check get_parent(): the parent of "Look" is now "Smooth{1}".',
		"In {0}:3, change get_parent().{2} to Smooth{1}.snap_node(get_parent()).",
	]
	var words := [path, dim.suffix, "reset_physics_interpolation()"]
	check_eq(dialog_text(), "\n\n".join(advice).format(words))
	DirAccess.remove_absolute(path)


func test_animation_tracks_and_filters_follow(dim: Dim) -> void:
	var body := await _open_body(dim)
	var animation := _animate(body, [^"Look:visible", ^"Shape:disabled"])
	var blend := AnimationNodeBlend2.new()
	blend.set_filter_path(^"Look:visible", true)
	var tree: AnimationTree = add(body, AnimationTree.new(), "Tree")
	tree.active = false
	tree.tree_root = AnimationNodeBlendTree.new()
	tree.tree_root.add_node(&"Blend", blend)
	tree.root_motion_track = ^"Look"
	var before := save()

	await insert_under([body])
	var moved := "Smooth%s/Look" % dim.suffix
	check_eq(animation.track_get_path(0), NodePath(moved + ":visible"))
	check_eq(animation.track_get_path(1), ^"Shape:disabled")
	check(blend.is_path_filtered(moved + ":visible"), "the filter")
	check_eq(tree.root_motion_track, NodePath(moved))
	await choose("Undo")
	check_eq(save(), before)


func test_an_animation_that_other_scenes_may_share_keeps_its_node_in_place(dim: Dim) -> void:
	var body := await _open_body(dim)
	var animation := _animate(body, [^"Look:visible"])
	animation.take_over_path("res://shared_%s.tres" % dim.suffix)
	ResourceSaver.save(animation)
	await insert_under([body])
	check(body.has_node("Look"), "the node stays")
	check_eq(animation.track_get_path(0), ^"Look:visible")
	check(animation.resource_path in dialog_text(), dialog_text())


func test_replicated_properties_follow(dim: Dim) -> void:
	var body := await _open_body(dim)
	var config := SceneReplicationConfig.new()
	config.add_property(^".:position")
	config.add_property(^"Look:visible")
	config.property_set_spawn(^"Look:visible", false)
	var synchronizer: Node = add(body, MultiplayerSynchronizer.new(), "Synchronizer")
	synchronizer.replication_config = config

	await insert_under([body])
	var moved := NodePath("Smooth%s/Look:visible" % dim.suffix)
	check_eq(synchronizer.replication_config.get_properties(), [^".:position", moved])
	check(not synchronizer.replication_config.property_get_spawn(moved), "its options are kept")
	await choose("Undo")
	check_eq(synchronizer.replication_config, config)


func test_a_viewport_texture_follows() -> void:
	var body := await _open_body(Dim.new(true))
	var bar: Sprite3D = add(body, Sprite3D.new(), "Bar")
	add(bar, SubViewport.new(), "Canvas")
	bar.texture = ViewportTexture.new()
	bar.texture.viewport_path = ^"Bar/Canvas"
	body = await _reopen()
	await insert_under([body])
	check_eq(body.find_child("Bar").texture.viewport_path, ^"Smooth3D/Bar/Canvas")


func _open_body(dim: Dim) -> Node:
	var body: Node = add(null, dim.make("CharacterBody"), "Body")
	add(body, dim.make("CollisionShape"), "Shape")
	add(body, visual(dim), "Look")
	return await open(store(body))


func _reopen() -> Node:
	var path := EditorInterface.get_edited_scene_root().scene_file_path
	save()
	EditorInterface.close_scene()
	return await open(path)


func _add_referrer(parent: Node) -> Node:
	var referrer: Node = add(parent, Node.new(), "Referrer")
	referrer.set_script(Referrer)
	return referrer


func _animate(body: Node, paths: Array[NodePath]) -> Animation:
	var animation := Animation.new()
	for path in paths:
		animation.track_set_path(animation.add_track(Animation.TYPE_VALUE), path)
	var library := AnimationLibrary.new()
	library.add_animation(&"blink", animation)
	add(body, AnimationPlayer.new(), "Player").add_animation_library(&"", library)
	return animation
