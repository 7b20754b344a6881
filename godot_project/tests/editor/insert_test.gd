@tool
extends EditorTestCase
## Which nodes the insert action moves, and that undo and redo are exact.


func test_visuals_and_cameras_move_and_colliders_stay(dim: Dim) -> void:
	var body := _body(dim)
	add(body, dim.make("RayCast"), "Ray")
	add(add(body, dim.make("Node"), "Rig"), dim.make("Camera"), "Camera")
	add(body, dim.make("Marker"), "Muzzle")
	add(body, Timer.new(), "Timer")
	add(body, visual(dim), "Free").top_level = true
	body.transform = dim.xform(dim.vec(5, 6), 0.5)
	body.get_node("Look").transform = dim.xform(dim.vec(1, 2), 0.25)
	body = await open(store(body))
	var pose: Variant = body.get_node("Look").global_transform

	await insert_under([body])
	var expected := "Shape S S/Look S/Rig S/Rig/Camera S/Muzzle S/Free Ray Timer"
	check_eq(_short(body, dim), expected)
	check_eq(body.get_child(1).get_class(), "Smooth" + dim.suffix)
	check_near(body.find_child("Look").global_transform, pose)
	check_eq(dialog_text(), "")
	check_eq(_short(_saved_copy(), dim), expected, "every node is saved")


func test_two_bodies_are_one_step_of_undo_and_redo(dim: Dim) -> void:
	var level: Node = add(null, dim.make("Node"), "Level")
	for body_name: String in ["A", "B"]:
		var body: Node = add(level, dim.make("RigidBody"), body_name)
		add(body, visual(dim), "First")
		add(body, dim.make("CollisionShape"), "Shape")
		add(add(body, visual(dim), "Second"), visual(dim), "Inner")
	level = await open(store(level))
	var before := save()

	await insert_under(level.get_children())
	var after := save()
	check_eq(after.count('type="Smooth'), 2)
	for _round in 2:
		await choose("Undo")
		check_eq(save(), before, "undone")
		await choose("Redo")
		check_eq(save(), after, "redone")


func test_rays_and_areas_move_with_the_visuals_that_hold_them(dim: Dim) -> void:
	var body := _body(dim)
	var head: Node = add(body, dim.make("Node"), "Head")
	add(head, dim.make("Camera"), "Camera")
	add(head, dim.make("RayCast"), "Aim")
	add(add(body.get_node("Look"), dim.make("Area"), "Hit"), dim.make("CollisionShape"), "Box")
	body = await open(store(body))
	await insert_under([body])
	var expected := "Shape S S/Look S/Look/Hit S/Look/Hit/Box S/Head S/Head/Camera S/Head/Aim"
	check_eq(_short(body, dim), expected)
	check_eq(dialog_text(), "")


func test_what_needs_its_body_as_a_parent_gets_a_node_of_its_own(dim: Dim) -> void:
	var body := _body(dim)
	add(body.get_node("Shape"), visual(dim), "Skin")
	add(add(body, dim.make("RayCast"), "Ray"), visual(dim), "Laser")
	add(add(body, dim.make("RigidBody"), "Loose"), visual(dim), "Box")
	body = await open(store(body))
	var before := save()
	await insert_under([body])
	var expected := "Shape Shape/S Shape/S/Skin S S/Look Ray Ray/S Ray/S/Laser"
	check_eq(_short(body, dim), expected + " Loose Loose/S Loose/S/Box")
	await choose("Undo")
	check_eq(save(), before)


func test_a_vehicle_keeps_its_wheels_and_a_camera_its_markers() -> void:
	var dim := Dim.new(true)
	var car: Node = add(null, VehicleBody3D.new(), "Car")
	add(add(car, VehicleWheel3D.new(), "Wheel"), visual(dim), "Tyre")
	add(add(car, Node3D.new(), "Base"), Camera3D.new(), "Camera").top_level = true
	add(car, Marker3D.new(), "Seat")
	car = await open(store(car))
	await insert_under([car])
	check_eq(_short(car, dim), "Wheel Wheel/S Wheel/S/Tyre S S/Base S/Base/Camera S/Seat")


func test_a_visual_that_carries_a_rigid_body_stays(dim: Dim) -> void:
	var body := _body(dim)
	add(add(body, visual(dim), "Sword"), dim.make("RigidBody"), "Tassel")
	body = await open(store(body))
	await insert_under([body])
	check_eq(_short(body, dim), "Shape S S/Look Sword Sword/Tassel")
	check('"Sword" was not moved: "Tassel"' in dialog_text(), dialog_text())


func test_an_instanced_model_moves_whole(dim: Dim) -> void:
	var model: Node = add(null, dim.make("Node"), "Model")
	add(model, visual(dim), "Part")
	var scene: PackedScene = load(store(model))
	var body: Node = await open(store(_body(dim)))
	model = add(body, scene.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE), "Model")
	body.set_editable_instance(model, true)
	var extra := visual(dim)
	add(model.get_node("Part"), extra, "Extra").owner = body
	var before := save()

	await insert_under([body])
	var expected := "Shape S S/Look S/Model S/Model/Part S/Model/Part/Extra"
	check_eq(_short(_saved_copy(), dim), expected)
	check_eq([model.owner, model.get_node("Part").owner, extra.owner], [body, model, body])
	check(body.is_editable_instance(model), "still editable")
	await choose("Undo")
	check_eq(save(), before)


func test_the_nodes_of_an_instanced_body_stay(dim: Dim) -> void:
	var scene: PackedScene = load(store(_body(dim)))
	var level: Node = await open(store(add(null, dim.make("Node"), "Level")))
	var body: Node = add(level, scene.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE), "Body")
	add(body, visual(dim), "Hat")
	await insert_under([body])
	check_eq(_short(_saved_copy().get_node("Body"), dim), "Shape Look S S/Hat")
	check('"Body/Look" was not moved: it belongs to another' in dialog_text(), dialog_text())


func test_inherited_nodes_stay(dim: Dim) -> void:
	var base := store(_body(dim))
	var file := FileAccess.open(base.replace("scene_", "heir_"), FileAccess.WRITE)
	file.store_line(
		'[gd_scene format=3]\n[ext_resource type="PackedScene" path="%s" id="1"]' % base
	)
	file.store_line('[node name="Heir" instance=ExtResource("1")]')
	file.store_line('[node name="Look" parent="."]\nvisible = false')
	file.close()
	var body := await open(file.get_path())
	await insert_under([body])
	check_eq(_short(body, dim), "Shape Look")
	check("belongs to another scene" in dialog_text(), dialog_text())


func test_a_second_use_adds_nothing(dim: Dim) -> void:
	var body := await open(store(_body(dim)))
	await insert_under([body])
	await insert_under([body])
	check_eq(_short(body, dim), "Shape S S/Look")
	check("no visuals left" in dialog_text(), dialog_text())


func test_a_body_without_visuals_gets_an_empty_node(dim: Dim) -> void:
	var body := await open(store(add(null, dim.make("CharacterBody"), "Body")))
	await insert_under([body])
	check_eq(_short(body, dim), "S")


func test_without_a_body_it_asks_for_one(dim: Dim) -> void:
	var body := await open(store(_body(dim)))
	await insert_under([body.get_node("Look")])
	check_eq(_short(body, dim), "Shape Look")
	check("Select one or more" in dialog_text(), dialog_text())


func test_y_sort_and_materials_still_reach_the_sprites() -> void:
	var body := _body(Dim.new(false))
	body.y_sort_enabled = true
	body.get_node("Look").use_parent_material = true
	body = await open(store(body))
	await insert_under([body])
	check(body.get_node("Smooth2D").y_sort_enabled, "y-sort")
	check(body.get_node("Smooth2D").use_parent_material, "material")


func _body(dim: Dim) -> Node:
	var body: Node = add(null, dim.make("CharacterBody"), "Body")
	add(body, dim.make("CollisionShape"), "Shape")
	add(body, visual(dim), "Look")
	return body


## The outline, with "S" for the Smooth nodes.
func _short(node: Node, dim: Dim) -> String:
	return outline(node).replace("Smooth" + dim.suffix, "S")


## The open scene as a game would load it; freed with the test.
func _saved_copy() -> Node:
	save()
	var path := EditorInterface.get_edited_scene_root().scene_file_path
	var scene: PackedScene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	var copy := scene.instantiate()
	tree_exiting.connect(copy.free)
	return copy
