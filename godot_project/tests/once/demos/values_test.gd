extends DemoCase
## In half a second of each demo, what is raw takes a place for each tick, and what is smoothed one
## for each frame.

const FRAMES := 72


func test_the_ragdoll() -> void:
	var demo := open("ragdoll/ragdoll")
	await play(0.7)
	for side: String in ["Raw", "Smoothed"]:
		var head: Node3D = demo.get_node(side + "/Head")
		await _check_places(func() -> Vector3: return head.position, side == "Smoothed")
	await play(20.0)
	check(demo.get_node("Smoothed/Hips").position.length() < 4.0, "it stays in view")


func test_the_rope() -> void:
	var demo := open("rope/rope")
	await play(0.5)
	var smooth: SmoothProperties = demo.get_node("%SmoothProperties")
	await _check_places(demo.get_node("Raw/Rope").get_point_position.bind(7), false)
	await _check_places(func() -> Vector2: return smooth.get_drawn_value(^".:points")[7], true)


func test_the_crowd() -> void:
	var leaves: MultiMeshInstance3D = open("crowd/crowd").get_node("Leaves")
	check_eq(leaves.multimesh.instance_count, 100_000)
	for is_smoothed: bool in [true, false]:
		leaves.use_smooth(is_smoothed)
		await play(0.25)
		await _check_places(func() -> float: return leaves.multimesh.buffer[-1], is_smoothed)


func _check_places(read: Callable, is_smoothed: bool) -> void:
	var places := {}
	for _frame in FRAMES:
		await drawn()
		places[read.call()] = true
	if is_smoothed:
		check_eq(places.size(), FRAMES)
	else:
		check_near(places.size(), Engine.physics_ticks_per_second / 2.0, 1.5)
