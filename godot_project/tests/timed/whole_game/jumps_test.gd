extends WholeGameCase
## Jumps that nobody announces, and fast moves that are none.


func test_a_respawn_and_a_looping_path_are_cut(dim: Dim) -> void:
	var body: Node = add(dim, "CharacterBody")
	body.velocity = dim.vec(6, 0) * unit(dim)
	var path: Node = add(dim, "Path")
	path.curve = dim.make("Curve")
	for x: float in [0, 2]:
		path.curve.add_point(dim.vec(x, 0) * unit(dim))
	var rider: Node = add(dim, "PathFollow", path)
	var move := func() -> void:
		body.move_and_slide()
		body.position.y += 2 * unit(dim) if tick == 10 else 0.0
		rider.progress += 0.11 * unit(dim)
	var look := func() -> void:
		check_near(drawn(body).origin.y, body.position.y)
		var behind: float = (rider.position.x - drawn(rider).origin.x) / unit(dim)
		check(behind >= 0 and behind < 0.12, "%s behind" % behind)
	await play(60, move, look)


func test_a_camera_that_turns_at_a_stroke_is_cut_and_a_model_is_not(dim: Dim) -> void:
	var lens: Node = dim.make("Camera")
	lens.set("process_callback", Camera2D.CAMERA2D_PROCESS_PHYSICS)
	add_child(lens)
	var model: Node = add(dim)
	var move := func() -> void:
		for node: Node in [lens, model]:
			node.transform = dim.xform(node.position, 1.0 if tick >= 5 else 0.0)
	var look := func() -> void:
		check_near(drawn(lens), lens.transform)
		check_near(dim.angle_of(drawn(model)), clampf(shown_tick() - 4, 0, 1))
	await play(10, move, look)


func test_a_launch_is_blended(dim: Dim) -> void:
	var character: Node = add(dim, "CharacterBody")
	var ball: Node = add(dim, "RigidBody")
	var move := func() -> void:
		character.velocity.x = 300 * unit(dim) if tick >= 5 else 0.0
		character.move_and_slide()
		ball.linear_velocity = character.velocity
	await _check_blended([character, ball], move)


func test_a_body_that_the_solver_pushes_out_is_blended(dim: Dim) -> void:
	var bodies := [add(dim, "StaticBody"), add(dim, "RigidBody")]
	for body: Node in bodies:
		body.get_child(0).shape.radius = 10 * unit(dim)
	bodies[0].position.x = -100 * unit(dim)
	bodies[1].collision_mask = 1
	var move := func() -> void: bodies[0].position.x = (-1 if tick >= 5 else -100) * unit(dim)
	await _check_blended(bodies.slice(1), move)
	check(bodies[1].position.x > 0.5 * unit(dim), "it was pushed")


func test_a_spring_arm_that_meets_a_wall_is_blended() -> void:
	var dim := Dim.new(true)
	var arm: SpringArm3D = add(dim, "SpringArm")
	var end: Node = add(dim, "Node", arm)
	arm.spring_length = 10
	arm.process_physics_priority = -1
	await _check_blended([end], func() -> void: arm.spring_length = 10 if tick < 5 else 1)


func test_a_part_that_a_pool_reuses_within_a_tick_is_cut(dim: Dim) -> void:
	var shot: Node = add(dim)
	var move := func() -> void:
		shot.position.x += 0.02
		if tick == 20:
			shot.hide()
			shot.position.x = 0
			shot.show()
	await play(30, move, func() -> void: check_near(drawn(shot).origin, shot.position, 0.021))


func _check_blended(bodies: Array, move: Callable) -> void:
	var places := [bodies.map(func(body: Node) -> Variant: return body.position)]
	var on_tick := func() -> void:
		move.call()
		places.append(bodies.map(func(body: Node) -> Variant: return body.position))
	var look := func() -> void:
		for index in bodies.size():
			var fraction := Engine.get_physics_interpolation_fraction()
			var expected: Variant = places[-2][index].lerp(places[-1][index], fraction)
			check_near(drawn(bodies[index]).origin, expected)
	await play(15, on_tick, look)
