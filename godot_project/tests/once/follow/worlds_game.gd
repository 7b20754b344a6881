extends SceneTree
## Four worlds with a rigid body each, and ten without physics, before and after Smooth is added.

var _calls := []


func _initialize() -> void:
	await process_frame
	for suffix in ["3D", "2D"]:
		await _play(suffix)
	quit()


func _play(suffix: String) -> void:
	var server: Object = PhysicsServer3D if suffix == "3D" else PhysicsServer2D
	var mover: Node = ClassDB.instantiate("Node" + suffix)
	var rider: Node = ClassDB.instantiate("Smooth" + suffix)
	for index in 14:
		var view := SubViewport.new()
		view.own_world_3d = true
		root.add_child(view)
		if index < 4:
			var body: Node = ClassDB.instantiate("RigidBody" + suffix)
			body.can_sleep = false
			view.add_child(body)
			var note := func(_state): _calls.append([suffix, index, rider.position.x])
			server.body_set_force_integration_callback(body.get_rid(), note)
	var before := await _one_tick(suffix)
	var first_id := _next_id(server)
	mover.add_child(rider)
	root.add_child(mover)
	physics_frame.connect(func(): mover.position.x += 1)
	var after := await _one_tick(suffix)
	var order := func(calls: Array): return calls.map(func(it): return it[1])
	var is_in_order: bool = order.call(before) == order.call(after) and after.size() == 4
	var is_first := after.all(func(it): return it[2] == 0)
	# A space takes three ids, and our areas and their shape as many. Ten more would take thirty.
	var spaces := (_next_id(server) - first_id) / 6
	var words := ["in order" if is_in_order else "reordered", "first" if is_first else "late"]
	print("%s: %s, %s, %d new" % ([suffix] + words + [spaces]))


func _one_tick(suffix: String) -> Array:
	for _tick in 5:
		await physics_frame
	_calls.clear()
	await physics_frame
	return _calls.filter(func(it): return it[0] == suffix)


## All servers count their RIDs with one counter.
func _next_id(server: Object) -> int:
	var area: RID = server.area_create()
	server.free_rid(area)
	return area.get_id() >> 32
