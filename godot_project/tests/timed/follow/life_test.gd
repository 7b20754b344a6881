extends FollowCase
## A node's whole life needs no call from the user.

var _body: Variant
var _smooth: Variant


func test_spawned_in_a_tick_and_then_placed(dim: Dim) -> void:
	var move := func():
		if tick == 5:
			_spawn(dim)
		if tick >= 5:
			_body.set_deferred("position", dim.vec(100 + tick, 0))
	await play(30, move, func(): _check_from(5, 100))
	check_eq(jumps, [], "signals")


func test_spawned_in_a_frame_and_then_placed(dim: Dim) -> void:
	var spawn := func():
		if not _body:
			_spawn(dim)
			_body.position.x = 100
			check_near(picture(_smooth).origin.x, 100.0, 0.001, "in place at once")
	await play(20, _nothing, func(): check_near(picture(_smooth).origin.x, 100.0), spawn)


func test_hidden_moved_and_shown(dim: Dim) -> void:
	_spawn(dim)
	var move := func():
		_body.position.x = tick + (100 if tick >= 20 else 0)
		_body.visible = tick < 15 or tick >= 20
	await play(40, move, func(): _check_from(20, 100))
	check_eq(jumps, [], "signals")


func test_moved_and_shown_between_ticks(dim: Dim) -> void:
	_spawn(dim)
	_body.hide()
	await play(10, _nothing, _nothing)
	var reuse := func():
		_body.show()
		_body.position.x = 100
	await play(10, _nothing, func(): check_near(picture(_smooth).origin.x, 100.0), reuse)


func test_a_blinking_character_goes_on(dim: Dim) -> void:
	_spawn(dim)
	var move := func():
		_body.position.x = tick
		_body.visible = tick < 4 or tick % 2 == 0
	await play(40, move, func(): _check_from(0, 0))


func test_pooled_outside_the_tree(dim: Dim) -> void:
	_spawn(dim)
	var move := func():
		if tick == 10:
			remove_child(_body)
		if tick == 20:
			add_child(_body)
		_body.position.x = tick + (100 if tick >= 20 else 0)
	await play(40, move, func(): _check_from(20, 100))


func test_duplicated(dim: Dim) -> void:
	_spawn(dim)
	var move := func():
		if tick == 10:
			_body = _body.duplicate()
			_smooth = _body.get_child(0)
			check(not _smooth.top_level, "top_level is not copied")
			add_child(_body)
		_body.position.x = tick + (100 if tick >= 10 else 0)
	await play(30, move, func(): _check_from(10, 100))


func test_reparented(dim: Dim) -> void:
	_spawn(dim)
	var other = add(dim)
	other.transform = dim.xform(dim.vec(50, 7), 1.0)
	var move := func():
		if tick == 10:
			_body.reparent(other)
		_body.global_position = dim.vec(tick, 0)
		if tick == 15:
			_body.reparent(self)
	var between := func():
		if tick > 20:
			_body.reparent(self if _body.get_parent() == other else other)
	await play(40, move, func(): _check_from(0, 0), between)
	check_eq(jumps, [], "signals")


func test_switched_off_and_on(dim: Dim) -> void:
	_spawn(dim)
	var move := func():
		_body.position.x = tick
		_smooth.enabled = tick < 10 or tick >= 22
	var look := func():
		if _smooth.enabled:
			_check_from(0, 0)
		else:
			check_near(picture(_smooth), _body.global_transform)
	await play(40, move, look)
	check_eq(jumps, [], "signals")


func test_pause_holds_the_picture_and_never_steps_back(dim: Dim) -> void:
	for mode in 3:
		for in_tick in [false, true]:
			await _pause_and_resume(dim, mode, in_tick)


func test_added_while_paused(dim: Dim) -> void:
	get_tree().paused = true
	_spawn(dim)
	await play(10, _nothing, _nothing)
	_body.position.x = 100 + tick
	await play(10, _nothing, func(): check_near(picture(_smooth).origin, _body.position))
	get_tree().paused = false
	_body.position.x = 100 + tick
	var start := tick + 1
	await play(20, func(): _body.position.x += 1, func(): _check_from(start, 100))


func test_a_disabled_item_is_carried_along(dim: Dim) -> void:
	_spawn(dim)
	await play(5, _nothing, _nothing)
	_body.process_mode = PROCESS_MODE_DISABLED
	var start := tick + 2
	var look := func():
		if tick > start + 1:
			_check_from(0, 0)
	await play(30, func(): _body.position.x = tick, look)


func test_time_scale_zero_stands_still(dim: Dim) -> void:
	_spawn(dim)
	var seen := [0.0]
	var move := func():
		_body.position.x += 60 * get_physics_process_delta_time()
		Engine.time_scale = 0.0 if tick in range(10, 30) else 1.0
	var look := func():
		check(picture(_smooth).origin.x >= seen[-1] and _smooth.get_velocity().is_finite())
		seen.append(picture(_smooth).origin.x)
	await play(50, move, look)


func _pause_and_resume(dim: Dim, mode: int, in_tick: bool) -> void:
	_spawn(dim)
	_smooth.mode = mode
	var start := tick
	var seen := [-INF]
	var switch := func(): get_tree().paused = tick - start in range(15, 35)
	var move := func():
		if _body.can_process():
			_body.position.x += 1
		if in_tick:
			switch.call()
	var held := [false]
	var look := func():
		var x: float = picture(_smooth).origin.x
		if get_tree().paused and (in_tick or held[0]):
			check_near(x, seen[-1], 0.001, "held")
		held[0] = get_tree().paused
		check(x >= seen[-1] - 0.001, "mode %d steps back from %s to %s" % [mode, seen[-1], x])
		seen.append(x)
	await play(55, move, look, _nothing if in_tick else switch)
	var lag := 0.0 if mode == Smooth3D.MODE_EXTRAPOLATE else 1.0
	check_near(seen[-1], _body.position.x - lag + Engine.get_physics_interpolation_fraction())


func _spawn(dim: Dim) -> void:
	_body = add(dim)
	_smooth = smooth_under(dim, _body)


## From tick [param first], which is not blended to, the body is at [param start] + tick.
func _check_from(first: int, start: float) -> void:
	if tick >= first:
		check_near(picture(_smooth).origin.x, start + maxf(shown_tick(), first))
