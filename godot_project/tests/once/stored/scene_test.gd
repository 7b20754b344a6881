extends TestCase
## A scene that version 0.1.0 saved, with every property changed from its default.

const PATH := "res://tests/once/stored/scene_0_1_0.tscn"


func test_every_stored_value_is_there() -> void:
	var root: Node = load(PATH).instantiate()
	add_child(root)
	await frames(3)
	var owner_of_line: Object
	var clocks := {}
	var checked := 0
	for suffix in ["2D", "3D"]:
		var clock: SmoothClock = root.get_node("Body%s/SmoothSync%s" % [suffix, suffix]).clock
		clocks[clock.resource_scene_unique_id] = clock
	for line in FileAccess.get_file_as_string(PATH).split("\n"):
		if line.begins_with("[sub_resource"):
			owner_of_line = clocks[line.get_slice('"', 3)]
		elif line.begins_with("[node"):
			owner_of_line = root.find_child(line.get_slice('"', 1))
		elif " = " in line and "SubResource" not in line:
			var stored = str_to_var(line.get_slice(" = ", 1))
			var expected = owner_of_line.get_node(stored) if stored is NodePath else stored
			check_eq(owner_of_line.get(line.get_slice(" = ", 0)), expected, line)
			checked += 1
	check_eq(checked, 53)
