extends Node
## Runs the suites of one group: [code]runner.tscn -- --group=timed --filter=text[/code].
##
## It judges checks and orphan nodes. Errors, warnings and leaks are judged from the log by
## [code]cargo xtask test[/code], for which the lines that begin with "@" are printed.

var _failed := false


func _ready() -> void:
	if not ClassDB.class_exists("Node3D"):
		TestCase.mark("no-3d")
	var group := TestCase.argument("group", "once")
	for path in _find_suites("res://tests".path_join(group)):
		await _run_suite(path, TestCase.argument("filter"))
	TestCase.mark("end")
	get_tree().quit(1 if _failed else 0)


func _find_suites(folder: String) -> PackedStringArray:
	var paths := PackedStringArray()
	if not DirAccess.dir_exists_absolute(folder):
		return paths
	for file in DirAccess.get_files_at(folder):
		# An exported game lists a script under the name of its redirection.
		var path := folder.path_join(file.trim_suffix(".remap"))
		if path.ends_with("_test.gd"):
			paths.append(path)
	for child in DirAccess.get_directories_at(folder):
		paths.append_array(_find_suites(folder.path_join(child)))
	return paths


func _run_suite(path: String, filter: String) -> void:
	var suite := path.trim_prefix("res://tests/").trim_suffix(".gd")
	var script := load(path) as GDScript
	var methods := _test_methods(script)
	if methods.is_empty():
		TestCase.mark("test", suite)
		_fail("the suite does not parse, does not extend TestCase, or has no test_* method")
		TestCase.mark("done")
	for method: String in methods:
		for arguments: Array in [[Dim.new(false)], [Dim.new(true)]] if methods[method] else [[]]:
			var title := "%s/%s" % [suite, method]
			if arguments:
				title += "[%s]" % arguments[0].suffix
			if filter.is_empty() or filter in title:
				await _run_test(title, script, method, arguments)


## Maps the name of each test to whether it takes a [Dim].
func _test_methods(script: GDScript) -> Dictionary:
	var methods := {}
	var base: Script = script
	while base and base != TestCase:
		base = base.get_base_script()
	if base and script.can_instantiate():
		for method in script.get_script_method_list():
			if method.name.begins_with("test_"):
				methods[method.name] = not method.args.is_empty()
	return methods


func _run_test(title: String, script: GDScript, method: String, arguments: Array) -> void:
	# Every test starts at the same point of a frame, whatever the last one awaited.
	await get_tree().process_frame
	TestCase.mark("test", title)
	var settings := _save_settings()
	var orphans := _count_orphans()
	var test: TestCase = script.new()
	test.name = "Test"
	add_child(test)
	await test.callv(method, arguments)
	if test.check_count == 0:
		_fail("the test checked nothing")
	_failed = _failed or test.has_failed
	# The test may have ended inside a signal of one of its own children.
	test.queue_free()
	while is_instance_valid(test):
		await get_tree().process_frame
	var tick_rate := Engine.physics_ticks_per_second
	for setting: Array in settings:
		setting[0].set(setting[1], setting[2])
	if Engine.physics_ticks_per_second != tick_rate:
		# What moves during the change has to get back in step, and the next test must not.
		for _tick in 3:
			await get_tree().physics_frame
		await get_tree().process_frame
	if _count_orphans() > orphans:
		_fail("%d nodes were left outside the tree" % (_count_orphans() - orphans))
	TestCase.mark("done")


## What tests may change without putting it back, as rows of object, property and value.
func _save_settings() -> Array:
	var settings := [
		[get_tree(), "paused"],
		[get_tree(), "physics_interpolation"],
		[OS, "low_processor_usage_mode"],
		[Engine, "time_scale"],
		[Engine, "physics_ticks_per_second"],
		[Engine, "physics_jitter_fix"],
		[Engine, "max_physics_steps_per_frame"],
		[Engine, "max_fps"],
		[ProjectSettings, "smooth/whole_game/enabled"],
	]
	for setting: Array in settings:
		setting.append(setting[0].get(setting[1]))
	return settings


func _count_orphans() -> int:
	return int(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT))


func _fail(reason: String) -> void:
	_failed = true
	TestCase.mark("fail", reason)
