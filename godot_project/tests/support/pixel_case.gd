class_name PixelCase
extends FollowCase
## The base of the suites that look at rendered frames, in a small view of their own.

const SIZE := 128

var view := SubViewport.new()


func _ready() -> void:
	view.size = Vector2i(SIZE, SIZE)
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(view)


## Plays, and hands [param look] each frame as it was drawn. [param last] is called
## at the end of each frame, before it is drawn.
func watch(count: int, move: Callable, look: Callable, last := _nothing) -> void:
	var start := tick
	var on_drawn := func():
		if tick > start:
			look.call(view.get_texture().get_image())
	RenderingServer.frame_post_draw.connect(on_drawn)
	await play(count, move, last)
	await RenderingServer.frame_post_draw
	RenderingServer.frame_post_draw.disconnect(on_drawn)


## Eight pixels wide. In 3D it brings a camera that shows one unit as one pixel.
func square(dim: Dim, parent: Node, colour: Color) -> Variant:
	var sprite = add(dim, "Sprite", parent)
	sprite.texture = swatch(colour)
	if dim.is_3d:
		sprite.pixel_size = 1.0
		look_on(dim)
	return sprite


static func red_quad() -> QuadMesh:
	var quad := QuadMesh.new()
	quad.size = Vector2(8, 8)
	quad.material = StandardMaterial3D.new()
	quad.material.albedo_color = Color.RED
	quad.material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	return quad


func swatch(colour: Color) -> Texture2D:
	var image := Image.create_empty(8, 8, false, Image.FORMAT_RGB8)
	image.fill(colour)
	return ImageTexture.create_from_image(image)


## Gives the view a still Camera3D, unless it has one.
func look_on(dim: Dim) -> void:
	if not view.get_camera_3d():
		camera(dim, view).position += Vector3(SIZE, SIZE, 0) / 2


func camera(dim: Dim, parent: Node) -> Variant:
	var lens = dim.make("Camera")
	if dim.is_3d:
		lens.set_orthogonal(SIZE, 1, 100)
		lens.position.z = 10
		if parent == view:
			lens.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	elif get_tree().physics_interpolation:
		# The engine warns of any other.
		lens.process_callback = Camera2D.CAMERA2D_PROCESS_PHYSICS
	parent.add_child(lens)
	return lens


## The middle of the pixels that have about this colour.
func centre(image: Image, colour: Color) -> Vector2:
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
