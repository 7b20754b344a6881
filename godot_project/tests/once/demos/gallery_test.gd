extends DemoCase

enum { NONE, BUILT_IN, SMOOTH }

var _gallery: Node


func _ready() -> void:
	_gallery = open("gallery")


func test_it_is_the_main_scene_and_lists_every_demo() -> void:
	var main: String = ProjectSettings.get_setting("application/run/main_scene")
	check_eq(main, _gallery.scene_file_path, "main scene")
	for folder in DirAccess.get_directories_at("res://demos"):
		check(folder == "shared" or folder in _gallery.DEMOS, folder)


func test_every_demo_runs_under_every_method() -> void:
	for index: int in _gallery.DEMOS.size():
		_gallery.get_node("%Demos").current_tab = index
		var demo := _gallery.get_node("Stage").get_child(0)
		check_eq(demo.scene_file_path.get_file(), _gallery.DEMOS[index] + ".tscn", "the demo")
		check_eq(_gallery.get_node("%TickRate").value, Engine.physics_ticks_per_second, "its rate")
		for method: int in [NONE, SMOOTH, BUILT_IN]:
			_gallery.get_node("%Method").current_tab = method
			await play(2.5)
			for type: String in ["Smooth2D", "Smooth3D"]:
				for smooth in demo.find_children("*", type, true, false):
					var shown := SMOOTH if smooth.is_in_group(&"always_smooth") else method
					check_eq(smooth.enabled, shown == SMOOTH, "enabled")
					check_eq(smooth.get_child_count() == 0, shown == BUILT_IN, "handed over")


func test_the_switch_changes_what_is_drawn() -> void:
	var mesh: Node3D = _gallery.get_node("Stage/Bodies/Runner/Smooth3D/Smoothed")
	for method: int in [NONE, BUILT_IN, SMOOTH, BUILT_IN, NONE]:
		_gallery.get_node("%Method").current_tab = method
		await play(0.5)
		var places := {}
		for frame in 72:
			await drawn()
			places[mesh.get_global_transform_interpolated().origin] = true
		check_near(places.size(), 5 if method == NONE else 72, 1, "places in half a second")
		check_eq(get_tree().physics_interpolation, method == BUILT_IN, "the engine's setting")


func test_the_built_in_method_does_not_streak_at_a_portal() -> void:
	_gallery.get_node("%Method").current_tab = BUILT_IN
	_gallery.get_node("%Demos").current_tab = _gallery.DEMOS.find("portals")
	var camera := get_viewport().get_camera_3d()
	await play(0.3)
	var places := {}
	for frame in 400:
		await drawn()
		places[camera.get_camera_transform().origin] = true
	var between := places.keys().filter(func(place: Vector3) -> bool: return absf(place.x) < 2.49)
	# The engine applies a reset just before it draws, so the reading on that one frame is stale.
	check(between.size() <= 1, "between the portals at %s" % [between])
	check(places.keys()[-1].x > 0.0, "went through")
	check(places.size() > 385, "stalled for two ticks at most")


func test_the_built_in_method_resets_once_for_a_jump() -> void:
	_gallery.get_node("%Method").current_tab = BUILT_IN
	_gallery.get_node("%Demos").current_tab = _gallery.DEMOS.find("stairs")
	var walker: Node3D = _gallery.get_node("Stage/Stairs/Left/Walker")
	await play(0.3)
	var jumps := []
	walker.get_node("Smooth3D").teleported.connect(func(by: Transform3D) -> void: jumps.append(by))
	walker.position.x -= 0.5
	walker.get_node("Smooth3D").snap_to_target()
	await play(0.5)
	check_eq(jumps.size(), 1, "jumps")


## A release engine can log errors when a control leaves a Container.
func test_controls_are_laid_out_without_containers() -> void:
	for demo: String in ["bodies", "platformer"]:
		_gallery.get_node("%Demos").current_tab = _gallery.DEMOS.find(demo)
		for control in _gallery.find_children("*", "Control", true, false):
			check(not control.get_parent() is Container, str(control.get_path()))


func test_the_sliders_reach_the_engine() -> void:
	_gallery.get_node("%TickRate").value = 30
	_gallery.get_node("%FrameCap").value = 45
	check_eq([Engine.physics_ticks_per_second, Engine.max_fps], [30, 45], "rate and cap")
