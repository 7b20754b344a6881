extends TestCase

const CLAMP := SmoothMath.WRAP_CLAMP
const LOOP := SmoothMath.WRAP_LOOP
const PING_PONG := SmoothMath.WRAP_PING_PONG

var pairs := [
	[1.0, -7.0],
	[Vector2(1, 2), Vector2(-4, 9)],
	[Vector3(1, 2, 3), Vector3(-4, 9, 0)],
	[Vector4(1, 2, 3, 4), Vector4(-4, 9, 0, 2)],
	[Color.RED, Color(0, 0.5, 1, 0.2)],
	[Quaternion(Vector3.UP, 1), -Quaternion(Vector3.RIGHT, -2)],
]


func test_every_type_blends_like_the_engine() -> void:
	for pair: Array in pairs:
		var a: Variant = pair[0]
		var b: Variant = pair[1]
		check_near(SmoothMath.lerp_clamped(a, b, 0.3), lerp(a, b, 0.3), 0.0001, "clamped")
		check_near(SmoothMath.lerp_smooth(a, b, 0.3), lerp(a, b, 0.216), 0.0001, "smooth")
		check_near(SmoothMath.lerp_smoother(a, b, 0.3), lerp(a, b, 0.16308), 0.0001, "smoother")
		check_near(SmoothMath.damp(a, b, 2, 2), lerp(a, b, 1 - exp(-1)), 0.0001, "damp")
		check_near(SmoothMath.bilinear(a, b, a, b, Vector2(0.3, 0.9)), lerp(a, b, 0.3), 0.0001, "u")
		check_near(SmoothMath.bilinear(a, a, b, b, Vector2(0.3, 0.9)), lerp(a, b, 0.9), 0.0001, "v")


func test_weights_are_clamped_and_the_ends_exact() -> void:
	for blend: Callable in [
		SmoothMath.lerp_clamped, SmoothMath.lerp_smooth, SmoothMath.lerp_smoother
	]:
		check_eq(blend.call(0.1, 1e20, -3), 0.1, "start")
		check_eq(blend.call(1e20, 0.1, 3), 0.1, "end")
		check_eq(blend.call(-1e308, 1e308, 0.5), 0.0, "no overflow")
	check_eq(SmoothMath.bilinear(1, 2, 3, 4, Vector2(9, -9)), 2.0, "bilinear")


func test_integers_count_as_numbers() -> void:
	check_eq(SmoothMath.lerp_clamped(1, 4.0, 0.5), 2.5, "mixed")
	check_eq(typeof(SmoothMath.lerp_clamped(1, 4, 0)), TYPE_FLOAT, "a float comes back")


func test_damp_does_not_depend_on_the_steps() -> void:
	for pair: Array in pairs:
		var value: Variant = pair[0]
		for index in 50:
			value = SmoothMath.damp(value, pair[1], 0.3, 0.01)
		check_near(value, SmoothMath.damp(pair[0], pair[1], 0.3, 0.5), 0.0001, "50 steps as one")
	check_eq(SmoothMath.damp(1, 2, 0, 0.01), 2.0, "rigid")
	check_eq(SmoothMath.damp(1, 2, 0, 0), 1.0, "no time passes")


func test_damp_angle_trails_a_wrapping_angle_by_the_smooth_time() -> void:
	var angle := 0.0
	for index in 5000:
		angle = SmoothMath.damp_angle(
			angle, wrapf(4.0 * (index + 0.5) * 0.001, -PI, PI), 0.3, 0.001
		)
	check_near(angle, 4.0 * (5.0 - 0.3), 0.0001, "angle")


func test_trilinear_takes_any_array_with_x_fastest() -> void:
	var corners: Array[Vector3] = []
	for index in 8:
		corners.append(Vector3(index & 1, (index >> 1) & 1, index >> 2))
	var place := Vector3(0.2, 0.5, 0.9)
	for array: Variant in [corners, PackedVector3Array(corners)]:
		check_near(SmoothMath.trilinear(array, place), place, 0.0001, type_string(typeof(array)))


func test_a_curve_wraps_at_its_own_ends() -> void:
	var curve := Curve.new()
	check_eq(SmoothMath.sample_curve(curve, 3, LOOP, LOOP), 0.0, "no point")
	curve.add_point(Vector2(0.25, 0.25), 1, 1)
	check_eq(SmoothMath.sample_curve(curve, 3, LOOP, LOOP), 0.25, "one point")
	curve.add_point(Vector2(0.75, 0.75), 1, 1)
	for row: Array in [
		[0.75, LOOP, LOOP, 0.75],
		[0.1, CLAMP, LOOP, 0.25],
		[0.1, LOOP, CLAMP, 0.6],
		[0.1, PING_PONG, CLAMP, 0.4],
		[-0.4, PING_PONG, CLAMP, 0.6],
		[0.85, LOOP, CLAMP, 0.75],
		[1000.85, CLAMP, LOOP, 0.35],
		[0.85, CLAMP, PING_PONG, 0.65],
		[1.35, CLAMP, PING_PONG, 0.35],
	]:
		check_near(SmoothMath.sample_curve(curve, row[0], row[1], row[2]), row[3], 0.0001, str(row))


func test_bad_values_are_refused() -> void:
	expect_error("lerp_clamped: b is of type Vector2, which does not match. Pass a float.")
	check_eq(SmoothMath.lerp_clamped(1, Vector2.ONE, 0.5), 1.0, "mismatched")
	expect_error("lerp_smooth: a is of type String")
	check_eq(SmoothMath.lerp_smooth("a", "b", 0.5), "a", "unsupported")
	expect_error("lerp_smoother: t is nan")
	check_eq(SmoothMath.lerp_smoother(1, 2, NAN), 1.0, "weight")
	expect_error("damp: from is nan")
	check_eq(SmoothMath.damp(NAN, 2, 1, 1), 2.0, "recovers from a NaN")
	expect_error("damp: smooth_time is -1")
	check_eq(SmoothMath.damp(1, 2, -1, 1), 1.0, "smooth time")
	expect_error("damp_angle: delta is -1")
	check_eq(SmoothMath.damp_angle(1, 2, 1, -1), 1.0, "delta")
	expect_error("damp_angle: to is inf")
	check_eq(SmoothMath.damp_angle(1, INF, 1, 1), 1.0, "angle")
	expect_error("bilinear: v11 is of type Nil")
	check_eq(SmoothMath.bilinear(1, 2, 3, null, Vector2.ZERO), 1.0, "corner")


func test_bad_corners_are_refused() -> void:
	expect_error("corners holds 2 values")
	check_eq(SmoothMath.trilinear([1.0, 2.0], Vector3.ZERO), 1.0, "too few")
	expect_error("corners is of type int")
	check_eq(SmoothMath.trilinear(8, Vector3.ZERO), null, "no array")
	expect_error("a corner is of type Color")
	check_eq(SmoothMath.trilinear([1, 2, 3, 4, 5, 6, 7, Color.RED], Vector3.ZERO), 1.0, "mixed")


func test_bad_curves_are_refused() -> void:
	expect_error("curve is null")
	check_eq(SmoothMath.sample_curve(null, 0.5), 0.0, "null")
	expect_error("post_wrap is 3")
	check_eq(SmoothMath.sample_curve(Curve.new(), 0.5, CLAMP, 3), 0.0, "mode")
	expect_error("t is inf")
	check_eq(SmoothMath.sample_curve(Curve.new(), INF), 0.0, "place")


func test_a_mistake_made_every_frame_is_reported_once() -> void:
	expect_error("SmoothMath: damp")
	for _frame in 20:
		SmoothMath.damp(0.0, 1.0, -7.0, 0.1)
		await frames()
