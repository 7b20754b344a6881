extends ScrollCase
## SmoothPixelView, with an image that is enlarged four times.

const SKY := Color(0, 0, 0.5)

var _view: SmoothPixelView
var _small: SubViewport
var _camera: Node


func test_the_world_scrolls_by_window_pixels_with_no_seam(dim: Dim) -> void:
	for way: String in ["inserted", "damped", "whole game", "snapped game"]:
		await set_whole_game(way.ends_with("game"), int(way == "snapped game"))
		_build(dim, way)
		var sky = bar(_small, SKY, -200, dim.is_3d)
		sky.scale.x = 200
		if dim.is_3d:
			sky.position.z = -1
		bar(_small, Color.GREEN, 80.3, dim.is_3d)
		var look := func(image: Image) -> void:
			check_eq(edges_in(image, SKY), Vector2(0, WINDOW.x), "from edge to edge")
			var post := edges_in(image, Color.GREEN)
			check_eq(post.y - post.x, 12, "three whole pixels")
		await film([Color.GREEN], _nothing, look)
		check_scrolls(Color.GREEN, 4 * SPEED, way)


func test_a_size_that_does_not_divide_keeps_whole_pixels(dim: Dim) -> void:
	_build(dim, "inserted")
	_view.size.x -= 1
	bar(_small, Color.GREEN, 80, dim.is_3d)
	await film([Color.GREEN])
	check_scrolls(Color.GREEN, 4 * SPEED)


func test_parallax_layers_keep_pace() -> void:
	for snaps: bool in [false, true]:
		_build(Dim.new(false), "damped")
		_small.snap_2d_transforms_to_pixel = snaps
		var background := ParallaxBackground.new()
		var old := ParallaxLayer.new()
		old.motion_scale.x = 0.25
		_small.add_child(background)
		background.add_child(old)
		bar(old, Color.YELLOW, 10)
		bar(_parallax(0.5), Color.BLUE, 30)
		bar(_small, Color.GREEN, 70)
		bar(_parallax(1.5), Color.MAGENTA, 78)
		await film([Color.YELLOW, Color.BLUE, Color.GREEN, Color.MAGENTA])
		check_scrolls(Color.YELLOW, SPEED, "ParallaxLayer")
		check_scrolls(Color.BLUE, 2 * SPEED, "behind")
		check_scrolls(Color.GREEN, 4 * SPEED, "the world")
		check_scrolls(Color.MAGENTA, 6 * SPEED, "in front")


func test_a_canvas_layer_stays_still(dim: Dim) -> void:
	_build(dim, "damped")
	var hud := CanvasLayer.new()
	_small.add_child(hud)
	bar(hud, Color.WHITE, 5)
	bar(_small, Color.GREEN, 80, dim.is_3d)
	var look := func(image): check_eq(edges_in(image, Color.WHITE), Vector2(20, 32))
	await film([Color.GREEN], _nothing, look)
	check_scrolls(Color.GREEN, 4 * SPEED)


## Whatever is drawn apart, the picture at a whole pixel is that of a plain container.
func test_the_order_and_the_blending_of_layers_stay() -> void:
	for is_added: bool in [false, true]:
		_build(Dim.new(false), "inserted")
		bar(_small, Color.GRAY, -20).z_index = -2
		bar(_parallax(1), Color.RED, -19).get_parent().z_index = -2
		bar(_parallax(1), Color.BLUE, -10).get_parent().z_index = -3
		var glass = bar(_small, Color.GREEN, -9)
		glass.modulate.a = 0.5
		if is_added:
			glass.material = CanvasItemMaterial.new()
			glass.material.blend_mode = CanvasItemMaterial.BLEND_MODE_ADD
		bar(_parallax(1), Color.YELLOW, -7).modulate.a = 0.5
		var hud := CanvasLayer.new()
		_small.add_child(hud)
		bar(hud, Color.WHITE, 55).modulate.a = 0.25
		var ours := await _still_image()
		var plain := SubViewportContainer.new()
		plain.stretch = true
		plain.stretch_shrink = 4
		plain.size = WINDOW
		screen.add_child(plain)
		_small.reparent(plain)
		_view.free()
		_camera.make_current()
		var theirs := await _still_image()
		check(not is_nan(edges_in(theirs, Color.RED).x), "the scene is in view")
		check(ours.compute_image_metrics(theirs, false).max <= 1, "added: %s" % is_added)
		plain.free()


func test_the_mouse_points_at_what_it_seems_to(dim: Dim) -> void:
	_build(dim, "damped")
	bar(_small, Color.GREEN, 80, dim.is_3d)
	var listener := Control.new()
	listener.size = WINDOW
	_small.add_child(CanvasLayer.new())
	_small.get_child(-1).add_child(listener)
	var pointed := []
	listener.gui_input.connect(func(event): pointed.append(_under(event.position, dim)))
	var look := func(image: Image) -> void:
		var event := InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTON_WHEEL_UP
		event.pressed = true
		event.position = Vector2(edges_in(image, Color.GREEN).x, 60)
		screen.push_input(event)
	await film([], _nothing, look)
	check(pointed.size() > 10)
	for x: float in pointed:
		check_near(x, 80, 0.5 / 4 + 1e-3, "within half a window pixel")


func _build(dim: Dim, way: String) -> void:
	if is_instance_valid(_view):
		_view.free()
	_view = SmoothPixelView.new()
	_view.stretch_shrink = 4
	_view.size = WINDOW
	_small = SubViewport.new()
	_small.own_world_3d = true
	_small.canvas_item_default_texture_filter = Viewport.DEFAULT_CANVAS_ITEM_TEXTURE_FILTER_NEAREST
	_view.add_child(_small)
	screen.add_child(_view)
	player = add(dim, "Node", _small)
	_camera = dim.make("Camera")
	if dim.is_3d:
		_camera.set_orthogonal(WINDOW.y / 4, 1, 100)
		_camera.position.z = 10
	var holder: Node = player if way.ends_with("game") else smooth_under(dim, player)
	if way == "damped":
		holder.damping_mode = Smooth2D.DAMPING_EXPONENTIAL
	holder.add_child(_camera)


func _parallax(speed: float) -> Parallax2D:
	var layer := Parallax2D.new()
	layer.scroll_scale = Vector2(speed, 1)
	_small.add_child(layer)
	return layer


func _still_image() -> Image:
	await play(5, _nothing, _nothing)
	await RenderingServer.frame_post_draw
	return screen.get_texture().get_image()


## The world's x at a place in the small viewport.
func _under(place: Vector2, dim: Dim) -> float:
	if dim.is_3d:
		return _camera.project_ray_origin(place).x
	return (_small.canvas_transform.affine_inverse() * place).x
