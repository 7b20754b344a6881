extends PixelCase
## What reaches a body's children through an inserted Smooth2D, also if it is set later.

var dim := Dim.new(false)


func test_a_child_is_drawn_behind_the_body_and_its_sibling_in_front() -> void:
	for built_in: bool in [false, true]:
		get_tree().physics_interpolation = built_in
		tick = 0
		var body: Node2D = add(dim, "Node", view)
		body.position = Vector2(20, 64)
		body.draw.connect(body.draw_rect.bind(Rect2(-200, 0, 400, 20), Color.BLUE))
		var smooth: Node = smooth_under(dim, body)
		var shadow: Sprite2D = square(dim, smooth, Color.RED)
		square(dim, smooth, Color.GREEN).position.x = 12
		var move := func() -> void:
			body.position.x += 12
			shadow.show_behind_parent = tick in range(3, 7)
		var look := func(image: Image) -> void:
			var x := roundi(20 + 12 * shown_tick())
			if tick > 1:
				check_near(centre(image, Color.RED).x, x, 0, "it rides along")
				check_eq(
					image.get_pixel(x, 66), Color.BLUE if shadow.show_behind_parent else Color.RED
				)
				check_eq(image.get_pixel(x + 12, 66), Color.GREEN)
		await watch(7, move, look)
		body.free()


func test_children_are_sorted_by_y_for_as_long_as_the_body_says() -> void:
	var body: Node2D = add(dim, "Node", view)
	body.position = Vector2(64, 64)
	square(dim, smooth_under(dim, body), Color.RED).position.y = 2
	square(dim, body, Color.GREEN).position.y = 1
	var move := func() -> void: body.y_sort_enabled = tick in range(3, 6)
	var look := func(image: Image) -> void:
		check_eq(image.get_pixel(64, 65), Color.RED if body.y_sort_enabled else Color.GREEN)
	await watch(8, move, look)


func test_a_control_comes_to_rest_on_the_pixel_that_the_engine_gives_it() -> void:
	var stage: Node = add(dim, "Node", view)
	stage.scale = Vector2(8, 8)
	smooth_under(dim, stage, {in_place = true})
	var patch := ColorRect.new()
	patch.color = Color.RED
	patch.size = Vector2.ONE
	stage.add_child(patch)
	var last := []
	var move := func() -> void: patch.position.x = 2.2 * mini(tick, 2)
	await watch(6, move, func(image: Image) -> void: last.assign([centre(image, Color.RED).x]))
	check_eq(last, [36.0])
