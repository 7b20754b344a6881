extends FollowCase
## A body walks one unit a second, and its picture keeps close to that speed.

var _body: Node
var _visual: Node


func test_after_a_pause(dim: Dim) -> void:
	_spawn(dim)
	for length: int in [3, 4, 5, 6]:
		await _speeds(8)
		get_tree().paused = true
		await play(length, _nothing, _nothing)
		get_tree().paused = false
		for speed: float in await _speeds(5):
			check_near(speed, 1.0, 0.335)


func test_after_a_change_of_the_tick_rate(dim: Dim) -> void:
	_spawn(dim)
	await _speeds(8)
	for rate: int in [30, 100, 60]:
		Engine.physics_ticks_per_second = rate
		for speed: float in await _speeds(20):
			check_near(speed, 1.0, 0.25)
		for speed: float in await _speeds(2):
			check_near(speed, 1.0, 0.002, "in step again")


func test_a_body_is_drawn_where_its_visuals_are(dim: Dim) -> void:
	_spawn(dim)
	var rig: Node = smooth_under(dim, _body, {damping_mode = 1, in_place = false})
	rig.add_child(dim.make("Camera"))
	_body.move_child(rig, 0)
	var move := func() -> void: _body.position.x += 1
	await play(8, move, func() -> void: check_near(drawn(_body), dim.shift(shown_tick())))


func test_a_jump_is_found_and_signalled_once(dim: Dim) -> void:
	_body = add(dim)
	var smooth: Node = smooth_under(dim, _body, {find_jumps = true})
	var move := func() -> void: _body.position.y = 100 if tick >= 5 else 0
	await play(12, move, func() -> void: check_near(picture(smooth), _body.transform))
	check_eq(jumps_of(smooth), [dim.shift(0, 100)])


func _spawn(dim: Dim) -> void:
	_body = add(dim)
	var smooth: Node = smooth_under(dim, _body)
	_visual = add(dim, "Node", _body if in_place else smooth)


func _speeds(count: int) -> Array:
	var places := [drawn(_visual).origin.x]
	var move := func() -> void: _body.position.x += get_physics_process_delta_time()
	var speeds := []
	var look := func() -> void:
		places.append(drawn(_visual).origin.x)
		speeds.append((places[-1] - places[-2]) / get_process_delta_time())
	get_tree().process_frame.connect(look)
	await play(count, move, _nothing)
	get_tree().process_frame.disconnect(look)
	return speeds
