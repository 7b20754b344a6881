extends FollowCase
## Live channels, unfollowed channels and the offset.

const NO_ORIENTATION := Smooth3D.CHANNEL_TRANSLATION | Smooth3D.CHANNEL_SCALE

var _on_input := _nothing


func _input(_event: InputEvent) -> void:
	_on_input.call()


func test_a_yaw_set_in_process_shows_on_that_frame(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body, {interpolated_channels = NO_ORIENTATION})
	var turn := func(): body.transform = body.transform * dim.xform(dim.vec(0, 0), 0.05)
	await play(30, func(): body.position.x = tick, _looks_with.bind(dim, body, smooth), turn)


func test_a_yaw_set_in_input_shows_to_every_process(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body, {interpolated_channels = NO_ORIENTATION})
	_on_input = func(): body.transform = body.transform * dim.xform(dim.vec(0, 0), 0.05)
	var send := func(): get_viewport().push_input(InputEventMouseMotion.new())
	await play(30, func(): body.position.x = tick, send, _looks_with.bind(dim, body, smooth))
	check(absf(dim.angle_of(body.transform)) > 0.1, "the input arrived")


func test_a_parent_moved_between_ticks_does_not_show_without_live_moves(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body, {live_moves = false})
	var look := func(): check_near(picture(smooth), dim.shift(shown_tick()))
	var disturb := func(): body.transform = dim.xform(dim.vec(-5, 9), 1.0)
	await play(30, func(): body.transform = dim.shift(tick), look, disturb)


func test_every_combination_of_channels(dim: Dim) -> void:
	var body = add(dim)
	var nodes := []
	for flags in 64:
		var channels := {interpolated_channels = flags % 8, followed_channels = flags / 8}
		nodes.append(smooth_under(dim, body, channels.merged({offset = dim.vec(0, 2, 3)})))
	var move := func():
		body.transform = dim.xform(dim.vec(tick, 0), tick * 0.3, dim.vec(1 + tick * 0.1, 1, 1))
	var look := func():
		for smooth in nodes:
			var times := [1, 2, 4].map(_time_of.bind(smooth))
			var scale = dim.vec(1 + times[2] * 0.1, 1, 1)
			check_near(picture(smooth), dim.xform(dim.vec(times[0], 2, 3), times[1] * 0.3, scale))
	await play(20, move, look)


func test_an_unfollowed_scale_ignores_a_flip(dim: Dim) -> void:
	var body = add(dim)
	var camera = smooth_under(dim, body, {followed_channels = 3})
	var move := func():
		body.transform = dim.xform(dim.vec(0, 0), 0.0, dim.vec(1 - 2 * (tick % 2), 1, 1))
	await play(20, move, func(): check_near(picture(camera), dim.identity))


func test_pixel_snap_rounds_in_global_space() -> void:
	var dim := Dim.new(false)
	var body = add(dim)
	body.position.x = -9
	var smooth = smooth_under(dim, body, {pixel_snap = true, offset = Vector2(0, 0.75)})
	var look := func():
		var at: Vector2 = picture(smooth).origin
		check_near(at, at.round())
		check_near(at.x, shown_tick() * 0.6 - 9, 0.501)
		check_near(at.y, 1.0)
	await play(40, func(): body.transform = dim.xform(Vector2(tick * 0.6 - 9, 0), tick), look)


func _time_of(channel: int, smooth: Node) -> float:
	if not smooth.followed_channels & channel:
		return 0.0
	return shown_tick() if smooth.interpolated_channels & channel else float(tick)


func _looks_with(dim: Dim, body: Variant, smooth: Variant) -> void:
	var expected = dim.xform(dim.vec(shown_tick(), 0), dim.angle_of(body.transform))
	check_near(picture(smooth), expected)
