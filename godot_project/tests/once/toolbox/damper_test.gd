extends TestCase

## A start and a target of each supported type.
var pairs := [
	[1.0, -7.0],
	[Vector2(1, 2), Vector2(-4, 9)],
	[Vector3(1, 2, 3), Vector3(-4, 9, 0)],
	[Vector4(1, 2, 3, 4), Vector4(-4, 9, 0, 2)],
	[Color.RED, Color(0, 0.5, 1, 0.2)],
	[Quaternion(Vector3.UP, 1), Quaternion(Vector3.RIGHT, -2)],
]
var damper := SmoothDamper.new()


func test_defaults() -> void:
	check_eq([damper.value, damper.velocity], [null, null], "no value")
	check_eq(
		[damper.smooth_time, damper.damping_ratio, damper.max_speed], [0.1, 1.0, 0.0], "spring"
	)
	check_eq(damper.angular, false, "angular")
	check_eq(damper.step(Vector2(3, 4), 0.01), Vector2(3, 4), "starts on its first target")
	check_eq(damper.velocity, Vector2.ZERO, "at rest")


func test_every_type_follows_the_critical_spring() -> void:
	for pair: Array in pairs:
		damper.value = pair[0]
		var expected: Variant = lerp(pair[0], pair[1], 1.0 - 3.0 * exp(-2.0))
		check_near(damper.step(pair[1], 0.1), expected, 0.0001, "after one smooth time")
		check_near(damper.value, expected, 0.0001, "value")
		check_near(damper.step(pair[1], 10.0), pair[1], 0.000001, "arrived")


func test_the_steps_do_not_matter() -> void:
	for pair: Array in pairs:
		for cap: float in [0.0, 2.0]:
			for ratio: float in [0.2, 1.0, 3.0]:
				var whole: Variant = _there_and_on(pair, cap, ratio, 1)
				check_near(_there_and_on(pair, cap, ratio, 97), whole, 0.0001, "97 steps as one")


func test_trails_a_steady_target_by_the_smooth_time() -> void:
	damper.smooth_time = 0.3
	for index in 4000:
		damper.step(5.0 * (index + 0.5) * 0.001, 0.001)
	check_near(damper.value, 5.0 * (4.0 - 0.3), 0.0001, "value")
	check_near(damper.velocity, 5.0, 0.0001, "velocity")


func test_the_cap_is_on_the_length() -> void:
	damper.value = Vector2.ZERO
	damper.max_speed = 5
	check_near(damper.step(Vector2(300, 400), 2.0), Vector2(6, 8), 0.001, "value")
	check_near(damper.velocity, Vector2(3, 4), 0.0001, "velocity")


func test_angles_and_rotations_take_the_short_way() -> void:
	damper.angular = true
	damper.value = 3
	check_near(damper.step(-3 + 4 * TAU, 5.0), TAU - 3, 0.0001, "angle")
	damper.value = Quaternion.IDENTITY
	damper.max_speed = 1
	damper.step(-Quaternion(Vector3.UP, 2), 0.5)
	check_near(damper.velocity, Vector3.UP, 0.0001, "angular velocity")


func test_assigning_keeps_velocity_only_within_a_type() -> void:
	damper.value = 0
	damper.velocity = 20
	damper.value = 1.0
	check_near(damper.step(1, 0.05), 1.0 + exp(-1.0), 0.0001, "a kick")
	damper.velocity = 20
	damper.value = Vector2.ONE
	check_eq(damper.velocity, Vector2.ZERO, "another type")
	damper.value = null
	check_eq(damper.step(Color.RED, 0.01), Color.RED, "cleared")


func test_zero_times() -> void:
	damper.value = 1
	damper.smooth_time = -0.0
	check_eq(damper.step(5, 0.0), 1.0, "no time passes")
	check_eq(damper.step(5, 0.001), 5.0, "rigid")


func test_bad_settings_are_refused() -> void:
	for property: String in ["smooth_time", "damping_ratio", "max_speed"]:
		for bad: float in [-1.0, NAN, INF]:
			damper.set(property, 0.5)
			expect_error("SmoothDamper: %s: the value is %s" % [property, _as_rust_prints(bad)])
			damper.set(property, bad)
			check_eq(damper.get(property), 0.5, property)


func test_bad_values_are_refused() -> void:
	expect_error("Assign value first")
	damper.velocity = 1.0
	damper.value = 2.0
	var freed := Node.new()
	var bad_values := ["text", true, Vector2i.ONE, Basis(), [], freed, NAN, Vector3.INF]
	freed.free()
	for index in bad_values.size():
		expect_error("SmoothDamper: value:")
		damper.value = bad_values[index]
		expect_error("SmoothDamper: velocity:")
		damper.velocity = bad_values[index]
		expect_error("SmoothDamper: step: target")
		check_eq(damper.step(bad_values[index], 0.1), 2.0, "the old value")
	check_eq(damper.velocity, 0.0, "the old velocity")


func test_bad_steps_are_refused() -> void:
	damper.value = Vector2(3e38, 0)
	expect_error("target is of type Vector3, which does not match. Pass a Vector2.")
	damper.step(Vector3.ONE, 0.1)
	expect_error("delta is -0.1")
	damper.step(Vector2.ONE, -0.1)
	expect_error("overflows")
	check_eq(damper.step(Vector2(-3e38, 0), 0.05), Vector2(3e38, 0), "the old value")
	expect_error("non-zero quaternion")
	damper.value = Quaternion(0, 0, 0, 0)


func test_threads_may_share_a_damper() -> void:
	damper.value = 0
	damper.smooth_time = 1
	var step := func(_index: int) -> void: damper.step(1, 0.001)
	WorkerThreadPool.wait_for_group_task_completion(WorkerThreadPool.add_group_task(step, 1000))
	check_near(damper.value, 1.0 - 3.0 * exp(-2.0), 0.000001, "no step was lost")


## Chases the target, then turns to a third value while still in motion.
func _there_and_on(pair: Array, cap: float, ratio: float, steps: int) -> Variant:
	var chaser := SmoothDamper.new()
	chaser.value = pair[0]
	chaser.smooth_time = 0.4
	chaser.max_speed = cap
	chaser.damping_ratio = ratio
	for target: Variant in [pair[1], pair[0] * pair[1]]:
		for index in steps:
			chaser.step(target, 0.3 / steps)
	return chaser.value


func _as_rust_prints(number: float) -> String:
	return "NaN" if is_nan(number) else str(number)
