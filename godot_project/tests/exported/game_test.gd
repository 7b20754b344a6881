extends TestCase
## Runs in a release game that was exported from the zip, outside the checkout.


func test_this_is_a_release_game() -> void:
	check(OS.has_feature("template_release"))


func test_the_library_works() -> void:
	check_eq(SmoothMath.lerp_clamped(2.0, 4.0, 7.0), 4.0)
