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
			check_near(picture(camera), expected, 0.0005)
			check_near(camera.get_velocity(), dim.vec(10, 10, 10), 0.02)
	await play(30, move, look)


func test_a_camera_beneath_a_smooth_node_trails_too(dim: Dim) -> void:
	var body = add(dim)
	var camera = smooth_under(dim, smooth_under(dim, body), {damping_mode = 2})
	await play(90, func(): body.position.x = tick, _nothing)
	check_near(picture(camera).origin.x, shown_tick() - 6, 0.005)


func test_a_camera_is_not_left_behind_by_its_reference(dim: Dim) -> void:
	var ship = add(dim)
	var seat = add(dim, "Node", ship)
	seat.position.x = 3
	var camera = smooth_under(dim, seat, {damping_mode = 2, relative_to = ship})
	var path := func(t): return dim.xform(dim.vec(t, 0), t * 0.1)
	var look := func(): check_near(picture(camera), path.call(shown_tick()) * seat.transform)
	await play(40, func(): ship.transform = path.call(tick), look)


func test_stairs(dim: Dim) -> void:
	var body = add(dim)
	var properties := {position_smooth_time = dim.vec(0, 0.5, 0), max_distance = 0.3}
	var camera = smooth_under(dim, body, properties.merged({damping_mode = 2}))
	var plain = smooth_under(dim, body)
	var gaps := []
	var look := func():
		var gap = picture(plain).origin - picture(camera).origin
		check(absf(gap.x) < 0.001 and gap.y > -0.001 and gap.y < 0.301, "gap %s" % gap)
		gaps.append(gap.y)
	await play(120, func(): body.position = dim.vec(tick * 0.1, (mini(tick, 70) / 10) * 0.25), look)
	check(gaps.max() > 0.2, "it lags on each step")


func test_it_comes_to_an_exact_rest_and_is_then_not_written(dim: Dim) -> void:
	var body = add(dim)
	var cameras := MODES.map(func(mode): return smooth_under(dim, body, {damping_mode = mode}))
	await play(150, func(): body.position.x = mini(tick, 10), _nothing)
	for camera in cameras:
		check_eq(picture(camera).origin, body.position)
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
	await play(20, _nothing, func(): check_near(picture(camera).origin.x, 100.0))


func test_a_snap_without_a_move_closes_the_gap_at_once(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var cameras := [body, smooth].map(func(it): return smooth_under(dim, it, {damping_mode = 2}))
	await play(30, func(): body.position.x = tick, _nothing)
	smooth.snap_to_target()
	for camera in cameras:
		check_near(picture(camera).origin, body.position)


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
			check(tick < 20 or body.position.x - picture(camera).origin.x > 5, "it still trails")
	await play(45, move, look)


func test_it_glides_to_a_new_target(dim: Dim) -> void:
	var bodies := [add(dim), add(dim)]
	bodies[1].position.x = 10
	var properties := {target = bodies[0], damping_mode = 2, max_speed = 12.0}
	var camera = smooth_under(dim, self, properties)
	await play(10, _nothing, _nothing)
	var seen := [0.0]
	var look := func():
		var step: float = picture(camera).origin.x - seen[-1]
		check(step >= 0 and step <= 12.001 * get_process_delta_time(), "steps by %s" % step)
		seen.append(picture(camera).origin.x)
	await play(120, func(): camera.target = bodies[1], look)
	check_near(seen[-1], 10.0)


func test_mouse_look_is_not_damped(dim: Dim) -> void:
	var body = add(dim)
	var camera = smooth_under(dim, body, {damping_mode = 2, interpolated_channels = 1})
	var turn := func(): body.transform = body.transform * dim.xform(dim.vec(0, 0), 0.1)
	var look := func(): check_near(dim.angle_of(picture(camera)), dim.angle_of(body.transform))
	await play(90, func(): body.position.x = tick, look, turn)
	check_near(picture(camera).origin.x, shown_tick() - 6, 0.005, "damped once a frame")


func test_hit_stop_does_not_shift_it_against_its_target(dim: Dim) -> void:
	var bodies := [add(dim), add(dim, "RigidBody")]
	bodies[1].linear_velocity = dim.vec(60, 0)
	var pairs := bodies.map(
		func(it): return [smooth_under(dim, it), smooth_under(dim, it, {damping_mode = 2})]
	)
	var move := func(): bodies[0].position.x += 60 * get_physics_process_delta_time()
	await play(90, move, _nothing)
	var look := func():
		for pair: Array in pairs:
			check_near(picture(pair[0]).origin.x - picture(pair[1]).origin.x, 6.0, 0.002)
	for scale in [0.05, 1.0, 0.0, 2.0]:
		Engine.time_scale = scale
		await play(10, move, look)


func test_a_camera_2d_eases_into_its_limit() -> void:
	await _check_easing(func(smooth, camera): smooth.add_child(camera))


func test_a_camera_2d_that_joins_a_moving_node_eases_too() -> void:
	var join := func(smooth, camera):
		add_child(camera)
		await ticks(20)
		var arm := Node2D.new()
		smooth.add_child(arm)
		camera.reparent(arm, false)
	await _check_easing(join)


func _check_easing(mount: Callable) -> void:
	var dim := Dim.new(false)
	var body = add(dim)
	var smooth = smooth_under(dim, body, {damping_mode = 1})
	var camera := Camera2D.new()
	camera.process_callback = Camera2D.CAMERA2D_PROCESS_PHYSICS
	camera.limit_smoothed = true
	camera.limit_right = 120 + roundi(get_viewport().get_visible_rect().size.x / 2)
	mount.call(smooth, camera)
	await play(110, func(): body.position.x = tick, _nothing)
	var gaps := []
	var look := func():
		gaps.append([shown_tick(), 120 - picture(smooth).origin.x])
		# From the first frame at the limit on, what is left closes as exp(-t / smooth time).
		var first: Array = gaps.filter(func(gap): return gap[0] >= 120)
		if first:
			check_near(gaps[-1][1], first[0][1] * exp((first[0][0] - shown_tick()) / 6))
	await play(40, func(): body.position.x = tick, look)
	check(gaps.any(func(gap): return gap[0] >= 120 and gap[1] > 1), "it does not stop dead")
