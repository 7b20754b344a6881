extends TestCase
## Packets, their size, and unusual connections.


func test_a_moving_body_takes_few_bytes(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var pairs := range(200).map(func(index): return worlds.add_pair("Body%d" % index))
	for pair: Array in pairs:
		pair[0].position = dim.vec(random.randf() * 200, random.randf() * 200, random.randf() * 200)
	worlds.each_tick = func(delta: float) -> void:
		for pair: Array in pairs:
			pair[0].transform *= dim.xform(dim.vec(delta, 0), delta)
	var limits := {0.0: 25.5, 0.002: 12.8} if dim.is_3d else {0.0: 13.4, 0.002: 7.7}
	for precision: float in limits:
		for pair: Array in pairs:
			pair[0].get_node("Sync").precision = precision
		await ticks(15)
		var before := worlds.ends[1].bytes_received
		await ticks(30)
		var each := (worlds.ends[1].bytes_received - before) / 10.0 / pairs.size()
		check_near(each, limits[precision] - 0.3, 0.3, "bytes at %s" % precision)
		check_near(pairs[-1][1].position, pairs[-1][0].position, 0.15)


func test_another_version_gets_one_warning(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	await worlds.watch(0.2)
	expect_warning("Use the same version of Smooth")
	for text: String in ["f5534d4f030000", "f5534d4f02"]:
		worlds.server.multiplayer.send_bytes(text.hex_decode())
	pair[0].position.x = 4
	await worlds.watch(0.5)
	check_eq(pair[1].position.x, 4)


func test_without_a_peer_every_body_is_local(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var old: Node = worlds.add_pair("Old", "RigidBody")[1]
	await worlds.watch(0.3)
	check(old.freeze)
	worlds.client.multiplayer.multiplayer_peer = null
	var solo := worlds.add_body("Solo", "RigidBody", worlds.client)
	solo.collision_mask = 0
	solo.linear_velocity = dim.vec(1, 0)
	await worlds.watch(0.5)
	check(not old.freeze and not solo.freeze and solo.position.x > 0.4)


func test_a_game_may_poll_on_a_thread(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	var api := worlds.client.multiplayer
	pair[0].position.x = 4
	get_tree().multiplayer_poll = false
	var poll := func() -> void:
		worlds.server.multiplayer.poll()
		WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(api.poll))
	await worlds.watch(0.4, poll)
	get_tree().multiplayer_poll = true
	check_eq(pair[1].position.x, 4)


func test_ids_are_used_again_for_other_bodies(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.spoil_links()
	for index in 30:
		var pair := worlds.add_pair("Body%d" % (index % 4))
		pair[0].position.x = index
		await worlds.watch(0.4)
		check_eq(pair[1].position.x, index)
		pair.map(func(body): body.free())


func test_a_sender_that_changes_its_clock_is_followed_at_once(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	var own := SmoothClock.new()
	own.manual = true
	var resyncs := []
	pair[1].get_node("Sync").clock.resynced.connect(func(): resyncs.append(true))
	worlds.each_tick = func(delta: float) -> void:
		own.advance(delta)
		pair[0].position.x += delta
	await worlds.watch(1.0)
	pair[0].get_node("Sync").clock = own
	await worlds.watch(0.1)
	check_eq(resyncs.size(), 1)
	check_near(pair[1].get_node("Sync").clock.sender_time, own.sender_time - 0.03, 0.02)


## As it does with --fixed-fps, or while a movie is recorded.
func test_a_sender_whose_time_runs_off_gets_one_warning(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	var own := SmoothClock.new()
	own.manual = true
	pair[0].get_node("Sync").clock = own
	worlds.each_tick = func(delta: float) -> void:
		own.advance(delta / 2)
		pair[0].position.x += delta
	expect_warning("--fixed-fps")
	await worlds.watch(12.0)
	check_near(pair[1].position.x, pair[0].position.x, 1.5)


func test_a_copy_of_a_played_body_is_as_it_was_authored(dim: Dim) -> void:
	for kind: String in ["RigidBody", "AnimatableBody"]:
		var holder: Node = dim.make("Node")
		add_child(holder)
		var rig := SyncRig.new(dim, holder, kind)
		var read := func(body: Node) -> Array:
			var names := ["freeze", "freeze_mode", "sync_to_physics", "physics_interpolation_mode"]
			return names.map(body.get) + [body.get_meta_list()]
		var authored: Array = read.call(rig.body)
		rig.body.owner = holder
		rig.cruise(0, 1)
		await frames(2)
		var playing: Array = read.call(rig.body)
		var scene := PackedScene.new()
		scene.pack(holder)
		for copy: Node in [scene.instantiate(), scene.instantiate(), holder.duplicate()]:
			check_eq(read.call(copy.get_child(0)), authored, kind)
			copy.free()
		check(read.call(rig.body) == playing and playing != authored)
