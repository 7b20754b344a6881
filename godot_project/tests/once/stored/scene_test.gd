extends TestCase
## Scenes that earlier versions saved, with every property changed from its default.


func test_version_0_1_0() -> void:
	await _check_every_value("res://tests/once/stored/scene_0_1_0.tscn", 53)


func test_version_0_2_0() -> void:
	await _check_every_value("res://tests/once/stored/scene_0_2_0.tscn", 69)


func _check_every_value(path: String, count: int) -> void:
	var root: Node = load(path).instantiate()
	add_child(root)
	await frames(3)
	var owner_of_line: Object
	var clocks := {}
	var checked := 0
	for suffix in ["2D", "3D"]:
		var clock: SmoothClock = root.get_node("Body%s/SmoothSync%s" % [suffix, suffix]).clock
		clocks[clock.resource_scene_unique_id] = clock
	for line in FileAccess.get_file_as_string(path).split("\n"):
		if line.begins_with("[sub_resource"):
			owner_of_line = clocks[line.get_slice('"', 3)]
		elif line.begins_with("[node"):
			owner_of_line = root.find_child(line.get_slice('"', 1))
		elif " = " in line and "SubResource" not in line:
			var stored = str_to_var(line.get_slice(" = ", 1))
			var expected = owner_of_line.get_node(stored) if stored is NodePath else stored
			check_eq(owner_of_line.get(line.get_slice(" = ", 0)), expected, line)
			checked += 1
	check_eq(checked, count)
