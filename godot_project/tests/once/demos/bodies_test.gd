extends DemoCase


func test_raw_visuals_stutter_and_smoothed_ones_do_not() -> void:
	var rows: Array = await open("bodies/bodies").get_node("Report").measured
	check_eq(rows.size(), 6, "rows")
	for row: Object in rows:
		if row.title.ends_with("raw"):
			check_near(row.stillness(), 1.0 - 10.0 / 144.0, 0.01, row.title)
			check_near(row.unevenness(), 2.0, 0.1, row.title)
		else:
			check(row.stillness() == 0.0, row.title + " keeps moving")
			# Gravity changes the crate's speed by 1.25 %, and frames that span a toss by up to 1.3 %.
			var real_change := 0.026 if row.title.begins_with("Rigid") else 0.0
			check_near(row.unevenness(), 0.0, real_change + 0.001, row.title + " is even")


func test_the_report_prints_and_quits() -> void:
	var arguments := ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	arguments.append_array(["--fixed-fps", "50", "--quit-after", "2000"])
	arguments.append_array(["res://demos/bodies/bodies.tscn", "--", "--report"])
	var output := []
	check_eq(OS.execute(OS.get_executable_path(), arguments, output, true), 0, "exit code")
	for line: String in ["10 ticks and 50 frames", "raw +(79|80)", "smoothed +0.0 % +0.0 %"]:
		check(RegEx.create_from_string(line).search(output[0]) != null, line + " in " + output[0])
	check(not "ERROR" in output[0] and not "WARNING" in output[0], output[0])
