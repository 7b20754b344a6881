extends FollowCase
## Cuts never streak, however and whenever the move is made.

const JUMP := 100.0
const MOVES := ["direct", "deferred", "server", "animatable"]


func test_snap_to_target(dim: Dim) -> void:
	await _every_way(dim, func(smooth, _place): smooth.snap_to_target())


func test_teleport_to(dim: Dim) -> void:
	await _every_way(dim, func(smooth, place): smooth.teleport_to(place))


func test_teleport_distance(dim: Dim) -> void:
	await _every_way(dim, func(_smooth, _place): pass, {teleport_distance = 10.0})


func test_the_engines_reset(dim: Dim) -> void:
	get_tree().physics_interpolation = true
	await _every_way(dim, func(smooth, _place): smooth.get_parent().reset_physics_interpolation())


func test_extrapolated_and_curved_nodes_are_not_thrown(dim: Dim) -> void:
	for mode in [Smooth3D.MODE_EXTRAPOLATE, Smooth3D.MODE_CURVED]:
		await _every_way(dim, func(smooth, _place): smooth.snap_to_target(), {mode = mode})


func test_a_cut_is_written_before_the_call_returns(dim: Dim) -> void:
	var body = add(dim)
	var head = add(dim, "Node", add(dim, "CharacterBody", body))
	head.position.y = 2
	var smooth = smooth_under(dim, head.get_parent())
	var camera = smooth_under(dim, self, {target = head, damping_mode = 2})
	var inner = smooth_under(dim, smooth)
	await play(5, _nothing, _nothing)
	var place = dim.xform(dim.vec(30, 0), 1.0)
	camera.teleport_to(place * head.transform)
	check_near(picture(smooth), place)
	check_near(picture(inner), place)
	check_near(picture(camera), place * head.transform)
	body.transform = dim.shift(-7)
	smooth.snap_to_target()
	check_near(picture(camera).origin, dim.vec(-7, 2))


func test_the_signal_gives_the_rigid_move(dim: Dim) -> void:
	var body = add(dim)
	body.transform = dim.xform(dim.vec(1, 2), 0.3, dim.vec(2, 2, 2))
	var smooth = smooth_under(dim, body)
	await play(5, _nothing, _nothing)
	var by = dim.xform(dim.vec(30, 0), 1.0)
	smooth.snap_to_target()
	body.transform = by * body.transform
	await play(10, _nothing, func(): check_near(picture(smooth), body.transform))
	if check_eq(jumps.size(), 1):
		check_near(jumps[0].by, by)


func test_a_turn_on_the_spot_that_lands_late(dim: Dim) -> void:
	for call in ["snap_to_target", "teleport_to"]:
		var body = add(dim, "AnimatableBody")
		var smooth = smooth_under(dim, body)
		var start := tick
		var place = dim.xform(dim.vec(0, 0), 2.0)
		var move := func():
			if tick == start + 10:
				body.transform = place
				smooth.callv(call, [place] if call == "teleport_to" else [])
		var look := func():
			var angle := dim.angle_of(picture(smooth))
			check(absf(angle) < 0.001 or absf(angle - 2) < 0.001, "%s shows %s" % [call, angle])
		await play(25, move, look)
		check_near(picture(smooth), place)


func test_a_target_that_never_comes_is_cut_back_to(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var move := func():
		if tick == 10:
			smooth.teleport_to(dim.shift(JUMP))
	var look := func(): check_near(picture(smooth).origin.x, JUMP if tick == 10 else 0.0)
	await play(25, move, look)


func test_a_cut_shows_while_paused(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	await play(5, func(): body.position.x += 1, _nothing)
	get_tree().paused = true
	await play(5, _nothing, _nothing)
	smooth.snap_to_target()
	body.position.x = JUMP
	await play(5, _nothing, func(): check_near(picture(smooth).origin.x, JUMP))
	check_eq(jumps.size(), 1)


func test_pausing_is_no_cut_with_the_engines_interpolation(dim: Dim) -> void:
	get_tree().physics_interpolation = true
	var body = add(dim)
	smooth_under(dim, body)
	var move := func():
		get_tree().paused = tick in range(10, 20)
		if tick >= 20:
			body.position.x += 1
	await play(30, move, _nothing)
	check_eq(jumps, [])


func test_joining_a_pause_is_no_cut_either(dim: Dim) -> void:
	get_tree().physics_interpolation = true
	var body = add(dim, "Node", add(dim))
	var smooth = smooth_under(dim, body, {live_moves = false})
	body.process_mode = PROCESS_MODE_ALWAYS
	get_tree().paused = true
	await play(5, _nothing, _nothing)
	body.position.x = 1
	body.process_mode = PROCESS_MODE_INHERIT
	await play(5, _nothing, func(): check_near(picture(smooth).origin.x, 0.0))
	check_eq(jumps, [])


## One body for each kind of move, each order of call and move, in a tick or between two, and at
## rest or moving. It drifts along y and jumps along x.
func _every_way(dim: Dim, announce: Callable, properties := {}) -> void:
	var rigs := []
	for variant in 32:
		var rig := {move = MOVES[variant % 4], before = variant & 4, in_tick = variant & 8}
		rig.speed = 0.5 if variant & 16 else 0.0
		var kind: String = {server = "RigidBody", animatable = "AnimatableBody"}.get(
			rig.move, "Node"
		)
		rig.body = add(dim, kind)
		if rig.move == "server":
			rig.body.linear_velocity = dim.vec(0, rig.speed * 60)
		rig.smooth = smooth_under(dim, rig.body, properties)
		rig.camera = smooth_under(dim, self, {target = rig.body, offset = dim.vec(0, 5)})
		rig.place = dim.identity
		rig.has_jumped = false
		rigs.append(rig)
	var start := tick
	var step := func(in_tick: bool):
		for rig: Dictionary in rigs:
			var jumps_now: bool = tick >= start + 12 and bool(rig.in_tick) == in_tick
			if in_tick:
				rig.place.origin.y += rig.speed
			if jumps_now and not rig.has_jumped:
				_jump(dim, rig, announce)
			elif in_tick and rig.move != "server":
				rig.body.transform = rig.place
	var look := func():
		for rig: Dictionary in rigs:
			for x: float in [picture(rig.smooth).origin.x, picture(rig.camera).origin.x]:
				check(absf(x) < 0.001 or absf(x - JUMP) < 0.001, "%s shows %s" % [rig, x])
	await play(36, step.bind(true), look, step.bind(false))
	for rig: Dictionary in rigs:
		var lag := 1 - Engine.get_physics_interpolation_fraction()
		check_near(picture(rig.camera).origin, rig.body.position + dim.vec(0, 5 - lag * rig.speed))
		for node: Node in [rig.smooth, rig.camera]:
			if check_eq(jumps_of(node).size(), 1, "signals of %s" % rig):
				check_near(jumps_of(node)[0].origin.x, JUMP, 0.001, "by of %s" % rig)


func _jump(dim: Dim, rig: Dictionary, announce: Callable) -> void:
	rig.has_jumped = true
	rig.place.origin.x = JUMP
	if rig.before:
		announce.call(rig.smooth, rig.place)
	match rig.move:
		"deferred":
			rig.body.set_deferred("transform", rig.place)
		"server":
			set_server_transform(dim, rig.body, rig.place)
		_:
			rig.body.transform = rig.place
	if not rig.before:
		announce.call(rig.smooth, rig.place)


func test_a_handler_may_answer_with_the_engines_reset(dim: Dim) -> void:
	get_tree().physics_interpolation = true
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	smooth.teleported.connect(func(_by): body.reset_physics_interpolation())
	var move := func():
		body.position.x = tick + (100 if tick >= 20 else 0)
		if tick == 20:
			smooth.snap_to_target()
	await play(50, move, _nothing)
	check_eq(jumps.size(), 1)
	check_near(picture(smooth).origin.x, 100 + shown_tick())
