extends FollowCase
## Extrapolation, curves, and a user's own fixed step.

const CURVED := {mode = Smooth3D.MODE_CURVED}


func test_extrapolation_has_no_lag(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body, {mode = Smooth3D.MODE_EXTRAPOLATE})
	var path := func(t): return dim.xform(dim.vec(t, -t), t * 0.9, dim.vec(1 + t * 0.1, 1, 1))
	var look := func():
		if tick > 1:
			check_near(picture(smooth), path.call(shown_tick() + 1))
	await play(30, func(): body.transform = path.call(tick), look)


func test_a_curve_follows_a_throw_from_its_first_tick(dim: Dim) -> void:
	var body = add(dim, "RigidBody")
	body.constant_force = dim.vec(0, -900)
	body.linear_velocity = dim.vec(30, 200)
	var nodes := [smooth_under(dim, body), smooth_under(dim, body, CURVED)]
	var heights := []
	var worst := [0.0, 0.0]
	var look := func():
		if tick > 1:
			var t := Engine.get_physics_interpolation_fraction()
			var exact: float = lerp(heights[-2], heights[-1], t) + 900.0 / 3600 * t * (1 - t) / 2
			for i in 2:
				worst[i] = maxf(worst[i], absf(picture(nodes[i]).origin.y - exact))
	await play(40, func(): heights.append(body.position.y), look)
	check(worst[0] > 0.02 and worst[1] < 0.001, "a line and a curve are off by %s" % [worst])


func test_a_curve_does_not_overshoot_a_bounce_or_a_stop(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body, CURVED)
	var move := func(): body.position = dim.vec(minf(tick, 20.5), absf(tick % 12 - 6))
	var look := func():
		var at = picture(smooth).origin
		check(at.x <= 20.501 and at.y >= -0.001 and at.y <= 6.001, "overshoots to %s" % at)
	await play(60, move, look)


func test_a_fast_wheel_turns_forwards(dim: Dim) -> void:
	for degrees in [200, 360, 560, -560]:
		var wheel = add(dim, "RigidBody")
		var rate := deg_to_rad(degrees)
		wheel.angular_velocity = dim.spin(rate * 60)
		var smooth = smooth_under(dim, wheel, CURVED)
		var start := tick
		var look := func():
			if tick > start + 2:
				var behind := rate * (Engine.get_physics_interpolation_fraction() - 1)
				var expected = dim.xform(dim.vec(0, 0), behind) * wheel.transform
				check_near(picture(smooth), expected, 0.001, "%d degrees" % degrees)
		await play(20, _nothing, look)


func test_an_accumulator_of_the_users_own(dim: Dim) -> void:
	var holder = add(dim)
	var nodes := [0, 1].map(func(_i): return smooth_under(dim, holder, {manual = true}))
	var clock := {time = 0.0, steps = 0}
	var path := func(t): return dim.xform(dim.vec(t + 5, 0), t * 0.2)
	var simulate := func():
		clock.time += get_process_delta_time() * 37
		while clock.steps < floori(clock.time):
			clock.steps += 1
			var far = dim.shift(0, 100 if clock.steps >= 10 else 0)
			if clock.steps == 10:
				nodes[1].warp(far)
			nodes[0].push_state(path.call(clock.steps))
			nodes[1].push_state(far * path.call(clock.steps))
		for node in nodes:
			node.fraction = clock.time - clock.steps
	var look := func():
		if clock.steps >= 2:
			var expected = path.call(clock.time - 1)
			check_near(picture(nodes[0]), expected)
			var far = dim.shift(0, 100 if clock.steps >= 10 else 0)
			check_near(picture(nodes[1]), far * expected)
	await play(60, _nothing, look, simulate)
	check_near(nodes[0].get_velocity(), dim.vec(37, 0), 0.01)


func test_a_manual_cut(dim: Dim) -> void:
	var smooth = smooth_under(dim, self, {manual = true, fraction = 0.5})
	for x in [0, 1, 2]:
		smooth.push_state(dim.shift(x))
	smooth.teleport_to(dim.shift(100))
	check_near(picture(smooth).origin.x, 100.0)
	smooth.push_state(dim.shift(101))
	await play(3, _nothing, func(): check_near(picture(smooth).origin.x, 100.5))
