extends FollowCase
## Starts, corrections and changes of parent: the picture keeps an even path through each.


func test_a_shot_leaves_the_muzzle_that_is_seen(dim: Dim) -> void:
	var gun = add(dim)
	var muzzle = add(dim, "Node", smooth_under(dim, gun))
	muzzle.position.y = 2
	var shots := []
	var move := func():
		gun.position.x = tick
		for shot in shots:
			shot.get_parent().position.x += 1
		if tick in [8, 16]:
			var bullet = add(dim)
			shots.append(smooth_under(dim, bullet))
			# Before the bullet is placed, and after.
			if tick == 8:
				shots[-1].start_from(muzzle)
			bullet.global_transform = muzzle.global_transform
			if tick == 16:
				shots[-1].start_from(gun)
	var look := func():
		for shot in shots:
			check_near(picture(shot), dim.shift(shown_tick(), 2))
	await play(24, move, look)
	check_eq([shots.size(), jumps], [2, []])


func test_a_correction_fades_and_a_cut_drops_it(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var shown := [0.0]
	var kept := [0.0]
	var move := func():
		body.position.x = tick
		if tick in [10, 13, 40]:
			body.position.y += 0.5
			smooth.correct(dim.shift(0, 0.5))
			kept[0] += 0.5
	var look := func():
		kept[0] *= exp((shown[0] - shown_tick()) / 60 / 0.1)
		shown[0] = shown_tick()
		check_near(picture(smooth), dim.shift(shown_tick(), body.position.y - kept[0]))
	await play(40, move, look)
	check_eq(jumps, [])
	smooth.snap_to_target()
	await play(3, _nothing, func(): check_near(picture(smooth).origin.y, 1.5))


func test_a_corrected_turn(dim: Dim) -> void:
	var body = add(dim)
	body.position.x = 5
	var smooth = smooth_under(dim, body)
	await play(5, _nothing, _nothing)
	var start := shown_tick()
	var by = dim.shift(5) * dim.xform(dim.vec(0, 0), 1.0) * dim.shift(-5)
	smooth.correct(by, 0.2)
	body.transform = by * body.transform
	var look := func():
		var angle := 1 - exp((start - shown_tick()) / 60 / 0.2)
		check_near(picture(smooth), dim.xform(dim.vec(5, 0), angle))
	await play(20, _nothing, look)


func test_an_item_is_picked_up_and_dropped_with_no_call(dim: Dim) -> void:
	var ship = add(dim)
	var hand = add(dim, "Node", smooth_under(dim, ship))
	hand.transform = dim.xform(dim.vec(2, 3), 0.7)
	var item = add(dim)
	var smooth = smooth_under(dim, item)
	var move := func():
		ship.position = dim.vec(tick * 3, -tick)
		if tick % 8 == 0:
			item.reparent([hand, self, ship, self][(tick / 8 - 1) % 4])
		item.global_position = dim.vec(tick, 0)
	await play(40, move, func(): check_near(picture(smooth), dim.shift(shown_tick())))
	check_eq(jumps, [])


func test_a_start_from_rest_is_no_cut(dim: Dim) -> void:
	for event in ["reparent", "resume", "show", "snap"]:
		var body = add(dim)
		var smooth = smooth_under(dim, body)
		var start := tick + 11
		var move := func():
			get_tree().paused = event == "resume" and tick in range(start - 5, start)
			body.visible = event != "show" or tick not in range(start - 5, start - 1)
			if event == "reparent" and tick == start:
				body.reparent(add(dim))
			if event == "snap" and tick == start - 1:
				smooth.snap_to_target()
			body.position.x += int(tick >= start)
		var look := func():
			check_near(picture(smooth).origin.x, maxf(shown_tick() - start + 1, 0), 0.001, event)
		await play(20, move, look)
	check_eq(jumps, [])
