extends FollowCase
## Damped following, in the engine. The laws themselves are proved in Rust.

const MODES := [Smooth3D.DAMPING_EXPONENTIAL, Smooth3D.DAMPING_SPRING]


func test_it_trails_by_speed_times_smooth_time(dim: Dim) -> void:
	var body = add(dim)
	var times := {position_smooth_time = dim.vec(0.2, 0.05, 0), rotation_smooth_time = 0.15}
	var cameras := []
	for mode in MODES:
		var properties := times.merged({damping_mode = mode})
		cameras.append(smooth_under(dim, body, properties))
		cameras.append(smooth_under(dim, self, properties.merged({target = body})))
	var move := func(): body.transform = dim.xform(dim.vec(tick, tick, tick) / 6, tick / 30.0)
	await play(150, move, _nothing)
	var look := func():
		var now := shown_tick() / 60
		var expected = dim.xform(dim.vec(now - 0.2, now - 0.05, now) * 10, (now - 0.15) * 2)
		for camera in cameras:
			check_near(camera.global_transform, expected, 0.0005)
			check_near(camera.get_velocity(), dim.vec(10, 10, 10), 0.02)
	await play(30, move, look)


func test_a_camera_beneath_a_smooth_node_trails_too(dim: Dim) -> void:
	var body = add(dim)
	var camera = smooth_under(dim, smooth_under(dim, body), {damping_mode = 2})
	await play(90, func(): body.position.x = tick, _nothing)
	check_near(camera.global_position.x, shown_tick() - 6, 0.005)


func test_a_camera_is_not_left_behind_by_its_reference(dim: Dim) -> void:
	var ship = add(dim)
	var seat = add(dim, "Node", ship)
	seat.position.x = 3
	var camera = smooth_under(dim, seat, {damping_mode = 2, relative_to = ship})
	var path := func(t): return dim.xform(dim.vec(t, 0), t * 0.1)
	var look := func():
		check_near(camera.global_transform, path.call(maxf(shown_tick(), 1)) * seat.transform)
	await play(40, func(): ship.transform = path.call(tick), look)


func test_stairs(dim: Dim) -> void:
	var body = add(dim)
	var properties := {position_smooth_time = dim.vec(0, 0.5, 0), max_distance = 0.3}
	var camera = smooth_under(dim, body, properties.merged({damping_mode = 2}))
	var plain = smooth_under(dim, body)
	var gaps := []
	var look := func():
		var gap = plain.global_position - camera.global_position
		check(absf(gap.x) < 0.001 and gap.y > -0.001 and gap.y < 0.301, "gap %s" % gap)
		gaps.append(gap.y)
	await play(120, func(): body.position = dim.vec(tick * 0.1, (mini(tick, 70) / 10) * 0.25), look)
	check(gaps.max() > 0.2, "it lags on each step")


func test_it_comes_to_an_exact_rest_and_is_then_not_written(dim: Dim) -> void:
	var body = add(dim)
	var cameras := MODES.map(func(mode): return smooth_under(dim, body, {damping_mode = mode}))
	await play(150, func(): body.position.x = mini(tick, 10), _nothing)
	for camera in cameras:
		check_eq(camera.global_position, body.position)
		check_eq(camera.get_velocity(), dim.vec(0, 0))
		camera.position.y = 5
	await play(10, _nothing, _nothing)
	check_eq(cameras.map(func(camera): return camera.position.y), [5.0, 5.0], "untouched")
	check_eq(Performance.get_custom_monitor("smooth/moving_nodes"), 0.0)


func test_a_cut_clears_its_velocity(dim: Dim) -> void:
	var body = add(dim)
	var camera = smooth_under(dim, body, {damping_mode = 2})
	await play(30, func(): body.position.x = tick, _nothing)
	body.position.x = 100
	camera.snap_to_target()
	await play(20, _nothing, func(): check_near(camera.global_position.x, 100.0))


func test_a_snap_without_a_move_closes_the_gap_at_once(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var cameras := [body, smooth].map(func(it): return smooth_under(dim, it, {damping_mode = 2}))
	await play(30, func(): body.position.x = tick, _nothing)
	smooth.snap_to_target()
	for camera in cameras:
		check_near(camera.global_position, body.position)


func test_a_blinking_body_that_sets_off_does_not_snap_its_camera(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var slow := {damping_mode = 2, position_smooth_time = dim.vec(1, 1, 1)}
	var cameras := [body, smooth].map(func(it): return smooth_under(dim, it, slow))
	var move := func():
		body.position.x += 0 if tick in range(20, 30) else 1
		body.visible = tick < 20 or tick % 2 == 0
	var look := func():
		for camera in cameras:
			check(tick < 20 or body.position.x - camera.global_position.x > 5, "it still trails")
	await play(45, move, look)


func test_it_glides_to_a_new_target(dim: Dim) -> void:
	var bodies := [add(dim), add(dim)]
	bodies[1].position.x = 10
	var properties := {target = bodies[0], damping_mode = 2, max_speed = 12.0}
	var camera = smooth_under(dim, self, properties)
	await play(10, _nothing, _nothing)
	var seen := [0.0]
	var look := func():
		var step: float = camera.global_position.x - seen[-1]
		check(step >= 0 and step <= 12.001 * get_process_delta_time(), "steps by %s" % step)
		seen.append(camera.global_position.x)
	await play(120, func(): camera.target = bodies[1], look)
	check_near(seen[-1], 10.0)


func test_mouse_look_is_not_damped(dim: Dim) -> void:
	var body = add(dim)
	var camera = smooth_under(dim, body, {damping_mode = 2, interpolated_channels = 1})
	var turn := func(): body.transform = body.transform * dim.xform(dim.vec(0, 0), 0.1)
	var look := func():
		check_near(dim.angle_of(camera.global_transform), dim.angle_of(body.transform))
	await play(90, func(): body.position.x = tick, look, turn)
	check_near(camera.global_position.x, shown_tick() - 6, 0.005, "damped once a frame")
