extends TestCase
## A server and a client over Godot's multiplayer API, at every frame rate.

const SPEED := 12.0


func test_every_kind_of_body_moves_evenly(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pairs := ["Node", "CharacterBody", "AnimatableBody", "RigidBody"].map(
		func(kind: String) -> Array: return worlds.add_pair(kind, kind)
	)
	pairs[3][0].linear_velocity = dim.vec(SPEED, 0)
	pairs[3][0].collision_mask = 0
	worlds.each_tick = func(delta: float) -> void:
		for index in 3:
			pairs[index][0].position.x += SPEED * delta
	await worlds.watch(1.5)
	for pair: Array in pairs:
		var seen := await worlds.watch(0.5, func(): return pair[1].position.x)
		check_near(TwoWorlds.unevenness(seen, SPEED), 0.0, 0.051, pair[1].name)
		var delay: float = (pair[0].position.x - pair[1].position.x) / SPEED
		check_near(delay, 0.08, 0.025 + get_process_delta_time(), pair[1].name)


func test_a_rest_is_exact_and_silent_though_packets_are_lost(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	worlds.each_tick = func(delta: float) -> void: pair[0].position.x += SPEED * delta
	await worlds.watch(1.0)
	worlds.ends[0].losing = true
	await ticks(4)
	worlds.each_tick = func(_delta: float) -> void: pass
	pair[0].transform = dim.xform(pair[0].position, 1.0, dim.vec(1, 2, 3))
	await worlds.watch(1.0)
	check_eq(pair[1].position, pair[0].position)
	check_near(pair[1].transform, pair[0].transform, 1e-5)
	var sent: int = worlds.ends[0].packets_sent + worlds.ends[1].packets_sent
	await worlds.watch(2.0)
	check_eq(worlds.ends[0].packets_sent + worlds.ends[1].packets_sent, sent)


func test_a_dead_stop_barely_overshoots_and_a_start_does_not_crawl(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	for phase in 3:
		var start: float = pair[0].position.x
		await ticks(120 + phase)
		worlds.each_tick = func(delta: float) -> void:
			pair[0].position.x = minf(pair[0].position.x + 20 * delta, start + 20)
		var seen := await worlds.watch(1.7, func(): return pair[1].position.x - start)
		worlds.each_tick = func(_delta: float) -> void: pass
		check_near(seen.map(func(frame): return frame[1]).max(), 20.0, 0.4)
		var under_way := seen.filter(func(frame): return frame[1] > 0.01 and frame[1] < 19.5)
		check_near(under_way[-1][0] - under_way[0][0], 0.97, 0.03 + 2 * get_process_delta_time())


func test_the_rate_is_rounded_to_ticks_and_nodes_share_packets(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pairs := range(10).map(func(index): return worlds.add_pair("Body%d" % index))
	worlds.each_tick = func(delta: float) -> void:
		for pair: Array in pairs:
			pair[0].get_node("Sync").send_rate = 14.0
			pair[0].position.x += delta
	await ticks(30)
	var before: int = worlds.ends[0].packets_sent
	await ticks(120)
	check_eq(worlds.ends[0].packets_sent - before, 30)


func test_a_late_node_gets_a_resting_pose(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.add_body("Crate", "Node", worlds.server).position.x = 5
	await worlds.watch(1.0)
	var late := worlds.add_body("Crate", "Node", worlds.client)
	await worlds.watch(0.3)
	check_eq(late.position.x, 5.0)


func test_all_bodies_show_one_instant_and_crew_stay_on_deck(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var ships := worlds.add_pair("Ship")
	var crew := worlds.add_pair("Crew", "CharacterBody", ships)
	var escorts := worlds.add_pair("Escort")
	escorts[0].get_node("Sync").send_rate = 10.0
	crew[0].position = dim.vec(0, 2)
	worlds.each_tick = func(delta: float) -> void:
		ships[0].transform = dim.xform(ships[0].position, ships[0].position.x / 10)
		ships[0].position.x += SPEED * delta
		escorts[0].position.x = ships[0].position.x
		crew[0].position.x += delta
	await worlds.watch(1.0)
	var probe := func() -> void:
		check_near(escorts[1].position.x, ships[1].position.x, 0.01)
		check_near(crew[1].position, dim.vec(ships[1].position.x / SPEED, 2), 0.01)
	await worlds.watch(1.0, probe)


func test_only_the_authority_is_believed(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	pair[0].set_multiplayer_authority(7)
	pair[1].set_multiplayer_authority(2)
	worlds.each_tick = func(delta: float) -> void: pair[1].position.x += delta
	await worlds.watch(0.5)
	check(worlds.ends[1].packets_sent > 5)
	check_eq(pair[0].position.x, 0.0)


func test_a_resting_body_is_not_written_but_is_put_back(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	pair[1].set_script(preload("res://tests/support/meddler.gd"))
	pair[1].set_notify_local_transform(true)
	pair[0].position.x = 3
	await worlds.watch(1.0)
	var writes: int = pair[1].writes
	await worlds.watch(0.5)
	check(writes > 0 and pair[1].writes == writes)
	pair[1].position.x = -1
	await worlds.watch(0.1)
	check_eq(pair[1].position.x, 3.0)


func test_a_teleported_rigid_body_is_never_seen_between_or_back(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Ball", "RigidBody")
	await worlds.watch(1.0)
	pair[0].position.x = 100
	pair[0].get_node("Sync").teleport()
	var arrived := false
	for frame in await worlds.watch(0.6, func(): return pair[1].position.x):
		arrived = arrived or frame[1] > 0.01
		check_near(frame[1], 100.0 if arrived else 0.0)
	check(arrived)


func test_visibility_follows_the_synchronizer_and_its_filters(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Spy")
	for body: Node in pair:
		var synchronizer := MultiplayerSynchronizer.new()
		synchronizer.name = "Visibility"
		synchronizer.replication_config = SceneReplicationConfig.new()
		synchronizer.public_visibility = false
		body.add_child(synchronizer)
	var visibility: MultiplayerSynchronizer = pair[0].get_node("Visibility")
	var allowed := [false]
	var steps := [
		[func(): pass, false],
		[visibility.set_visibility_for.bind(2, true), true],
		[visibility.add_visibility_filter.bind(func(id): return id == 2 and allowed[0]), false],
		[allowed.fill.bind(true), true],
		[visibility.set_visibility_for.bind(2, false), false],
		[visibility.set_visibility_public.bind(true), true],
	]
	for step: Array in steps:
		step[0].call()
		await frames(2)
		if not step[1]:
			pair[0].position.x += 1
		await worlds.watch(0.8)
		check_eq(pair[1].position == pair[0].position, step[1], str(steps.find(step)))


func test_the_clock_ignores_pause_and_time_scale(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var clocks := worlds.add_pair("Body").map(func(body): return body.get_node("Sync").clock)
	await worlds.watch(0.5)
	check_eq(clocks[0].playback_time, clocks[0].sender_time)
	Engine.time_scale = 0.0
	get_tree().paused = true
	var seen := await worlds.watch(0.5, func(): return clocks[1].playback_time)
	Engine.time_scale = 1.0
	get_tree().paused = false
	check_near(TwoWorlds.unevenness(seen, 1.0), 0.0, 0.051)
	check_near(clocks[0].sender_time - clocks[1].sender_time, 0.03, 0.02 + seen[1][0] - seen[0][0])


func test_a_played_back_character_has_its_velocity(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var bodies := worlds.add_pair("Walker", "CharacterBody")
	worlds.each_tick = func(delta: float) -> void: bodies[0].position.x += 3 * delta
	await worlds.watch(2.0)
	check_near(bodies[1].velocity, dim.vec(3, 0), 1e-3)
	worlds.each_tick = func(_delta: float) -> void: pass
	await worlds.watch(2.0)
	check_eq(bodies[1].velocity, dim.vec(0, 0))


func test_a_collider_is_never_played_back_without_a_volume(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var sent := worlds.add_body("Ball", "Node", worlds.server)
	var played := worlds.add_body("Ball", "RigidBody", worlds.client)
	var place: Variant = dim.vec(4, 0)
	sent.transform = dim.shift(0).scaled(dim.vec(0, 0, 0)).translated(place)
	await worlds.watch(1.0)
	check_eq(played.position, place)
	check(played.scale.x > 0.0 and played.scale.x < 0.03)
