extends AuditCase
## Each cause is found where it holds, and following its advice ends it.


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
	var waiting: Node = thing(dim, "Waiting", "Node", {live_moves = false})
	var expected := ["Copy raw_follower", "Raw unsmoothed", "Waiting sampled"]
	var on_tick := func() -> void:
		body.position.x = path(tick)
		raw.position.y = path(tick)
	var on_process := func() -> void:
		copy.position = body.position + dim.vec(0, 3)
		waiting.position.y = 1.5 * path(tick)
	await check_cured(expected.slice(2) if built_in else expected, on_tick, on_process)


func test_what_moves_in_ticks_is_named_once_at_its_top(dim: Dim) -> void:
	var rigid: Node = thing(dim, "Rigid", "RigidBody")
	rigid.linear_velocity = dim.vec(45, 0)
	var tank: Node = thing(dim, "Tank", "CharacterBody")
	var turret: Node = look(dim, tank, "Turret")
	var eye: Node = camera(dim)
	var expected := [] if built_in else ["Camera unsmoothed", "Rigid unsmoothed", "Tank unsmoothed"]
	var on_tick := func() -> void:
		tank.position.x = path(tick)
		turret.transform = dim.xform(dim.vec(0, 0), tick * 0.1)
		eye.position.x = path(tick)
	await check_cured(expected, on_tick)


func test_a_switch_that_is_off_is_named_as_the_cure(dim: Dim) -> void:
	get_tree().physics_interpolation = false
	var body: Node = thing(dim, "Off", "CharacterBody", {enabled = false})
	var part: Node = look_of(thing(dim, "Body", "Node", {}))
	var on_tick := func() -> void:
		body.position.x = path(tick)
		part.position.y = path(tick)
	part.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	await check_cured(["Look unsmoothed", "Off unsmoothed"], on_tick)
	check(not ProjectSettings.get_setting(WHOLE_GAME), "nothing more was asked for")


func test_a_mode_that_is_off_where_nothing_smooths(dim: Dim) -> void:
	var body: Node = thing(dim, "Body")
	body.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	await check_cured(["Body unsmoothed"], func() -> void: body.position.x = path(tick))


func test_a_lens(dim: Dim) -> void:
	var eye: Node = camera(dim)
	var on_tick := func() -> void:
		if dim.is_3d:
			eye.set_perspective(60 + 0.1 * path(tick), 1, 200)
		else:
			eye.zoom = Vector2.ONE * (2 + 0.005 * path(tick))
	await check_cured([] if built_in else ["Camera unsmoothed"], on_tick)


func test_bones_in_3d() -> void:
	var skeletons: Array[Skeleton3D] = []
	for title: String in ["Bare", "Idle"]:
		var skeleton := Skeleton3D.new()
		skeleton.name = title
		skeleton.add_bone("hip")
		add_child(skeleton)
		look(Dim.new(true), skeleton)
		skeletons.append(skeleton)
	var pose := func(index: int) -> void:
		var time := shown_tick() if index else float(tick)
		skeletons[index].set_bone_pose_position(0, Vector3(path(time), 0, 0))
	await check_cured(["Bare unsmoothed"], pose.bind(0), pose.bind(1))


func test_bones_in_2d() -> void:
	var bone := Bone2D.new()
	bone.name = "Arm"
	bone.rest = Transform2D.IDENTITY
	bone.set_autocalculate_length_and_angle(false)
	add(Dim.new(false), "Skeleton").add_child(bone)
	var on_tick := func() -> void: bone.rotation = 0.1 * tick
	await check_cured([] if built_in else ["Arm unsmoothed"], on_tick)


func test_an_emitter_of_particles_in_world_space(dim: Dim) -> void:
	get_tree().physics_interpolation = false
	var emitters := ["CPUParticles", "GPUParticles", "GPUParticles"].map(
		func(kind: String) -> Node: return add(dim, kind)
	)
	for index in 3:
		emitters[index].name = ["Smoke", "Sparks", "Spent"][index]
		emitters[index].local_coords = false
		emitters[index].emitting = index < 2
	var on_tick := func() -> void:
		for emitter: Node in emitters:
			emitter.position.x = path(tick)
	await check_cured(["Smoke unsmoothed", "Sparks unsmoothed"], on_tick)


func test_a_script_that_copies_a_body_in_frames(dim: Dim) -> void:
	get_tree().physics_interpolation = false
	var body: Node = thing(dim, "Body", "CharacterBody", {})
	var ahead: Node = thing(dim, "Ahead", "CharacterBody", {mode = Smooth3D.MODE_EXTRAPOLATE})
	var copy: Node = thing(dim, "Copy")
	var fine: Array = [thing(dim, "Fine"), thing(dim, "Early")]
	var on_tick := func() -> void:
		body.position.x = path(tick)
		ahead.position.y = path(tick)
	var on_process := func() -> void:
		copy.position = body.position + dim.vec(0, 3)
		fine[0].position = drawn(look_of(body)).origin
		fine[1].position = drawn(look_of(ahead)).origin
	await check_cured(["Copy raw_follower"], on_tick, on_process)


func test_a_camera_that_eases_after_a_body(dim: Dim) -> void:
	get_tree().physics_interpolation = false
	await frames(1)
	var rate := 1.0 / get_process_delta_time()
	Engine.physics_ticks_per_second = roundi(rate / 3.3)
	var body: Node = thing(dim, "Body", "CharacterBody", {})
	var eye: Node = camera(dim)
	var on_process := func() -> void: eye.position.x = lerpf(eye.position.x, body.position.x, 0.3)
	var on_tick := func() -> void: body.position.x += 10
	await check_cured(["Camera raw_follower"], on_tick, on_process)


func test_a_target_that_moves_in_frames(dim: Dim) -> void:
	var waiting: Node = thing(dim, "Waiting", "Node", {live_moves = false})
	var live: Node = thing(dim, "Live", "Node", {})
	var head: Node = thing(dim, "Head", "Node", {live_moves = false, interpolated_channels = 1})
	var on_process := func() -> void:
		waiting.position.x = path(shown_tick())
		live.position.x = path(shown_tick())
		head.transform = dim.xform(head.position, shown_tick() * 0.1)
	await check_cured(["Waiting sampled"], _nothing, on_process)


func test_the_built_in_harms_what_moves_in_frames(dim: Dim) -> void:
	get_tree().physics_interpolation = true
	var flier: Node = thing(dim, "Flier")
	var on_process := func() -> void: flier.position.x = path(shown_tick())
	await check_cured(["Flier shakes"], _nothing, on_process)


func test_only_a_jump_that_nobody_announces_is_a_streak(dim: Dim) -> void:
	var level: Node = add(dim)
	smooth_under(dim, level, {in_place = true})
	var bodies := {
		Streak = thing(dim, "Streak", "CharacterBody", {}),
		Part = look(dim, level, "Part"),
		Snapped = look(dim, level, "Snapped"),
		Limited = thing(dim, "Limited", "CharacterBody", {teleport_distance = 50}),
		Warped = thing(dim, "Warped", "CharacterBody", {}),
	}
	var dasher: Node = thing(dim, "Dasher", "CharacterBody", {})
	var on_tick := func() -> void:
		dasher.position.x += 100 if tick in [10, 11, 12] else 0
		if tick in [10, 20]:
			var by := 200 if tick == 10 else -200
			for body: Node in bodies.values():
				body.position.x += by
			ClassDB.class_call_static("Smooth" + dim.suffix, &"snap_node", bodies.Snapped)
			_smooth_of(bodies.Warped).warp(dim.shift(by))
	await check_cured(["Part streak", "Streak streak"], on_tick)


func test_a_jump_too_short_to_be_found_has_to_be_announced(dim: Dim) -> void:
	Engine.physics_ticks_per_second = 15
	ProjectSettings.set_setting(WHOLE_GAME, true)
	var body: Node = thing(dim, "Body")
	var script := {announces = false}
	var on_tick := func() -> void:
		if tick == 10:
			body.position.x += 2 if dim.is_3d else 60
			if script.announces:
				ClassDB.class_call_static("Smooth" + dim.suffix, &"snap_node", body)
	var cure := func() -> void: script.announces = "snap_node()" in audit.get_findings()[0].advice
	await check_cured(["Body streak"], on_tick, _nothing, cure)
