class_name ScrollCase
extends FollowCase
## The base of the suites on pixel art: a player walks past posts, and one row of each frame's
## pixels tells where things are.

## In art pixels a second, which is about one window pixel in a frame at 144 fps and a zoom of 4.
const SPEED := 37.0
const WINDOW := Vector2i(480, 120)
## Ticks in which a damped camera gets up to speed.
const RUN_UP := 70

var screen := SubViewport.new()
var player: Node

var _films := {}


func _ready() -> void:
	screen.size = WINDOW
	screen.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	screen.canvas_item_default_texture_filter = Viewport.DEFAULT_CANVAS_ITEM_TEXTURE_FILTER_NEAREST
	add_child(screen)
	# Clearing a large window in software would take most of the time.
	tree_exiting.connect(get_window().set_size.bind(get_window().size))
	get_window().size = WINDOW


## Has the player walk, and notes the left and right edge of each colour in each frame.
func film(colours: Array[Color], on_process := _nothing, look := func(_image): pass) -> void:
	_films = {}
	var start := tick + RUN_UP
	var walk := func(): player.position.x += SPEED * get_physics_process_delta_time()
	var on_drawn := func() -> void:
		if tick > start:
			var image := screen.get_texture().get_image()
			look.call(image)
			for colour in colours:
				_films.get_or_add(colour, []).append(edges_in(image, colour))
	RenderingServer.frame_post_draw.connect(on_drawn)
	await play(RUN_UP + 25, walk, _nothing, on_process)
	await RenderingServer.frame_post_draw
	RenderingServer.frame_post_draw.disconnect(on_drawn)


## The first column of a colour in the middle row, and the one after its last.
func edges_in(image: Image, colour: Color) -> Vector2:
	var edges := Vector2(NAN, NAN)
	for x in image.get_width():
		var off := image.get_pixel(x, image.get_height() / 2) - colour
		if Vector3(off.r, off.g, off.b).length() < 0.2:
			edges = Vector2(x if is_nan(edges.x) else edges.x, x + 1)
	return edges


## A colour has gone left by this many window pixels a second, in steps that are the two nearest
## whole numbers, and has kept its width.
func check_scrolls(colour: Color, speed: float, what := "") -> void:
	var edges: Array = _films[colour]
	var step := speed * get_process_delta_time()
	for index in range(1, edges.size()):
		var moved: Vector2 = edges[index - 1] - edges[index]
		check(moved.x in [floorf(step), ceilf(step)], "%s: %s, not %s" % [what, moved, step])
		check_eq(moved.y, moved.x, what + ": its width")


func check_still(colour: Color, what := "") -> void:
	for edges: Vector2 in _films[colour]:
		check_eq(edges, _films[colour][0], what)


## A bar that is three art pixels wide.
func bar(parent: Node, colour: Color, x: float, is_3d := false) -> Variant:
	var image := Image.create_empty(3, 400, false, Image.FORMAT_RGB8)
	image.fill(colour)
	var sprite = Sprite3D.new() if is_3d else Sprite2D.new()
	sprite.texture = ImageTexture.create_from_image(image)
	sprite.position.x = x
	if is_3d:
		sprite.pixel_size = 1.0
		sprite.texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST
	sprite.centered = false
	sprite.offset.y = -200
	parent.add_child(sprite)
	return sprite


func set_whole_game(is_on: bool, snap := 0) -> void:
	ProjectSettings.set_setting("smooth/whole_game/enabled", is_on)
	ProjectSettings.set_setting("smooth/whole_game/pixel_snap", snap)
	await frames(2)


func _exit_tree() -> void:
	ProjectSettings.set_setting("smooth/whole_game/enabled", false)
	ProjectSettings.set_setting("smooth/whole_game/pixel_snap", 0)
