extends TestCase
## The other rendered suites mean nothing unless frames are really drawn.


## Without a Vulkan driver the engine would fall back to OpenGL.
func test_the_renderer_is_the_one_that_was_asked_for() -> void:
	var methods := {pixels = "gl_compatibility", forward = "forward_plus", mobile = "mobile"}
	var asked: String = methods[argument("config").get_slice("-", 0)]
	check_eq(RenderingServer.get_current_rendering_method(), asked)


func test_a_drawn_rectangle_can_be_read_back() -> void:
	var rectangle := ColorRect.new()
	rectangle.color = Color.RED
	rectangle.size = Vector2(8, 8)
	add_child(rectangle)
	await RenderingServer.frame_post_draw
	check_near(get_viewport().get_texture().get_image().get_pixel(4, 4), Color.RED)
