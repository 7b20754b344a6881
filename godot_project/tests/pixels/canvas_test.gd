extends TestCase
## The other rendered suites mean nothing unless frames are really drawn.


func test_a_drawn_rectangle_can_be_read_back() -> void:
	var rectangle := ColorRect.new()
	rectangle.color = Color.RED
	rectangle.size = Vector2(8, 8)
	add_child(rectangle)
	await RenderingServer.frame_post_draw
	check_near(get_viewport().get_texture().get_image().get_pixel(4, 4), Color.RED)
