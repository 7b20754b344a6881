extends PixelCase
## In low-processor mode the engine draws a frame only if something has changed.

var _body: Node


func test_every_frame_of_a_move_is_drawn_and_none_after_it(dim: Dim) -> void:
	for settings: Dictionary in [{}, {damping_mode = Smooth3D.DAMPING_SPRING}]:
		await _set_off(dim, settings)
		var before := Engine.get_frames_drawn() - Engine.get_process_frames()
		await play(5, _walk, _nothing)
		check_eq(Engine.get_frames_drawn() - Engine.get_process_frames(), before, "frames left out")
		await play(90 if settings else 4, _nothing, _nothing)
		check_near(centre(view.get_texture().get_image(), Color.RED).x, _body.position.x, 0.6)
		if not settings:
			await _check_nothing_is_drawn()
		_body.free()


func test_a_pause_on_the_way_draws_nothing(dim: Dim) -> void:
	await _set_off(dim, {})
	get_tree().paused = true
	await play(3, _nothing, _nothing)
	await _check_nothing_is_drawn()


func test_a_lens_comes_to_its_end() -> void:
	var dim := Dim.new(true)
	var lens: Camera3D = camera(dim, add(dim, "Node", view))
	smooth_under(dim, lens.get_parent(), {in_place = true})
	square(dim, view, Color.RED).position.x = 20
	OS.low_processor_usage_mode = true
	await play(3, func() -> void: lens.size = SIZE - 32 * (tick - 1), _nothing)
	await play(4, _nothing, _nothing)
	check_near(centre(view.get_texture().get_image(), Color.RED).x, 64 + 40, 0.6)
	await _check_nothing_is_drawn()


func _set_off(dim: Dim, settings: Dictionary) -> void:
	_body = add(dim, "Node", view)
	_body.process_mode = PROCESS_MODE_PAUSABLE
	_body.position = dim.vec(20, 64)
	smooth_under(dim, _body, settings.merged({in_place = true}))
	square(dim, _body, Color.RED)
	OS.low_processor_usage_mode = true
	await play(3, _walk, _nothing)


func _walk() -> void:
	_body.position.x += 8


func _check_nothing_is_drawn() -> void:
	var before := Engine.get_frames_drawn()
	await play(4, _nothing, _nothing)
	check_eq(Engine.get_frames_drawn(), before, "frames drawn")
