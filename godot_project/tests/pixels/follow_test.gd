extends FollowCase
## What is really drawn. [code]global_transform[/code] cannot show the renderer's own blending,
## rounding or draw order.

const SIZE := 128

var _view := SubViewport.new()


func _ready() -> void:
	_view.size = Vector2i(SIZE, SIZE)
	_view.own_world_3d = true
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(_view)


func test_the_picture_is_the_same_with_the_engines_interpolation(dim: Dim) -> void:
	for built_in in [false, true]:
		get_tree().physics_interpolation = built_in
		var platform = add(dim, "Node", _view)
		var body = add(dim, "Node", platform)
		var smooth = smooth_under(dim, body, {offset = dim.vec(0, 20)})
		_square(dim, smooth_under(dim, smooth), Color.RED)
		var start := tick
		var move := func():
			var time := tick - start
			platform.transform = dim.xform(dim.vec(time * 3, 0), time * 0.4)
			body.global_position = dim.vec(10 + (time % 12) * 8, 40)
			if time == 12:
				smooth.snap_to_target()
		await _watch(20, move, _check_drawn_at.bind(smooth, Color.RED))
		platform.free()


func test_a_camera_beneath_keeps_the_body_still_on_screen(dim: Dim) -> void:
	for built_in in [false, true]:
		get_tree().physics_interpolation = built_in
		var body = add(dim, "Node", _view)
		_square(dim, smooth_under(dim, body), Color.RED)
		var camera = _camera(dim, smooth_under(dim, _view, {target = body}))
		camera.make_current()
		var look := func(image): check_near(_centre(image, Color.RED), Vector2(64, 64), 0.6)
		await _watch(12, func(): body.position.x += 9, look)
		body.free()
		camera.get_parent().free()


func test_a_sibling_keeps_the_engines_interpolation() -> void:
	var dim := Dim.new(false)
	get_tree().physics_interpolation = true
	var body = add(dim, "Node", _view)
	_square(dim, body, Color.GREEN).position.y = 30
	var smooth = smooth_under(dim, body)
	var look := func(image):
		if tick > 2:
			check_near(_centre(image, Color.GREEN).x, smooth.global_position.x, 0.6)
	await _watch(12, func(): body.position.x = tick * 8, look)


func test_draw_order_colour_and_visibility_are_inherited() -> void:
	var dim := Dim.new(false)
	for built_in in [false, true]:
		get_tree().physics_interpolation = built_in
		for settings: Dictionary in [
			{},
			{position = Vector2(64, 61)},
			{position = Vector2(64, 61), z_index = 1},
			{z_index = -1},
			{modulate = Color(0.5, 1, 1)},
			{visible = false},
			{y_sort_enabled = true},
		]:
			var pictures := []
			for smoothed in [false, true]:
				var world = add(dim, "Node", _view)
				world.y_sort_enabled = true
				var body = add(dim, "Node", world)
				body.position = Vector2(64, 66)
				for property: String in settings:
					body.set(property, settings[property])
				var holder = smooth_under(dim, body) if smoothed else body
				_square(dim, holder, Color.RED).position = Vector2(-3, -4)
				_square(dim, holder, Color.WHITE).position = Vector2(3, 0)
				_square(dim, world, Color.BLUE).position = Vector2(64, 64)
				await _watch(2, _nothing, func(_image): pass)
				pictures.append(_view.get_texture().get_image().get_data())
				world.free()
			check(pictures[0] == pictures[1], "the same picture with %s" % settings)


func test_a_snapped_sprite_never_steps_back() -> void:
	var dim := Dim.new(false)
	for variant in 8:
		get_tree().physics_interpolation = variant & 1
		_view.snap_2d_transforms_to_pixel = variant & 2
		var speed := 0.5 if variant & 4 else 0.6
		var body = add(dim, "Node", _view)
		body.position = Vector2(20, 20.5)
		var smooth = smooth_under(dim, body, {pixel_snap = true})
		_square(dim, smooth, Color.RED)
		var seen := [0.0]
		var look := func(image):
			var at := _centre(image, Color.RED)
			check(at.x >= seen[-1], "variant %d steps from %s to %s" % [variant, seen[-1], at.x])
			check_near(at, smooth.global_position, 0.01, "variant %d" % variant)
			seen.append(at.x)
		await _watch(12, func(): body.position.x += speed, look)
		body.free()


func test_a_snapped_sprite_stays_on_one_pixel_under_its_camera() -> void:
	var dim := Dim.new(false)
	for variant in 4:
		get_tree().physics_interpolation = variant & 1
		_view.snap_2d_transforms_to_pixel = variant & 2
		var body = add(dim, "Node", _view)
		var smooth = smooth_under(dim, body, {pixel_snap = true})
		_square(dim, smooth, Color.RED)
		_camera(dim, smooth)
		var look := func(image): check_eq(_centre(image, Color.RED), Vector2(64, 64))
		await _watch(12, func(): body.position += Vector2(0.6, 0.5), look)
		body.free()


func test_snapping_under_a_turned_parent_warns() -> void:
	var dim := Dim.new(false)
	_view.snap_2d_transforms_to_pixel = true
	var body = add(dim, "Node", _view)
	body.rotation = 0.5
	smooth_under(dim, body, {pixel_snap = true})
	expect_warning("pixel_snap")
	await _watch(8, func(): body.position.x += 3, func(_image): pass)


## Plays, and hands [param look] each frame as it was drawn.
func _watch(count: int, move: Callable, look: Callable) -> void:
	var start := tick
	var on_drawn := func():
		if tick > start:
			look.call(_view.get_texture().get_image())
	RenderingServer.frame_post_draw.connect(on_drawn)
	await play(count, move, _nothing)
	await RenderingServer.frame_post_draw
	RenderingServer.frame_post_draw.disconnect(on_drawn)


func _check_drawn_at(image: Image, node: Node, colour: Color) -> void:
	var at = node.global_position
	check_near(_centre(image, colour), Vector2(at.x, SIZE - at.y if at is Vector3 else at.y), 0.75)


## Eight pixels wide. In 3D it brings a camera that shows one unit as one pixel.
func _square(dim: Dim, parent: Node, colour: Color) -> Variant:
	var square = add(dim, "Sprite", parent)
	var image := Image.create_empty(8, 8, false, Image.FORMAT_RGB8)
	image.fill(colour)
	square.texture = ImageTexture.create_from_image(image)
	if dim.is_3d:
		square.pixel_size = 1.0
		if not _view.get_camera_3d():
			_camera(dim, _view).position += Vector3(SIZE, SIZE, 0) / 2
	return square


func _camera(dim: Dim, parent: Node) -> Variant:
	var camera = dim.make("Camera")
	if dim.is_3d:
		camera.set_orthogonal(SIZE, 1, 100)
		camera.position.z = 10
		if parent == _view:
			camera.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	parent.add_child(camera)
	return camera


## The middle of the pixels that have about this colour.
func _centre(image: Image, colour: Color) -> Vector2:
	image.convert(Image.FORMAT_RGB8)
	var data := image.get_data()
	var channel := 0 if colour == Color.RED else 1
	var sum := Vector2.ZERO
	var count := 0
	for pixel in SIZE * SIZE:
		if data[pixel * 3 + channel] > 200:
			sum += Vector2(pixel % SIZE + 0.5, pixel / SIZE + 0.5)
			count += 1
	return sum / count
