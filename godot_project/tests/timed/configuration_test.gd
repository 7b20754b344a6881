extends TestCase
## A configuration that silently fell back to the defaults would prove nothing.


func test_the_named_configuration_is_in_effect() -> void:
	var config := argument("config")
	check_eq(get_tree().physics_interpolation, "builtin" in config, "built-in interpolation")
	var space := get_viewport().find_world_3d().direct_space_state
	check_eq(space.get_class().begins_with("Jolt"), "jolt" in config, "Jolt")


func test_no_time_is_dropped() -> void:
	var first_tick := Engine.get_physics_frames()
	var elapsed := 0.0
	for _frame in 20:
		await frames(1)
		elapsed += get_process_delta_time()
	check_near(Engine.get_physics_frames() - first_tick, elapsed * 60.0, 1.0, "ticks")
