extends SkeletonCase
## SmoothSkeleton3D with a ragdoll. The skin has to show, in the world, the blend of where the
## physics had its bones in the last two ticks.

var _bones: Array[PhysicalBone3D] = []
var _simulator: PhysicalBoneSimulator3D
## For each tick, the second bone's pose in the world at its end.
var _path := {}
## Who smooths the body.
var _way := ""


func test_the_skin_moves_evenly_when_the_body_stays_behind() -> void:
	for mode: int in MODES:
		for has_simulator: bool in [true, false]:
			await _build(mode, has_simulator)
			await play(30, _throw_at.bind(3), _check_skin)
			check(_path[tick].origin.distance_to(_path[1].origin) > 1, "it has flown")


func test_the_skin_moves_evenly_when_the_body_is_carried_along() -> void:
	for mode: int in MODES:
		for way: String in ["bare", "built-in", "beneath", "in place"]:
			await _build(mode, true)
			_smooth_body(way)
			await play(
				30,
				func() -> void:
					_throw_at(3)
					body.position = _bones[0].global_position if tick > 3 else Vector3.ZERO
					body.rotation.y = maxi(tick - 3, 0) * 0.1,
				_check_skin
			)


func test_a_walking_body_falls_and_gets_up_without_a_hitch() -> void:
	for mode: int in MODES:
		for way: String in ["beneath", "in place"]:
			await _build(mode, true)
			_smooth_body(way)
			await play(
				40,
				func() -> void:
					if tick <= 12 or tick > 26:
						body.position.z += 0.1
					if tick == 26:
						body.position = _bones[0].global_position
						_simulator.physical_bones_stop_simulation()
					_throw_at(12),
				_check_skin
			)


func test_a_ragdoll_that_jumps_with_its_body_does_not_streak() -> void:
	for is_in_tick: bool in [true, false]:
		await _build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_IDLE, true)
		_smooth_body("beneath")
		await play(6, _throw_at.bind(1), _nothing)
		var jump := func() -> void:
			Smooth3D.snap_node(body)
			for node: Node3D in [body, _bones[0], _bones[1]]:
				node.global_position += Vector3.RIGHT * 100
		var look := func() -> void: check((_drawn_skeleton() * skin[1]).origin.x > 99)
		var start := tick
		if not is_in_tick:
			jump.call()
			await frames(2)
			look.call()
		await play(
			4, func() -> void: (jump if is_in_tick and tick == start + 1 else _nothing).call(), look
		)


func test_with_newest_step_the_skin_is_a_step_ahead() -> void:
	for mode: int in MODES:
		for way: String in ["beneath", "in place"]:
			await _build(mode, true)
			_smooth_body(way)
			body.get_child(-1).newest_step = true
			var seen := []
			var look := func(): seen.append([shown_tick(), (_drawn_skeleton() * skin[1]).origin])
			await play(30, _throw_at.bind(3), look)
			for frame: Array in seen.filter(func(it): return it[0] > 4 and it[0] < tick - 1):
				var from: Transform3D = _path[floori(frame[0]) + 1]
				var to: Transform3D = _path[floori(frame[0]) + 2]
				check_near(frame[1], from.origin.lerp(to.origin, fmod(frame[0], 1)), 1e-4, way)


func test_the_simulators_influence_applies_to_the_blend() -> void:
	await _build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_IDLE, true)
	_simulator.influence = 0.5
	var roots := {}
	await play(
		20,
		func() -> void:
			_throw_at(1)
			roots[tick] = _bones[0].global_position,
		func() -> void:
			if tick > 1:
				var simulated: Vector3 = roots[tick - 1].lerp(roots[tick], shown_tick() - tick + 1)
				check_near(skin[0].origin, simulated.lerp(Vector3.RIGHT, 0.5), 1e-4)
	)


func test_the_simulation_is_unchanged() -> void:
	var ends := []
	for is_smoothed: bool in [false, true]:
		await _build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_PHYSICS, true, is_smoothed)
		var hands := []
		await play(
			30,
			func() -> void:
				hands.append(hand.global_transform)
				_throw_at(3),
			_nothing
		)
		ends.append([_path[30], hands[29]])
	check_eq(ends[1][0], ends[0][0], "the bones")
	check_near(ends[1][1], ends[0][1], 1e-5, "the attachment, as ticks see it")


func _build(mode: int, has_simulator: bool, is_smoothed := true) -> void:
	_path = {}
	_way = ""
	_bones = []
	_simulator = PhysicalBoneSimulator3D.new() if has_simulator else null
	var modifiers: Array[Node] = []
	if has_simulator:
		modifiers.append(_simulator)
	await build(mode, modifiers, is_smoothed)
	for index in 2:
		var bone := PhysicalBone3D.new()
		var collider := CollisionShape3D.new()
		collider.shape = SphereShape3D.new()
		collider.shape.radius = 0.3
		bone.add_child(collider)
		bone.set("bone_name", "bone%d" % index)
		bone.joint_type = PhysicalBone3D.JOINT_TYPE_PIN
		bone.body_offset = Transform3D(Basis(), Vector3(0.5 * index, 0, 0))
		(_simulator if has_simulator else skeleton).add_child(bone)
		_bones.append(bone)
	await ticks(2)
	await frames(1)


func _smooth_body(way: String) -> void:
	_way = way
	if way == "built-in":
		body.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_ON
	elif way != "bare":
		var node := Smooth3D.new()
		node.in_place = way == "in place"
		body.add_child(node)
		if way == "beneath":
			skeleton.reparent(node)


func _throw_at(start: int) -> void:
	if tick == start:
		(_simulator if _simulator else skeleton).physical_bones_start_simulation()
		_bones[0].apply_central_impulse(Vector3(0, 12, 6))
	_note_path.call_deferred()


func _note_path() -> void:
	if _bones[1].is_simulating_physics():
		_path[tick] = _bones[1].global_transform * _bones[1].body_offset.affine_inverse()
	else:
		_path[tick] = body.global_transform * skeleton.get_bone_global_pose(1)


func _check_skin() -> void:
	if tick > 1:
		var expected: Transform3D = _path[tick - 1].interpolate_with(
			_path[tick], shown_tick() - tick + 1
		)
		check_near(_drawn_skeleton() * skin[1], expected, 2e-4, "%s, in tick %d" % [_way, tick])
		check_near(hand.transform, skin[1].translated_local(Vector3.RIGHT), 1e-4, "the attachment")
		if _way in ["beneath", "in place"]:
			check_near(
				Smooth3D.get_drawn_transform(hand), expected.translated_local(Vector3.RIGHT), 3e-4
			)


func _drawn_skeleton() -> Transform3D:
	if _way == "built-in":
		return skeleton.get_global_transform_interpolated()
	return Smooth3D.get_drawn_transform(skeleton)
