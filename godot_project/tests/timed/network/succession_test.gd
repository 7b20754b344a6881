extends TestCase
## Bodies that are replaced, or come into view again, are never drawn in an old place.

const FAR := 1000.0


func test_a_new_body_at_an_old_path(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var bodies := worlds.add_pair("Cart")
	worlds.each_tick = func(delta: float) -> void: bodies[0].position.x += 5 * delta
	var level := 0
	# The seconds after which the server and the client each load the next level.
	for waits: Array in [[0.0, 0.0], [0.5, 0.0], [0.0, 0.5], [0.1, 0.0]]:
		await worlds.watch(1.0)
		level += 1
		var old: int = bodies[1].get_instance_id()
		for side in 2:
			var replace := func() -> void:
				bodies[side].free()
				bodies[side] = worlds.add_body("Cart", "Node", worlds.sides[side])
				bodies[side].position.x = level * FAR
			get_tree().create_timer(waits[side]).timeout.connect(replace)
		var place := func() -> float:
			return INF if bodies[1].get_instance_id() == old else bodies[1].position.x
		for frame in await worlds.watch(1.2, place):
			check(frame[1] >= level * FAR, "%s after %s" % [frame[1], waits])
		check(bodies[1].position.x > level * FAR + 1, "it plays, after %s" % [waits])


func test_a_body_that_only_the_client_has_replaced(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var bodies := worlds.add_pair("Cart")
	bodies[0].position.x = 7
	await worlds.watch(1.0)
	bodies[1].free()
	var new := worlds.add_body("Cart", "Node", worlds.client)
	await worlds.watch(2.2)
	check_eq(new.position.x, 7.0)


func test_a_body_that_is_seen_again(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var bodies := worlds.add_pair("Spy")
	var shown := MultiplayerSynchronizer.new()
	shown.replication_config = SceneReplicationConfig.new()
	shown.name = "Shown"
	bodies[1].add_child(shown.duplicate())
	bodies[0].add_child(shown)
	worlds.each_tick = func(delta: float) -> void: bodies[0].position.x += delta
	await worlds.watch(1.0)
	shown.public_visibility = false
	await worlds.watch(0.5)
	bodies[0].position.y = FAR
	await worlds.watch(0.5)
	shown.public_visibility = true
	for frame in await worlds.watch(1.0, func() -> float: return bodies[1].position.y):
		check(frame[1] in [0.0, FAR], "drawn at %s" % frame[1])
	check_eq(bodies[1].position.y, FAR)
