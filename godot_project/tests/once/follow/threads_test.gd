extends FollowCase
## Level streaming, and scripts in sub-thread process groups.

const MOVER := """extends Node%s
var by
var speed
func _physics_process(_delta):
	position.x += 1
	$Smooth.max_speed = position.x
	speed = $Smooth.get_velocity().x
	if position.x == 10:
		transform = by * transform
		$Smooth.warp(by)
"""


func test_a_scene_is_loaded_and_instantiated_on_worker_threads(dim: Dim) -> void:
	var path := "user://threads_test_%d.tscn" % OS.get_process_id()
	var root = dim.make("Node")
	smooth_under(dim, root, {offset = dim.vec(0, 2)}).owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, path)

	var stream := func():
		var loaded: PackedScene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
		for _copy in 300:
			var level := loaded.instantiate()
			level.get_child(0).snap_to_target()
			level.free()
		return loaded.instantiate()
	var threads := [Thread.new(), Thread.new()]
	for thread: Thread in threads:
		thread.start(stream)
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var look := func(): check_near(smooth.global_position.x, shown_tick())
	await play(60, func(): body.position.x = tick, look)
	for thread: Thread in threads:
		var level = thread.wait_to_finish()
		add_child(level)
		await frames(2)
		check_near(level.get_child(0).global_position, dim.vec(0, 2))
	DirAccess.remove_absolute(path)


func test_many_thread_groups_may_use_one_node(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var use := func() -> void:
		for _call in 200:
			smooth.snap_to_target()
			smooth.get_velocity()
			smooth.max_speed = 3
	await ticks(2)
	body.position.x = 5
	for _index in 16:
		var user: Node = preload("res://tests/support/meddler.gd").new()
		user.process_thread_group = PROCESS_THREAD_GROUP_SUB_THREAD
		user.chore = use
		add_child(user)
	await ticks(3)
	check_eq([smooth.max_speed, smooth.global_position.x], [3.0, 5.0])


func test_nodes_in_sub_thread_groups(dim: Dim) -> void:
	var script := GDScript.new()
	script.source_code = MOVER % dim.suffix
	script.reload()
	await frames()
	var bodies := []
	for _body in 8:
		var body = script.new()
		body.by = dim.shift(100)
		body.process_thread_group = PROCESS_THREAD_GROUP_SUB_THREAD
		smooth_under(dim, body, {name = "Smooth"})
		add_child(body)
		bodies.append(body)
	var look := func():
		for body in bodies:
			var lag := 1 - Engine.get_physics_interpolation_fraction()
			check_near(body.get_child(0).global_position.x, body.position.x - lag)
	await play(20, _nothing, look)
	check_eq(jumps.size(), 8)
	check_near(bodies[0].speed, 60.0, 0.01)
