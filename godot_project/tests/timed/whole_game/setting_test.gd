extends WholeGameCase


func test_all_in_the_tree_is_blended_from_its_first_tick(dim: Dim) -> void:
	var beside_the_scene: Node = add(dim, "Node", get_tree().root)
	var view := SubViewport.new()
	add_child(view)
	var movers := [add(dim), beside_the_scene, add(dim, "Node", view)]
	var move := func() -> void:
		for mover: Node in movers:
			mover.position.x += 0.25
	var look := func() -> void:
		for mover: Node in movers:
			check_near(drawn(mover).origin.x, shown_tick() * 0.25)
			check_eq(mover.position.x, tick * 0.25)
	await play(12, move, look)
	check_eq([get_child_count(), view.get_child_count()], [2, 1], "no node is added")
	beside_the_scene.free()


func test_it_is_switched_in_play(dim: Dim) -> void:
	var body: Node = add(dim)
	var inserted: Node = smooth_under(dim, add(dim))
	var move := func() -> void:
		body.position.x += 0.25
		inserted.get_parent().position.x += 0.25
	for is_on: bool in [true, false, true]:
		ProjectSettings.set_setting(SETTING, is_on)
		await play(
			1, move, func() -> void: check_near(picture(inserted).origin.x, shown_tick() / 4)
		)
		var look := func() -> void:
			check_near(drawn(body).origin.x, (shown_tick() if is_on else tick) / 4.0)
			check_near(picture(inserted).origin.x, shown_tick() / 4)
		await play(2, move, _nothing)
		await play(6, move, look)


func test_a_smooth_node_takes_over_its_branch(dim: Dim) -> void:
	var body: Node = add(dim)
	var part: Node = add(dim, "Node", body)
	smooth_under(dim, body, {in_place = true, enabled = false})
	var move := func() -> void:
		body.position.x += 0.25
		part.position.y += 0.25
	await play(8, move, func() -> void: check_near(drawn(part), part.global_transform))


func test_a_value_that_is_no_switch_is_refused(dim: Dim) -> void:
	var body: Node = add(dim)
	await frames()
	expect_error("neither true nor false")
	ProjectSettings.set_setting(SETTING, "yes")
	var move := func() -> void: body.position.x += 0.25
	await play(2, move, _nothing)
	await play(
		4,
		move,
		func() -> void: check_near(drawn(body).origin.x, shown_tick() / 4, 0.001, "still on")
	)


func test_a_call_with_the_other_class_cuts_too(dim: Dim) -> void:
	var body: Node = add(dim)
	var other: Variant = Smooth2D if dim.is_3d else Smooth3D
	var move := func() -> void:
		if tick == 4:
			body.position.x = 0.25
			other.snap_node(body)
	await play(8, move, func() -> void: check_near(drawn(body), body.transform))
	expect_error("Call Smooth%s.warp_all()" % dim.suffix)
	other.warp_all(body, Dim.new(not dim.is_3d).identity)
