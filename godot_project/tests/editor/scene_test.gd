@tool
extends EditorTestCase
## Our nodes run in the editor, for their warnings, and must leave the scene as it is.


func test_opening_and_saving_changes_nothing(dim: Dim) -> void:
	var path := store(_scene(dim))
	var written := FileAccess.get_file_as_string(path)
	await open(path)
	await ticks(5)
	check_eq(_without_header(save()), _without_header(written))


func test_a_new_node_saves_no_property(dim: Dim) -> void:
	var body := await open(store(add(null, dim.make("CharacterBody"), "Body")))
	add(body, dim.make("Smooth"), "Smooth")
	add(body, dim.make("SmoothSync"), "Sync")
	await ticks(5)
	var properties := Array(save().split("\n")).filter(func(line: String): return " = " in line)
	check_eq(properties, [])


func test_nodes_do_not_move(dim: Dim) -> void:
	var level := await open(store(_scene(dim)))
	var nodes := level.find_children("*", "Node" + dim.suffix)
	var transforms := func() -> Array: return nodes.map(func(node: Node): return node.transform)
	var body := level.get_node("Body")
	for step in 5:
		body.position += dim.vec(3, 1)
		var before: Array = transforms.call()
		await ticks(2)
		await frames(2)
		check_eq(transforms.call(), before)
		check_near(level.get_node("Body/Plain/Look").global_transform, body.global_transform)
	check_eq(level.get_node("Follower").position, dim.vec(7, 8))


func _scene(dim: Dim) -> Node:
	var level: Node = add(null, dim.make("Node"), "Level")
	var body: Node = add(level, dim.make("RigidBody"), "Body")
	body.transform = dim.xform(dim.vec(10, 20), 0.5)
	add(add(body, dim.make("Smooth"), "Plain"), visual(dim), "Look")
	var sync: Node = add(body, dim.make("SmoothSync"), "Sync")
	sync.replicate = false
	sync.clock = ClassDB.instantiate(&"SmoothClock")
	sync.clock.min_delay = 0.25

	var follower: Node = add(level, dim.make("Smooth"), "Follower")
	follower.position = dim.vec(7, 8)
	follower.target = body
	follower.relative_to = level
	follower.offset = dim.vec(0, 2)
	follower.followed_channels = 1
	follower.damping_mode = 2
	follower.damping_ratio = 0.5
	add(follower, dim.make("Camera"), "Camera")
	return level


## The editor gives the file an identifier there.
func _without_header(scene: String) -> String:
	return scene.substr(scene.find("\n"))
