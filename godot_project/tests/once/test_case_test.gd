extends TestCase
## The comparisons that every other suite relies on.


func test_difference_sees_every_part(dim: Dim) -> void:
	var still: Variant = dim.identity
	check_eq(difference(still, dim.xform(dim.vec(0, 0))), 0.0)
	check_eq(difference(still, dim.xform(dim.vec(3, 4))), 5.0)
	check_eq(difference(still, dim.xform(dim.vec(0, 0), 0.0, dim.vec(1, 3, 1))), 2.0)
	check_near(difference(still, dim.xform(dim.vec(0, 0), PI)), 2.0)


func test_nan_and_other_types_are_near_nothing(dim: Dim) -> void:
	var broken: Variant = dim.identity
	broken.origin.x = NAN
	check(not difference(broken, dim.identity) <= 1e30, "NaN")
	check(not difference(dim.vec(0, 0), 0.0) <= 1e30, "a vector against a number")
	check(not difference(null, null) <= 1e30, "null")


func test_both_dimensions_turn_the_same_way(dim: Dim) -> void:
	var pose: Variant = dim.xform(dim.vec(1, 0), PI / 2, dim.vec(2, 1, 1))
	check_near(pose * dim.vec(1, 0), dim.vec(1, 2))


func test_expected_messages_are_allowed() -> void:
	expect_error("on purpose")
	expect_warning("on purpose")
	push_error("an error on purpose")
	push_warning("a warning on purpose")
