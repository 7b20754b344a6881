extends DemoCase

const SIZE := Vector2i(1152, 200)
## Rows of pixels through the barrels, and through a shot that has just been fired.
const BARREL_ROW := 60
const SHOT_ROW := 25


func test_only_a_started_shot_is_drawn_above_its_barrel() -> void:
	var screen := SubViewport.new()
	screen.size = SIZE
	screen.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(screen)
	var demo: Node = load("res://demos/gun/gun.tscn").instantiate()
	demo.get_node("Overlay").free()
	screen.add_child(demo)
	await play(0.15)
	await demo.get_node("Right").child_entered_tree

	var widest := [0.0, 0.0]
	var tick := Engine.get_physics_frames()
	await RenderingServer.frame_post_draw
	while Engine.get_physics_frames() == tick:
		var picture := screen.get_texture().get_image()
		for side in 2:
			var gap := _middle(picture, side, SHOT_ROW) - _middle(picture, side, BARREL_ROW)
			check(is_finite(gap), "a shot and a barrel are seen")
			widest[side] = maxf(widest[side], absf(gap))
		await RenderingServer.frame_post_draw
	check(widest[0] > 10.0, "without start_from, %s pixels beside it" % widest[0])
	check_near(widest[1], 0.0, 0.5, "with it")


## The mean x of what is bright in one half of a row.
func _middle(picture: Image, side: int, row: int) -> float:
	var columns := range(side * SIZE.x / 2, (side + 1) * SIZE.x / 2)
	var bright := columns.filter(func(x: int) -> bool: return picture.get_pixel(x, row).v > 0.5)
	return bright.reduce(func(sum: float, x: int) -> float: return sum + x, 0.0) / bright.size()
