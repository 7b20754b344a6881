extends AuditCase
## What the audit says nothing of.


func test_what_cannot_be_seen(dim: Dim) -> void:
	var hidden: Node = thing(dim, "Hidden")
	hidden.hide()
	var world := SubViewport.new()
	world.own_world_3d = true
	add_child(world)
	var away: Node = thing(dim, "Away")
	away.position.y = 2000
	var movers := [hidden, add(dim, "CharacterBody"), look(Dim.new(true), world), away]
	var slow: Node = thing(dim, "Slow")
	var placed: Node = thing(dim, "Placed")
	var on_tick := func() -> void:
		for mover: Node in movers:
			mover.position.x = path(tick)
		slow.position.x += 0.3
		placed.position.x = 200 if tick > 10 else 0
	await run(on_tick)
	check_findings([])


func test_a_shake_on_purpose(dim: Dim) -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var shake := func(node: Node) -> void: node.position.x = random.randf_range(-9, 9)
	await run(shake.bind(thing(dim, "Hit")), shake.bind(camera(dim)), 3)
	check_findings([])


func test_what_moves_evenly_in_frames(dim: Dim) -> void:
	get_tree().physics_interpolation = false
	var flier: Node = thing(dim, "Flier")
	var body: Node = thing(dim, "Body")
	var on_process := func() -> void:
		flier.position.y = path(shown_tick())
		# A script's own interpolation.
		look_of(body).position.x = path(shown_tick()) - path(tick)
	await run(func() -> void: body.position.x = path(tick), on_process)
	check_findings([])


func test_what_smooth_draws(dim: Dim) -> void:
	var body: Node = thing(dim, "Body", "CharacterBody", {})
	var part: Node = look_of(body)
	var level: Node = add(dim)
	smooth_under(dim, level, {in_place = true})
	var rigid: Node = add(dim, "RigidBody", level)
	look(dim, rigid)
	rigid.linear_velocity = dim.vec(45, 0)
	var valued: Node = thing(dim, "Valued")
	var properties := SmoothProperties.new()
	properties.properties = [^".:position"]
	valued.add_child(properties)
	await run(
		func() -> void:
			body.position.x = path(tick)
			part.position.y = path(tick)
			valued.position.x = path(tick)
	)
	check_findings([])


func test_a_body_that_the_solver_pushes_out() -> void:
	var dim := Dim.new(true)
	var level: Node = add(dim)
	smooth_under(dim, level, {in_place = true})
	add(dim, "StaticBody", level).get_child(0).shape.radius = 8
	await ticks(4)
	var coin: RigidBody3D = add(dim, "RigidBody", level)
	look(dim, coin)
	coin.position.x = 0.1
	coin.collision_mask = 1
	await run(_nothing)
	check(coin.position.length() > 2, "it has been pushed")
	check_findings([])


func test_playback(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body", "CharacterBody")
	look(dim, pair[1])
	if dim.is_3d:
		camera_3d.reparent(pair[1].get_viewport())
	worlds.each_tick = func(delta: float) -> void: pair[0].position.x += 60 * delta
	await worlds.watch(2.0)
	check(pair[1].position.x > 50, "it is played back")
	check_findings([])
