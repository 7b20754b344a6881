extends DemoCase


## Walking up to a portal and through it, each picture is much like the one before.
func test_the_crossing_does_not_show() -> void:
	var screen := SubViewport.new()
	screen.size = Vector2i(96, 54)
	screen.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(screen)
	var demo: Node = load("res://demos/portals/portals.tscn").instantiate()
	var player: Node3D = demo.get_node("Player")
	player.position.z = -4.87
	player.get_node("Autopilot").free()
	demo.get_node("Overlay").free()
	screen.add_child(demo)
	await play(0.15)

	var eye: Node3D = player.get_node("Smooth3D")
	check(eye.global_position.x < 0.0, "starts before the orange portal")
	var before: Image
	var time := 0.0
	while time < 0.3:
		await RenderingServer.frame_post_draw
		time += get_process_delta_time()
		var picture := screen.get_texture().get_image()
		if before:
			var change: float = picture.compute_image_metrics(before, false).mean
			check(change < 4.0, "a change of %.1f at %s" % [change, eye.global_position])
		before = picture
	check(eye.global_position.x > 0.0, "ends before the blue portal")
