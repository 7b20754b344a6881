extends PixelCase
## What is really drawn. [code]global_transform[/code] cannot show the renderer's own blending,
## rounding or draw order.


func test_the_picture_is_the_same_with_the_engines_interpolation(dim: Dim) -> void:
	for built_in in [false, true]:
		get_tree().physics_interpolation = built_in
		var platform = add(dim, "Node", view)
		var body = add(dim, "Node", platform)
		var smooth = smooth_under(dim, body, {offset = dim.vec(0, 20)})
		square(dim, smooth_under(dim, smooth), Color.RED)
		var start := tick
		var move := func():
			var time := tick - start
			platform.transform = dim.xform(dim.vec(time * 3, 0), time * 0.4)
			body.global_position = dim.vec(10 + (time % 12) * 8, 40)
			if time == 12:
				smooth.snap_to_target()
		await watch(20, move, _check_drawn_at.bind(smooth, Color.RED))
		platform.free()


func test_a_camera_beneath_keeps_the_body_still_on_screen(dim: Dim) -> void:
	for built_in in [false, true]:
		get_tree().physics_interpolation = built_in
		var body = add(dim, "Node", view)
		square(dim, smooth_under(dim, body), Color.RED)
		var lens = camera(dim, smooth_under(dim, view, {target = body}))
		lens.make_current()
		var look := func(image): check_near(centre(image, Color.RED), Vector2(64, 64), 0.6)
		await watch(12, func(): body.position.x += 9, look)
		body.free()
		lens.get_parent().free()


func test_a_sibling_keeps_the_engines_interpolation() -> void:
	var dim := Dim.new(false)
	get_tree().physics_interpolation = true
	var body = add(dim, "Node", view)
	square(dim, body, Color.GREEN).position.y = 30
	var smooth = smooth_under(dim, body)
	var look := func(image):
		if tick > 2:
			check_near(centre(image, Color.GREEN).x, smooth.global_position.x, 0.6)
	await watch(12, func(): body.position.x = tick * 8, look)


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
				var world = add(dim, "Node", view)
				world.y_sort_enabled = true
				var body = add(dim, "Node", world)
				body.position = Vector2(64, 66)
				for property: String in settings:
					body.set(property, settings[property])
				var holder = smooth_under(dim, body) if smoothed else body
				square(dim, holder, Color.RED).position = Vector2(-3, -4)
				square(dim, holder, Color.WHITE).position = Vector2(3, 0)
				square(dim, world, Color.BLUE).position = Vector2(64, 64)
				await watch(2, _nothing, func(_image): pass)
				pictures.append(view.get_texture().get_image().get_data())
				world.free()
			check(pictures[0] == pictures[1], "the same picture with %s" % settings)


func test_a_snapped_sprite_never_steps_back() -> void:
	var dim := Dim.new(false)
	for variant in 8:
		get_tree().physics_interpolation = variant & 1
		view.snap_2d_transforms_to_pixel = variant & 2
		var speed := 0.5 if variant & 4 else 0.6
		var body = add(dim, "Node", view)
		body.position = Vector2(20, 20.5)
		var smooth = smooth_under(dim, body, {pixel_snap = true})
		square(dim, smooth, Color.RED)
		var seen := [0.0]
		var look := func(image):
			var at := centre(image, Color.RED)
			check(at.x >= seen[-1], "variant %d steps from %s to %s" % [variant, seen[-1], at.x])
			check_near(at, smooth.global_position, 0.01, "variant %d" % variant)
			seen.append(at.x)
		await watch(12, func(): body.position.x += speed, look)
		body.free()


func test_a_snapped_sprite_stays_on_one_pixel_under_its_camera() -> void:
	var dim := Dim.new(false)
	for variant in 4:
		get_tree().physics_interpolation = variant & 1
		view.snap_2d_transforms_to_pixel = variant & 2
		var body = add(dim, "Node", view)
		var smooth = smooth_under(dim, body, {pixel_snap = true})
		square(dim, smooth, Color.RED)
		camera(dim, smooth)
		var look := func(image): check_eq(centre(image, Color.RED), Vector2(64, 64))
		await watch(12, func(): body.position += Vector2(0.6, 0.5), look)
		body.free()


func test_snapping_under_a_turned_parent_warns() -> void:
	var dim := Dim.new(false)
	view.snap_2d_transforms_to_pixel = true
	var body = add(dim, "Node", view)
	body.rotation = 0.5
	smooth_under(dim, body, {pixel_snap = true})
	expect_warning("pixel_snap")
	await watch(8, func(): body.position.x += 3, func(_image): pass)


func _check_drawn_at(image: Image, node: Node, colour: Color) -> void:
	var at = node.global_position
	check_near(centre(image, colour), Vector2(at.x, SIZE - at.y if at is Vector3 else at.y), 0.75)
