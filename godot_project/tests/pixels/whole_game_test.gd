extends PixelCase
## A camera copies a body in frames, and the only thing that is done about it is the setting.


func test_the_body_is_still_on_the_screen_and_the_world_goes_by_evenly(dim: Dim) -> void:
	ProjectSettings.set_setting(WholeGameCase.SETTING, true)
	var body: Node = add(dim, "Node", view)
	var pivot: Node = add(dim, "Node", view)
	camera(dim, pivot)
	square(dim, body, Color.RED)
	var post: Node = square(dim, view, Color.GREEN)
	post.position = dim.vec(12 * 24, 20)
	var move := func() -> void: body.position.x += 12
	var copy := func() -> void: pivot.position = body.position
	var look := func(image: Image) -> void:
		if tick > 20 and tick < 28:
			check_near(centre(image, Color.RED).x, SIZE / 2.0, 0)
			check_near(centre(image, Color.GREEN).x, SIZE / 2.0 + 12 * (24 - shown_tick()), 0.01)
	await watch(28, move, look, copy)
	ProjectSettings.set_setting(WholeGameCase.SETTING, false)
