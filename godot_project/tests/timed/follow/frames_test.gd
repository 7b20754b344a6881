extends FollowCase
## Blending in a moving frame, and Smooth nodes beneath one another.

const QUARTER := PI / 2


func test_a_rider_stays_on_its_circle(dim: Dim) -> void:
	var platforms := [add(dim), add(dim)]
	var deck = smooth_under(dim, platforms[1])
	var rider = add(dim)
	rider.position.x = 10
	var riders := (platforms + [deck]).map(
		func(frame): return smooth_under(dim, rider, {relative_to = frame})
	)
	var move := func():
		for platform in platforms:
			platform.transform = _turned(dim, tick)
		rider.transform = _turned(dim, tick) * dim.shift(10)
	var look := func():
		for smooth in riders:
			check_near(picture(smooth), _turned(dim, shown_tick()) * dim.shift(10))
	await play(30, move, look)


func test_a_rider_on_a_rider(dim: Dim) -> void:
	var ship = add(dim)
	var lift = add(dim, "Node", ship)
	var rider = add(dim, "Node", lift)
	lift.position.x = 10
	rider.position.x = 3
	var smooth = smooth_under(dim, rider, {relative_to = lift})
	smooth_under(dim, lift, {relative_to = ship})
	var path := func(t): return _turned(dim, t) * dim.xform(dim.vec(10, 0), t) * dim.shift(3)
	var move := func():
		ship.transform = _turned(dim, tick)
		lift.transform = dim.xform(dim.vec(10, 0), tick)
	await play(30, move, func(): check_near(picture(smooth), path.call(shown_tick())))


func test_landing_and_leaving_make_no_pop(dim: Dim) -> void:
	for in_tick in [true, false]:
		var platform = add(dim)
		var rider = add(dim)
		rider.position.x = tick
		var smooth = smooth_under(dim, rider)
		var start := tick
		var switch := func(): smooth.relative_to = platform if (tick - start) / 10 % 2 else null
		var move := func():
			platform.transform = dim.xform(dim.vec(tick * 3, 7), 1.0)
			rider.position.x = tick
			if in_tick:
				switch.call()
		var look := func(): check_near(picture(smooth).origin.x, shown_tick())
		await play(45, move, look, _nothing if in_tick else switch)


func test_a_platform_that_jumps_takes_its_rider_along(dim: Dim) -> void:
	for call in ["warp", "snap_to_target", "teleport_distance"]:
		var platform = add(dim)
		var deck = smooth_under(dim, platform, {teleport_distance = 50.0 * int(call[0] == "t")})
		var rider = add(dim)
		platform.transform = _turned(dim, tick)
		rider.transform = platform.transform * dim.shift(10)
		var smooth = smooth_under(dim, rider, {relative_to = platform})
		var start := tick
		var move := func():
			var x := 100 if tick >= start + 10 else 0
			platform.transform = dim.shift(x) * _turned(dim, tick)
			rider.transform = platform.transform * dim.shift(10)
			if tick == start + 10 and deck.has_method(call):
				deck.callv(call, [dim.shift(100)] if call == "warp" else [])
		var look := func(): check_near(picture(smooth), picture(deck) * dim.shift(10), 0.001, call)
		await play(30, move, look)


func test_rest_is_exact_in_a_distant_frame(dim: Dim) -> void:
	var frame = add(dim)
	frame.transform = dim.xform(dim.vec(1e9, 0), 1.0)
	var body = add(dim)
	body.position.x = 3
	var smooth = smooth_under(dim, body, {relative_to = frame})
	await play(10, _nothing, func(): check_near(picture(smooth).origin, body.position))


func test_a_node_beneath_another_is_smoothed_once(dim: Dim) -> void:
	var body = add(dim)
	var outer = smooth_under(dim, body)
	var turret = add(dim, "Node", outer)
	var inner := [smooth_under(dim, turret), smooth_under(dim, self, {target = turret})]
	inner.append(smooth_under(dim, inner[0]))
	var aim := func(t): return dim.xform(dim.vec(2, t * 0.1), t * -0.3)
	turret.transform = aim.call(0)
	var move := func():
		body.transform = dim.shift(tick) * _turned(dim, tick)
		turret.transform = aim.call(tick)
	var look := func():
		var time := shown_tick()
		for smooth in inner:
			var expected = dim.shift(time) * _turned(dim, time) * aim.call(time)
			check_near(picture(smooth), expected)
	await play(30, move, look, look)


func _turned(dim: Dim, time: float) -> Variant:
	return dim.xform(dim.vec(0, 0), time * QUARTER)
