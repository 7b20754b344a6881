extends AuditCase
## Each cause is found where it holds, and not next door, where it does not.


## Here timing gives nothing away.
func test_with_one_tick_a_frame(dim: Dim) -> void:
	await frames(1)
	var rate := roundi(1.0 / get_process_delta_time())
	# With a fraction that stays at 1, a picture would be just where its body is.
	Engine.physics_ticks_per_second = rate + 1
	while absf(Engine.get_physics_interpolation_fraction() - 0.4) > 0.2:
		await frames(1)
	Engine.physics_ticks_per_second = rate
	var body: Node = thing(dim, "Body", "CharacterBody", {})
	var raw: Node = thing(dim, "Raw")
	var copy: Node = thing(dim, "Copy")
	var fine: Node = thing(dim, "Fine")
	var waiting: Node = thing(dim, "Waiting", "Node", {live_moves = false})
	var expected := ["Copy raw_follower", "Raw unsmoothed", "Waiting sampled"]
	expected = expected.slice(2) if built_in else expected
	expect(expected)
	var on_tick := func() -> void:
		body.position.x += 0.01 * tick
		raw.position.y += 0.1
	var on_process := func() -> void:
		copy.position = body.position + dim.vec(0, 3)
		fine.position = drawn(look_of(body)).origin + dim.vec(0, 3)
		waiting.position.y += 0.3
	await run(on_tick, on_process)
	check_findings(expected)


func test_what_moves_in_ticks_is_named_once_at_its_top(dim: Dim) -> void:
	var rigid: Node = thing(dim, "Rigid", "RigidBody")
	rigid.linear_velocity = dim.vec(3, 0)
	var tank: Node = thing(dim, "Tank", "CharacterBody")
	var turret: Node = look(dim, tank, "Turret")
	mark("allow", "Camera2D overridden")
	var camera: Node = add(dim, "Camera")
	camera.name = "Camera"
	var expected := [] if built_in else ["Camera unsmoothed", "Rigid unsmoothed", "Tank unsmoothed"]
	expect(expected)
	await run(
		func() -> void:
			tank.position.x += 0.1
			turret.transform = dim.xform(dim.vec(0, 0), tick * 0.1)
			camera.position.y += 0.2
	)
	check_findings(expected)


func test_what_is_unseen_still_or_moved_in_frames_is_not_named(dim: Dim) -> void:
	var hidden: Node = thing(dim, "Hidden")
	hidden.hide()
	var empty: Node = add(dim, "CharacterBody")
	var world := SubViewport.new()
	world.own_world_3d = true
	add_child(world)
	var unwatched: Node = look(Dim.new(true), world)
	var placed: Node = thing(dim, "Placed")
	var flier: Node = thing(dim, "Flier")
	var on_tick := func() -> void:
		hidden.position.x += 0.1
		empty.position.x += 0.1
		unwatched.position.x += 0.1
		placed.position.x = 500 if tick > 10 else 0
	await run(on_tick, func() -> void: flier.position.y += get_process_delta_time())
	check_findings([])


func test_what_smooth_draws_is_not_named(dim: Dim) -> void:
	var body: Node = thing(dim, "Body", "CharacterBody", {})
	var part: Node = look_of(body)
	var level: Node = add(dim)
	smooth_under(dim, level, {in_place = true, live_moves = true})
	var rigid: Node = add(dim, "RigidBody", level)
	look(dim, rigid)
	rigid.linear_velocity = dim.vec(3, 0)
	var valued: Node = thing(dim, "Valued")
	var properties := SmoothProperties.new()
	properties.properties = [^".:position"]
	valued.add_child(properties)
	await run(
		func() -> void:
			body.position.x += 0.1
			part.position.y += 0.1
			valued.position.x += 0.1
	)
	check_findings([])


func test_playback_is_not_named(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body", "CharacterBody")
	look(dim, pair[1])
	worlds.each_tick = func(delta: float) -> void: pair[0].position.x += 12 * delta
	await worlds.watch(2.0)
	check(pair[1].position.x > 10, "it is played back")
	check_findings([])


func test_a_switch_that_is_off_is_named_as_the_cure(dim: Dim) -> void:
	get_tree().physics_interpolation = false
	var body: Node = thing(dim, "Off", "CharacterBody", {enabled = false})
	var part: Node = look_of(thing(dim, "Body", "Node", {}))
	part.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	expect_warning("Turn Enabled on")
	expect_warning("Set that to Inherit")
	await run(
		func() -> void:
			body.position.x += 0.1
			part.position.y += 0.1
	)
	check_findings(["Look unsmoothed", "Off unsmoothed"])


func test_bones_need_their_modifier() -> void:
	var skeletons: Array[Skeleton3D] = []
	for title: String in ["Bare", "Blended", "Idle"]:
		var skeleton := Skeleton3D.new()
		skeleton.name = title
		skeleton.add_bone("hip")
		add_child(skeleton)
		look(Dim.new(true), skeleton)
		skeletons.append(skeleton)
	skeletons[1].add_child(SmoothSkeleton3D.new())
	var pose := func(index: int) -> void:
		skeletons[index].set_bone_pose_position(0, Vector3(tick, Engine.get_process_frames(), 0))
	expect_warning("Add a SmoothSkeleton3D")
	await run(func() -> void: [0, 1].map(pose), pose.bind(2))
	check_findings(["Bare unsmoothed"])


func test_a_script_that_copies_a_body_in_frames(dim: Dim) -> void:
	var body: Node = thing(dim, "Body", "CharacterBody", {})
	var ahead: Node = thing(dim, "Ahead", "CharacterBody", {mode = Smooth3D.MODE_EXTRAPOLATE})
	var copy: Node = thing(dim, "Copy")
	var fine: Array = [thing(dim, "Fine"), thing(dim, "Early")]
	# The engine blends a move that is made once a tick, wherever it is made.
	var expected := [] if built_in else ["Copy raw_follower"]
	expect(expected)
	var on_tick := func() -> void:
		body.position.x += 0.002 * tick
		ahead.position.y += 0.002 * tick
	var on_process := func() -> void:
		copy.position = body.position + dim.vec(0, 3)
		fine[0].position = drawn(look_of(body)).origin
		fine[1].position = drawn(look_of(ahead)).origin
	await run(on_tick, on_process)
	check_findings(expected)


func test_a_target_that_moves_in_frames(dim: Dim) -> void:
	var waiting: Node = thing(dim, "Waiting", "Node", {live_moves = false})
	var live: Node = thing(dim, "Live", "Node", {live_moves = true})
	var head: Node = thing(dim, "Head", "Node", {interpolated_channels = 1})
	expect(["Waiting sampled"])
	var on_process := func() -> void:
		waiting.position.x += 0.1
		live.position.x += 0.1
		head.transform = dim.xform(head.position, Engine.get_process_frames() * 0.1)
	await run(_nothing, on_process)
	check_findings(["Waiting sampled"])


func test_only_a_jump_that_nobody_announces_is_a_streak(dim: Dim) -> void:
	var level: Node = add(dim)
	smooth_under(dim, level, {in_place = true, live_moves = true})
	var bodies := {
		Streak = thing(dim, "Streak", "CharacterBody", {}),
		Part = look(dim, level, "Part"),
		Snapped = look(dim, level, "Snapped"),
		Limited = thing(dim, "Limited", "CharacterBody", {teleport_distance = 50}),
		Warped = thing(dim, "Warped", "CharacterBody", {}),
	}
	var dasher: Node = thing(dim, "Dasher", "CharacterBody", {})
	expect(["Part streak", "Streak streak"])
	await run(
		func() -> void:
			dasher.position.x += 100 if tick in [10, 11, 12] else 0
			for body: Node in bodies.values():
				body.position.x += 200.5 if tick in [10, 20] else 0.5
			if tick in [10, 20]:
				ClassDB.class_call_static("Smooth" + dim.suffix, &"snap_node", bodies.Snapped)
				bodies.Warped.find_children("*", "Smooth" + dim.suffix, false, false)[0].warp(
					dim.shift(200)
				)
	)
	check_findings(["Part streak", "Streak streak"])


func test_findings_outlast_their_node_and_the_audit_stops_outside_the_tree(dim: Dim) -> void:
	get_tree().physics_interpolation = false
	var first: Node = thing(dim, "First")
	expect(["First unsmoothed"])
	await run(func() -> void: first.position.x += 0.1)
	first.free()
	remove_child(audit)
	var second: Node = thing(dim, "Second")
	await run(func() -> void: second.position.x += 0.1)
	var findings := audit.get_findings()
	audit.free()
	if check_eq(findings.size(), 1):
		check_eq([findings[0].node, findings[0].cause], [null, &"unsmoothed"])
		check('/First" moves in physics ticks' in findings[0].advice, findings[0].advice)
