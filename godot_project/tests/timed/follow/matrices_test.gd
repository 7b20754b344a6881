extends FollowCase
## Every matrix gets a sensible picture.


func test_uneven_scale(dim: Dim) -> void:
	await _exact(dim, func(t): return dim.xform(dim.vec(t, 0), t * 0.7, dim.vec(3, 0.5, 2)))


func test_tiny_scale(dim: Dim) -> void:
	var path := func(t): return dim.xform(dim.vec(t, 0), t * 0.7, dim.vec(1, 1, 1) * 0.001)
	var smooth = await _exact(dim, path)
	var turn := angle_difference(dim.angle_of(picture(smooth)), shown_tick() * 0.7)
	check_near(turn, 0.0, 0.001, "it turns")


func test_zero_scale(dim: Dim) -> void:
	await _exact(dim, func(t): return dim.xform(dim.vec(t, 0), 0.0, dim.vec(0, 0, 0)))


func test_one_collapsed_axis(dim: Dim) -> void:
	await _exact(dim, func(t): return dim.xform(dim.vec(t, 0), t * 0.4, dim.vec(0, 2, 1)))


func test_shrinking_to_nothing_and_growing_again(dim: Dim) -> void:
	var size := func(t): return dim.vec(1, 1, 1) * maxf(absf(t - 20) - 5, 0.0) / 4
	await _exact(dim, func(t): return dim.xform(dim.vec(t, 0), 1.0, size.call(t)))


func test_scale_changing_during_a_turn(dim: Dim) -> void:
	await _exact(dim, func(t): return dim.xform(dim.vec(t, 0), t * 2.5, dim.vec(1 + t / 4, 2, 1)))


func test_a_mirrored_body_that_turns(dim: Dim) -> void:
	await _exact(dim, func(t): return dim.xform(dim.vec(t, 0), t * -2.0, dim.vec(-1, 2, 1)))


func test_shear_is_kept(dim: Dim) -> void:
	var shear = dim.xform(dim.vec(0, 0), 0.0, dim.vec(2, 1, 1)) * dim.xform(dim.vec(0, 0), 0.6)
	await _exact(dim, func(t): return dim.xform(dim.vec(t, 0), t * 0.5) * shear)


func test_a_flip_is_instant_while_position_stays_smooth(dim: Dim) -> void:
	var facings := [dim.vec(1, 1, 1), dim.vec(-1, 1, 1), dim.vec(1, -1, 1), dim.vec(-1, -1, 1)]
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var move := func(): body.transform = dim.xform(dim.vec(tick, 0), 0.3, facings[(tick / 3) % 4])
	move.call()
	var look := func():
		var expected = body.transform
		expected.origin.x = shown_tick()
		check_near(picture(smooth), expected)
	await play(40, move, look)


func test_recovery_from_nan(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var move := func(): body.transform = dim.shift(NAN if tick in range(10, 22) else float(tick))
	var look := func():
		check(picture(smooth).is_finite(), "finite")
		if tick >= 23:
			check_near(picture(smooth), dim.shift(shown_tick()))
	await play(40, move, look)


func _exact(dim: Dim, path: Callable) -> Variant:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var look := func():
		if tick > 1:
			check_near(picture(smooth), path.call(shown_tick()))
	await play(40, func(): body.transform = path.call(float(tick)), look)
	return smooth
