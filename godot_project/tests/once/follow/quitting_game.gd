extends SceneTree
## A whole game for quitting_test.gd: it changes scene, and quits at the moment it is told to.

var _moment := OS.get_cmdline_user_args()[0]


func _initialize() -> void:
	var level := Node.new()
	for suffix in ["2D", "3D"]:
		var body: Node = ClassDB.instantiate("RigidBody" + suffix)
		level.add_child(body)
		body.owner = level
		for kind in ["Smooth", "Smooth", "SmoothSync"]:
			var node: Node = ClassDB.instantiate(kind + suffix)
			body.add_child(node)
			node.owner = level
		body.get_child(1).damping_mode = 2
	var scene := PackedScene.new()
	scene.pack(level)
	level.free()
	node_added.connect(func(_node): _reach("entering", 0))
	change_scene_to_packed(scene)
	physics_frame.connect(_tick.bind(scene))
	process_frame.connect(_reach.bind("frame", 9))


func _tick(scene: PackedScene) -> void:
	_reach("tick", 9)
	_reach.call_deferred("deferred", 9)
	if not current_scene:
		return
	for body in current_scene.get_children():
		var smooth := body.get_child(0)
		smooth.teleported.connect(func(_by): _reach("signal", 9), CONNECT_ONE_SHOT)
		smooth.tree_exiting.connect(func(): smooth.snap_to_target())
		smooth.teleport_through(body.transform, body.transform.translated(body.position))
	if Engine.get_physics_frames() % 4 == 3:
		change_scene_to_packed(scene)
		_reach("scene_change", 5)


func _reach(moment: String, earliest_tick: int) -> void:
	if moment == _moment and Engine.get_physics_frames() >= earliest_tick:
		print("quitting")
		quit()
