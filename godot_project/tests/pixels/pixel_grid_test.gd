extends ScrollCase
## pixel_snap on the screen's grid, and for the parts of an in-place node or of the whole game.

const SNAPS := {pixel_snap = true, pixel_grid = Smooth2D.PIXEL_GRID_SCREEN}

var _dim := Dim.new(false)
var _level: Node2D
var _camera: Camera2D


func test_a_damped_rig_scrolls_evenly_under_any_zoom_and_stretch() -> void:
	for zoom_and_stretch: Vector2 in [Vector2(4, 1), Vector2(1, 4), Vector2(2.5, 1.5)]:
		_build(zoom_and_stretch.x, zoom_and_stretch.y)
		bar(smooth_under(_dim, player, SNAPS), Color.RED, 0)
		var damping := {
			damping_mode = Smooth2D.DAMPING_EXPONENTIAL, position_smooth_time = Vector2.ONE * 0.1
		}
		smooth_under(_dim, player, SNAPS.merged(damping)).add_child(_camera)
		await _check(zoom_and_stretch.x * zoom_and_stretch.y, str(zoom_and_stretch))


func test_the_windows_stretch_counts() -> void:
	var window := get_window()
	window.content_scale_size = WINDOW / 4
	player = add(_dim, "CharacterBody")
	var smooth = smooth_under(_dim, player, SNAPS)
	var walk := func(): player.position.x += 0.29
	for mode: int in [Window.CONTENT_SCALE_MODE_CANVAS_ITEMS, Window.CONTENT_SCALE_MODE_VIEWPORT]:
		window.content_scale_mode = mode
		await frames(3)
		var rests := {}
		await play(30, walk, func(): rests[fposmod(picture(smooth).origin.x, 1)] = true)
		var is_small := mode == Window.CONTENT_SCALE_MODE_VIEWPORT
		check(rests.size() == (1 if is_small else 4) and rests.has(0.0), str(rests.keys()))
	window.content_scale_mode = Window.CONTENT_SCALE_MODE_DISABLED
	window.content_scale_size = Vector2i.ZERO


func test_the_whole_game_scrolls_evenly_with_any_camera() -> void:
	await set_whole_game(true, 2)
	for way: String in ["child", "smoothed", "copier", "eased in frames", "eased in ticks"]:
		_build(3, 1.25)
		bar(player, Color.RED, 0)
		(player if way in ["child", "smoothed"] else _level).add_child(_camera)
		_camera.position.x = 0.4
		_camera.position_smoothing_enabled = way == "smoothed"
		_camera.position_smoothing_speed = 10
		var follow := func(delta: float) -> void:
			var share := 1.0 if way == "copier" else 1 - exp(-10 * delta)
			_camera.position.x = lerpf(_camera.position.x, player.position.x + 0.4, share)
		if way == "eased in ticks":
			_camera.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).tween_method(
				func(_at): follow.call(get_physics_process_delta_time()), 0, 1, 100
			)
		var in_frames := func(): follow.call(get_process_delta_time())
		await _check(3.75, way, in_frames if way in ["copier", "eased in frames"] else _nothing)


func test_on_the_worlds_grid_parts_move_by_art_pixels_and_stay_on_them() -> void:
	_build(4, 1)
	smooth_under(_dim, _level, {in_place = true, pixel_snap = true})
	_level.add_child(_camera)
	_camera.position.x = 40
	bar(player, Color.RED, 0)
	var still = bar(_level, Color.BLUE, 10.25)
	var look := func(image): check_eq(int(edges_in(image, Color.RED).x) % 4, 0)
	await film([], _nothing, look)
	player.position.x = 50.4
	await play(70, _nothing, _nothing)
	await RenderingServer.frame_post_draw
	check_eq(edges_in(screen.get_texture().get_image(), Color.RED).x, 280, "at rest")
	check_eq(drawn(still), still.global_transform, "what has never moved")
	check_near(player.position.x, 50.4, 1e-5, "the game")


func test_a_limit_shows_nothing_beyond_it() -> void:
	await set_whole_game(true, 2)
	_build(4, 1)
	_camera.limit_right = 85
	player.add_child(_camera)
	await film([Color.GREEN])
	check_still(Color.GREEN)
	check_eq(edges_in(screen.get_texture().get_image(), Color.GREEN).x, 480 - 4 * 5)


func test_a_bad_grid_for_the_whole_game_gets_one_error() -> void:
	expect_error('"3" is no grid')
	await set_whole_game(true, 3)
	await set_whole_game(true, 1)
	player = add(_dim)
	await play(5, func(): player.position.x += 0.4, _nothing)
	check_eq(drawn(player).origin, drawn(player).origin.round())


func _build(zoom: float, stretch: float) -> void:
	if _level:
		_level.free()
	screen.size_2d_override = Vector2(WINDOW) / stretch
	screen.size_2d_override_stretch = true
	_level = add(_dim, "Node", screen)
	player = add(_dim, "CharacterBody", _level)
	bar(_level, Color.GREEN, 80)
	_camera = Camera2D.new()
	_camera.zoom = Vector2.ONE * zoom


func _check(scale: float, what: String, on_process := _nothing) -> void:
	await film([Color.RED, Color.GREEN], on_process)
	check_scrolls(Color.GREEN, SPEED * scale, what)
	check_still(Color.RED, what)
