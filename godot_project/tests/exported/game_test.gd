extends TestCase
## Runs in a release game that was exported from the zip, outside the checkout.


func test_this_is_a_release_game() -> void:
	check(OS.has_feature("template_release"))


func test_a_body_from_a_saved_scene_is_drawn_one_tick_behind(dim: Dim) -> void:
	var players: Node = load("res://tests/exported/player.tscn").instantiate()
	add_child(players)
	var body := players.get_node(dim.suffix)
	var move := func() -> void: body.position.x += 1.0
	get_tree().physics_frame.connect(move)
	await ticks(3)
	for _frame in 30:
		await frames(1)
		# An idle timer fires after every node's process step, when the picture is final.
		await get_tree().create_timer(0.0).timeout
		var behind := 1.0 - Engine.get_physics_interpolation_fraction()
		var drawn: Variant = body.get_node("Smooth/Look").global_position
		check_near(drawn, dim.vec(body.position.x - behind, 2))
	get_tree().physics_frame.disconnect(move)
