extends FollowCase
## Jumps that are short, announced late, undone, or made together with a change of speed.


func test_announced_from_the_frame_after_the_move(dim: Dim) -> void:
	Engine.physics_ticks_per_second = 5
	await ticks(3)
	for call in ["warp", "snap_to_target", "teleport_to"]:
		var body = add(dim)
		var smooth = smooth_under(dim, body)
		var start := tick
		var jumped := []
		var move := func(): body.position.x += 1
		var announce := func():
			if jumped == [false]:
				jumped[0] = true
				var arguments := {warp = [dim.shift(100)], teleport_to = [body.transform]}
				smooth.callv(call, arguments.get(call, []))
		# The move has to be in a frame's last tick, which only that frame knows.
		await play(3, move, _nothing)
		var jump_tick := tick + 1
		var jump := func():
			move.call()
			if jumped.is_empty():
				body.position.x += 100
				jumped.append(false)
		var look := func():
			if call == "warp":
				check_near(picture(smooth).origin.x, shown_tick() - start + 100)
			else:
				check_near(picture(smooth).origin.x, maxf(shown_tick(), jump_tick) - start + 100)
		await play(3, jump, look, announce)
		if check_eq(jumps_of(smooth).size(), 1, call):
			check_near(
				jumps_of(smooth)[0].origin.x, 100.0 if call == "warp" else 101.0, 0.001, call
			)


func test_a_manual_node_is_told_after_its_push(dim: Dim) -> void:
	for call in ["warp", "snap_to_target"]:
		var smooth = smooth_under(dim, add(dim), {manual = true, fraction = 0.5})
		for x in [3, 4, 5, 106]:
			smooth.push_state(dim.shift(x))
		smooth.callv(call, [dim.shift(100)] if call == "warp" else [])
		var expected := 105.5 if call == "warp" else 106.0
		await play(2, _nothing, func(): check_near(picture(smooth).origin.x, expected))


func test_a_short_warp_with_a_change_of_speed(dim: Dim) -> void:
	var bodies := [add(dim), add(dim), add(dim)]
	var nodes := bodies.map(func(body): return smooth_under(dim, body))
	var move := func():
		if tick == 10:
			bodies[1].position.x -= 1
			nodes[1].warp(dim.shift(-1))
			nodes[2].teleport_through(dim.identity, dim.shift(-1))
		for body in bodies:
			body.position.x += int(tick >= 10)
	var look := func():
		for smooth in nodes.slice(1):
			check_near(picture(smooth).origin.x, picture(nodes[0]).origin.x - int(tick >= 10))
	await play(25, move, look)
	check_eq(jumps.size(), 2)


func test_a_short_teleport_and_a_launch(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var move := func():
		if tick == 10:
			smooth.teleport_to(dim.shift(2))
			body.position.x = 2
		body.position.x += 3 * int(tick >= 10)
	var look := func():
		check_near(picture(smooth).origin.x, 2 + 3 * (shown_tick() - 9) if tick >= 10 else 0.0)
	await play(25, move, look)
	check_eq(jumps.size(), 1)


func test_a_snap_without_a_jump_invents_none(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var move := func():
		if tick == 10:
			smooth.snap_to_target()
		body.position.x = tick
	await play(25, move, func(): check_near(picture(smooth).origin.x, shown_tick()))
	check_eq(jumps, [])


func test_a_call_overrules_the_engines_reset(dim: Dim) -> void:
	get_tree().physics_interpolation = true
	var bodies := [add(dim), add(dim)]
	var nodes := bodies.map(func(body): return smooth_under(dim, body))
	var move := func():
		for body in bodies:
			body.position = dim.vec(tick, 100 * int(tick >= 10))
			if tick == 10:
				body.reset_physics_interpolation()
		if tick == 10:
			nodes[0].warp(dim.shift(0, 100))
			nodes[1].teleport_to(bodies[1].transform)
	var look := func():
		var expected = dim.vec(shown_tick(), 100 * int(tick >= 10))
		check_near(picture(nodes[0]).origin, expected)
	await play(25, move, look)
	check_eq(nodes.map(func(node): return jumps_of(node).size()), [1, 1])


func test_a_snap_just_after_setting_off_finds_the_real_jump(dim: Dim) -> void:
	for kind in ["Node", "AnimatableBody"]:
		for by in [dim.shift(0, 100), dim.xform(dim.vec(0, 0), 1.5)]:
			var body = add(dim, kind)
			var smooth = smooth_under(dim, body)
			var start := tick
			var move := func():
				if tick == start + 9:
					body.position.x = 0.1
				if tick == start + 9 + int(kind != "Node"):
					smooth.snap_to_target()
					body.transform = by * dim.shift(0.1)
			var look := func():
				var shown = picture(smooth)
				var way: float = shown.origin.y / 100 if by.origin.y else dim.angle_of(shown) / 1.5
				check_near(absf(way - 0.5), 0.5, 0.001, kind)
			await play(25, move, look)
			# A cut takes the whole tick that holds the jump: for a node, the first step too.
			if check_eq(jumps_of(smooth).size(), 1, kind):
				var whole = by * dim.shift(0.1) if kind == "Node" else by
				check_near(jumps_of(smooth)[0], whole, 0.001, kind)


func test_what_follows_a_short_snap_is_motion(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var move := func():
		body.position.x = maxi(tick - 10, 0)
		if tick == 10:
			body.position.y = 2
			smooth.snap_to_target()
	await play(25, move, func(): check_near(picture(smooth).origin.x, maxf(shown_tick() - 10, 0)))
	check_eq(jumps.size(), 1)


func test_a_jump_in_the_tick_after_a_snap_has_its_own_signal(dim: Dim) -> void:
	for warps in [true, false]:
		var body = add(dim)
		var smooth = smooth_under(dim, body, {teleport_distance = 10.0})
		var start := tick
		var move := func():
			body.position += dim.vec(1, 100 * int(tick - start in [10, 11]))
			if tick == start + 10:
				smooth.snap_to_target()
			if tick == start + 11 and warps:
				smooth.warp(dim.shift(0, 100))
		await play(25, move, func(): check_near(picture(smooth).origin.y, body.position.y))
		check_eq(jumps_of(smooth).map(func(by): return roundi(by.origin.y)), [100, 100])


func test_a_pooled_body_that_was_parked_or_disabled(dim: Dim) -> void:
	for parks in [true, false]:
		var body = add(dim)
		var smooth = smooth_under(dim, body)
		var start := tick
		var reuse := start + (5 if parks else 9)
		var move := func():
			if tick == start + 4:
				body.hide()
				body.position.x -= 1000 * int(parks)
				body.process_mode = PROCESS_MODE_PAUSABLE if parks else PROCESS_MODE_DISABLED
			if tick == reuse:
				body.position.x = 0
				body.process_mode = PROCESS_MODE_PAUSABLE
				body.show()
			body.position.x += int(body.visible)
		var look := func():
			if tick >= reuse:
				check_near(picture(smooth).origin.x, 1 + maxf(shown_tick() - reuse, 0))
		await play(25, move, look)


func test_an_origin_shift_that_moves_a_resting_node_too(dim: Dim) -> void:
	var world = add(dim)
	var camera = smooth_under(dim, world, {target = add(dim, "Node", world)})
	await play(5, _nothing, _nothing)
	camera.warp_all(world, dim.shift(100))
	for child in world.get_children():
		child.global_position += dim.vec(100, 0)
	await play(5, _nothing, func(): check_near(picture(camera).origin.x, 100.0))


func test_a_body_that_sets_off_while_blinking_is_smoothed(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var move := func():
		body.position.x = maxi(tick - 10, 0)
		body.visible = not body.visible
	var look := func():
		if tick > 13:
			check_near(picture(smooth).origin.x, shown_tick() - 10)
	await play(30, move, look)


func test_a_camera_stays_put_if_the_body_comes_back_through(dim: Dim) -> void:
	var body = add(dim)
	var slow := {damping_mode = 2, position_smooth_time = dim.vec(1, 1, 1)}
	var camera = smooth_under(dim, body, slow)
	var portals := [dim.portal(dim.vec(9.6, 0)), dim.portal(dim.vec(109.6, 0))]
	var move := func():
		body.position.x += 1 if tick <= 10 else -1
		if tick in [10, 11]:
			camera.teleport_through(portals[tick - 10], portals[11 - tick])
	await play(40, move, func(): check(picture(camera).origin.x < 9.6, "it stays on this side"))


func test_a_damped_rider_keeps_its_speed_on_landing_and_leaving(dim: Dim) -> void:
	var platform = add(dim)
	var body = add(dim)
	var slow := {damping_mode = 2, position_smooth_time = dim.vec(1, 1, 1) * 1e4}
	var camera = smooth_under(dim, body, slow.merged({relative_to = platform}))
	var move := func():
		platform.position.x = tick
		body.position.x = tick
		camera.relative_to = null if tick in range(30, 33) else platform
	var look := func():
		if tick > 20:
			check_near(camera.get_velocity().x, 60.0, 0.01)
	await play(60, move, look)


func test_a_platform_jumps_with_a_damped_rider_and_one_with_a_limit(dim: Dim) -> void:
	for announced in [true, false]:
		var platform = add(dim)
		var deck = smooth_under(dim, platform)
		var body = add(dim)
		var own := {damping_mode = 2} if announced else {teleport_distance = 5.0}
		var smooth = smooth_under(dim, body, own.merged({relative_to = platform}))
		var start := tick
		var move := func():
			platform.position.x += 101 if tick == start + 20 else 1
			body.position = platform.position
			if tick == start + 20 and announced:
				deck.warp(dim.shift(100))
		var look := func():
			var time := shown_tick() - start
			# The unannounced jump is a cut, which drops that tick's step.
			if not announced and tick == start + 20:
				time = 20
			check_near(picture(smooth).origin.x, time + 100 * int(tick >= start + 20))
		await play(40, move, look)


func test_a_launch_on_resuming_is_left_to_the_teleport_distance(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body, {teleport_distance = 5.0})
	await play(5, _nothing, _nothing)
	get_tree().paused = true
	await play(5, _nothing, _nothing)
	get_tree().paused = false
	var start := tick
	var look := func(): check_near(picture(smooth).origin.x, shown_tick() - start)
	await play(10, func(): body.position.x += 1, look)


func test_a_portal_in_a_pause_takes_the_held_picture_along(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	await play(5, func(): body.position.x += 1, _nothing)
	get_tree().paused = true
	var held: float = picture(smooth).origin.x
	smooth.teleport_through(body.global_transform, dim.shift(body.position.x + 100))
	await play(5, _nothing, func(): check_near(picture(smooth).origin.x, held + 100))
	check_eq(jumps.size(), 1)


func test_a_cut_right_after_a_portal_leaves_both_their_signals(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var move := func():
		body.position.x += 1
		if tick == 10:
			smooth.teleport_through(dim.portal(dim.vec(9.6, 0)), dim.portal(dim.vec(109.6, 0)))
			body.position.x = 500
			smooth.teleport_to(dim.shift(500))
	await play(20, move, _nothing)
	var moved: float = jumps.reduce(func(sum, jump): return sum + jump.by.origin.x, 0.0)
	check_eq(jumps.size(), 2)
	# From the last tick's place.
	check_near(moved, 500.0 - 9.0)
