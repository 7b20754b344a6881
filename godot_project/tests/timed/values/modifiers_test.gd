extends SkeletonCase
## The engine's own modifiers, on a body that walks.

var dim := Dim.new(true)


func test_a_bone_looks_at_where_its_target_is_drawn() -> void:
	for is_in_place: bool in [false, true]:
		for target_speed: float in [0.0, -0.5]:
			var look := LookAtModifier3D.new()
			await _build_walker(is_in_place, [look])
			var target: RigidBody3D = add(dim, "RigidBody")
			target.position.z = 5
			target.linear_velocity.x = target_speed * 60
			smooth_under(dim, target, {in_place = true})
			look.bone_name = "bone0"
			look.target_node = look.get_path_to(target)
			var places := []
			var move := func() -> void:
				body.position.x += 1
				places.append(target.position.x)
			var on_frame := func() -> void:
				var bone: Transform3D = drawn(skeleton) * skin[0]
				if tick > 3:
					check_near(bone.basis.z, bone.origin.direction_to(drawn(target).origin), 1e-3)
			await play(12, move, on_frame)
			for index in range(3, places.size()):
				check_near(
					places[index] - places[index - 1], target_speed, 1e-4, "the target's own step"
				)
			target.free()


func test_a_skeleton_keeps_its_own_rotation_and_scale() -> void:
	await _build_walker(true, [LookAtModifier3D.new()])
	skeleton.rotation = Vector3(0.1, 4, 0)
	skeleton.scale = Vector3(-1, 2, 1)
	var own := [skeleton.transform, skeleton.rotation, skeleton.scale]
	var move := func() -> void: body.rotate_y(0.2)
	var on_frame := func() -> void:
		check_eq([skeleton.transform, skeleton.rotation, skeleton.scale], own)
	await play(6, move, on_frame)


func test_spring_bones_in_physics_mode_swing_as_without_it() -> void:
	var swings := []
	for is_smoothed: bool in [false, true]:
		var spring := SpringBoneSimulator3D.new()
		await build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_PHYSICS, [spring], is_smoothed)
		var swing := []
		var move := func() -> void:
			if tick == 1:
				spring.setting_count = 1
				spring.set_root_bone_name(0, "bone0")
				spring.set_end_bone_name(0, "bone2")
			body.position.y += 0.2
			swing.append(hand.position)
		var on_frame := func() -> void:
			if is_smoothed and tick > 3:
				var fraction := Engine.get_physics_interpolation_fraction()
				var chord: Vector3 = swing[-1].lerp(skin[2].origin, fraction)
				check_near(hand.position, chord, 0.01, "the hand is on its way")
		await play(16, move, on_frame)
		swings.append(swing.slice(0, 16))
	check(swings[0][-1].y < -0.1, "the arm trails")
	for index: int in swings[0].size():
		check_near(swings[1][index], swings[0][index], 1e-5)


func _build_walker(is_in_place: bool, modifiers: Array[Node]) -> void:
	await build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_IDLE, modifiers, false)
	body.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_INHERIT
	var follower: Node = smooth_under(dim, body, {in_place = is_in_place})
	if not is_in_place:
		skeleton.reparent(follower)
