extends FollowCase
## What moves beneath a Smooth node, or beneath a target that is drawn in place.

var _body: Variant
var _smooth: Variant
var _part: Variant


func test_its_own_moves_are_blended_and_scripts_read_what_they_wrote(dim: Dim) -> void:
	_build(dim)
	var tip = add(dim, "Node", _part)
	tip.position.x = 2
	var aim := func(t): return dim.xform(dim.vec(0, t * 0.1), t * -0.4)
	var move := func():
		_body.transform = _path(dim, tick)
		_part.transform = aim.call(tick)
	var look := func():
		check_near(drawn(tip), _path(dim, _time()) * aim.call(_time()) * tip.transform)
		check_eq(_part.transform, aim.call(tick))
		if in_place:
			check_eq([_body.transform, _smooth.transform], [_path(dim, tick), dim.identity])
	await play(30, move, look, look)


func test_a_top_level_part_also_if_it_becomes_one_on_the_way(dim: Dim) -> void:
	_build(dim)
	var move := func():
		_body.position = dim.vec(tick * 3, 5)
		_part.top_level = tick < 10 or tick >= 20
		_part.global_position = dim.vec(tick, 0)
	await play(30, move, func(): check_near(drawn(_part).origin, dim.vec(_time(), 0)))


## As a chase camera does that becomes a cockpit camera, and back.
func test_a_snap_right_after_a_change_of_top_level(dim: Dim) -> void:
	var behind = dim.vec(-40, 1)
	var above = dim.vec(0, 1)
	for in_tick: bool in [true, false]:
		_build(dim)
		var start := tick
		var switched := [tick]
		var switch := func():
			if tick - switched[-1] >= 10:
				switched.append(tick)
				_part.top_level = not _part.top_level
				_part.position = _body.position + behind if _part.top_level else above
				_smooth.snap_node(_part)
		var move := func():
			_body.position.x = 100 + tick
			if _part.top_level:
				_part.position = _body.position + behind
			if in_tick:
				switch.call()
		var look := func():
			if switched.size() > 1 and tick > switched[-1]:
				var gap = drawn(_part).origin - picture(_smooth).origin
				check_near(gap, behind if _part.top_level else above, 0.001, str(tick - start))
		await play(50, move, look, _nothing if in_tick else switch)
		_body.free()


func test_a_move_made_in_a_frame_shows_in_that_frame(dim: Dim) -> void:
	_build(dim)
	var turn := func(): _part.transform = _part.transform * dim.xform(dim.vec(0, 0), 0.05)
	var look := func():
		check_near(drawn(_part), dim.xform(dim.vec(_time(), 0), dim.angle_of(_part.transform)))
	await play(30, func(): _part.position.x = tick, look, turn)


func test_live_moves_does_the_same_for_a_target(dim: Dim) -> void:
	_build(dim, {live_moves = true})
	var turn := func(): _body.transform = _body.transform * dim.xform(dim.vec(0, 0), 0.05)
	var look := func():
		var expected = dim.xform(dim.vec(minf(_time(), 15), 0), dim.angle_of(_body.transform))
		check_near(picture(_smooth), expected)
	await play(40, func(): _body.position.x = mini(tick, 15), look, turn)


func test_an_item_that_is_placed_at_a_hand_each_frame(dim: Dim) -> void:
	_build(dim)
	var item = add(dim)
	var smooth = smooth_under(dim, item, {live_moves = true})
	var hold := func(): item.global_transform = drawn(_part)
	var look := func(): check_near(picture(smooth), _path(dim, _time()))
	await play(30, func(): _body.transform = _path(dim, tick), look, hold)


func test_one_whose_mode_is_off_only_rides(dim: Dim) -> void:
	_build(dim)
	_part.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	var move := func():
		_body.position.x = tick
		_part.position.y = tick
	await play(20, move, func(): check_near(drawn(_part).origin, dim.vec(_time(), tick)))


func test_a_jump_of_the_body_and_the_teleport_distance_apply(dim: Dim) -> void:
	_build(dim, {teleport_distance = 10.0})
	var camera = add(dim, "Node", _part)
	camera.top_level = true
	var move := func():
		_part.position.y = 3 * int(tick >= 10) + 50 * int(tick >= 20)
		_body.position.x = 8 * int(tick >= 10)
		camera.global_position = _body.position
		if tick == 10:
			_smooth.snap_to_target()
	var look := func():
		check_near(drawn(_part), _part.global_transform)
		check_near(drawn(camera), camera.global_transform)
	await play(30, move, look)
	check_eq(jumps.size(), 1)


func test_snap_node_cuts_one_branch(dim: Dim) -> void:
	_build(dim)
	var tip = add(dim, "Node", _part)
	var move := func():
		_body.position.x = tick
		if tick == 10:
			_smooth.snap_node(_part)
		_part.position.y = 2 * int(tick >= 10)
		tip.position.y = int(tick >= 10)
	var look := func(): check_near(drawn(tip).origin, dim.vec(_time(), 3 * int(tick >= 10)))
	await play(20, move, look)
	check_eq(jumps, [])


func test_a_pause_holds_parts_too(dim: Dim) -> void:
	_build(dim)
	var seen := [0.0]
	var was_paused := [false]
	var move := func(): _part.position.x += int(_part.can_process())
	var look := func():
		var x: float = drawn(_part).origin.x
		check(x == seen[-1] if was_paused[0] else x >= seen[-1], "from %s to %s" % [seen[-1], x])
		seen.append(x)
		get_tree().paused = tick in range(10, 30)
		was_paused[0] = get_tree().paused
	await play(50, move, look)
	check_near(seen[-1], _part.position.x - 1 + Engine.get_physics_interpolation_fraction())


func test_one_node_smooths_a_whole_scene(dim: Dim) -> void:
	var level := Node.new()
	add_child(level)
	var movers := [add(dim, "Node", level), add(dim, "CharacterBody", add(dim, "Node", level))]
	smooth_under(dim, level, {in_place = true})
	var left_out = add(dim, "Node", level)
	smooth_under(dim, left_out, {in_place = true, enabled = false})
	var damped = add(dim, "Node", level)
	smooth_under(dim, damped, {in_place = true, damping_mode = 1})
	var move := func():
		if tick == 10:
			movers.append(add(dim, "Node", movers[1].get_parent()))
		for node in movers + [left_out, damped]:
			node.transform = dim.shift(tick)
	var look := func():
		for index in movers.size():
			check_near(drawn(movers[index]).origin.x, maxf(_time(), 10 * int(index == 2)))
		check_eq(drawn(left_out), left_out.global_transform)
	await play(90, move, look)
	check_near(drawn(damped).origin.x, _time() - 6, 0.005)


func test_a_pooled_part_is_shown_where_it_was_put(dim: Dim) -> void:
	_build(dim)
	var move := func():
		_part.visible = tick < 5 or tick >= 15
		if _part.visible:
			_part.position.x = tick + 100 * int(tick >= 15)
	var look := func():
		if tick >= 15:
			check_near(drawn(_part).origin.x, 100 + maxf(_time(), 15))
	await play(25, move, look)


func test_an_origin_shift_of_a_whole_scene(dim: Dim) -> void:
	for moves_root in [false, true]:
		var level = add(dim)
		var mover = add(dim, "Node", level)
		var smooth = smooth_under(dim, level, {in_place = true})
		var start := tick
		var move := func():
			mover.position.x += 1
			if tick == start + 10:
				(level if moves_root else mover).position.x -= 1000
				smooth.warp_all(level, dim.shift(-1000))
		var look := func():
			var shift := -1000 * int(tick >= start + 10)
			check_near(drawn(mover).origin.x, shown_tick() - start + shift)
		await play(20, move, look)


func test_the_placement_can_change_in_play(dim: Dim) -> void:
	_build(dim, {in_place = false})
	var move := func():
		_body.position.x = tick
		_smooth.in_place = tick / 10 % 2 == 1
	var look := func():
		check_near(drawn(_part).origin.x, _time())
		check_near(_part.global_position.x, float(tick) if _smooth.in_place else _time())
	await play(45, move, look)


func _build(dim: Dim, properties := {}) -> void:
	_body = add(dim)
	_smooth = smooth_under(dim, _body, properties)
	_part = add(dim, "Node", _body if _smooth.in_place else _smooth)


func _path(dim: Dim, time: float) -> Variant:
	return dim.xform(dim.vec(time, 0), time * 0.2)


func _time() -> float:
	return shown_tick()
