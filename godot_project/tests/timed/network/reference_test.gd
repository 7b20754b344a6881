extends TestCase
## Bodies that ride on others, and go from one to another.

const SHIP_SPEED := 20.0
const RUN_SPEED := 6.0


func test_the_path_is_unbroken_whenever_the_client_reparents(dim: Dim) -> void:
	for way: String in ["before", "on time", "never", "relative_to"]:
		var worlds := TwoWorlds.new(dim, self)
		var ships := worlds.add_pair("Ship")
		var crew := worlds.add_pair("Crew", "CharacterBody")
		_sail(worlds, ships[0], crew[0])
		var sync: Node = crew[1].get_node("Sync")
		await worlds.watch(1.5)
		for homes: Array in [ships, worlds.sides]:
			await ticks()
			if way == "relative_to":
				crew[0].get_node("Sync").relative_to = ships[0] if homes == ships else null
			else:
				crew[0].reparent(homes[0])
			if way == "before":
				crew[1].reparent(homes[1])
			elif way == "on time":
				var time: float = crew[0].get_node("Sync").clock.sender_time
				sync.clock.call_at(time, crew[1].reparent.bind(homes[1]))
			await worlds.watch(0.7, _check_place.bind(crew, 0.002, way))
		worlds.free()


func test_it_holds_on_a_bad_link_and_for_a_late_joiner(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.spoil_links()
	var ships := worlds.add_pair("Ship")
	var crew := worlds.add_pair("Crew", "CharacterBody")
	_sail(worlds, ships[0], crew[0])
	await worlds.watch(1.5)
	for turn in 7:
		crew[0].get_node("Sync").relative_to = null if turn % 2 else ships[0]
		await worlds.watch(0.3, _check_place.bind(crew, 0.01, "turn %d" % turn))
	var late := worlds.add_client()
	worlds.add_body("Ship", "Node", late)
	crew[1] = worlds.add_body("Crew", "CharacterBody", late)
	await worlds.watch(1.5)
	await worlds.watch(0.3, _check_place.bind(crew, 0.01, "late"))


func test_a_body_at_rest_on_a_deck_stays_there_through_a_change_of_authority(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.add_client()
	var crates := worlds.add_pair("Crate")
	var ships := worlds.add_pair("Ship")
	var spot: Variant = dim.shift(2, 1)
	worlds.each_tick = func(delta: float) -> void:
		ships[0].transform = dim.xform(
			ships[0].position + dim.vec(delta * 9, 0), ships[0].position.x / 9
		)
		for index in 2:
			if crates[index].is_multiplayer_authority():
				crates[index].transform = ships[index].transform * spot
	for index in 3:
		crates[index].get_node("Sync").relative_to = ships[index]
	var probe := func(): check_near(crates[2].transform, ships[2].transform * spot, 0.001)
	await worlds.watch(1.5)
	await worlds.watch(0.5, probe)
	await ticks()
	for crate: Node in crates:
		crate.set_multiplayer_authority(2)
	await worlds.watch(1.5, probe)


func test_the_authority_knows_what_was_drawn(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var ships := worlds.add_pair("Ship")
	var crew := worlds.add_pair("Crew", "CharacterBody")
	var syncs := crew.map(func(body): return body.get_node("Sync"))
	syncs[0].precision = 0.05
	syncs[1].clock.min_delay = 0.3
	var age := [0.0]
	worlds.each_tick = func(delta: float) -> void:
		age[0] += delta
		ships[0].transform = dim.xform(dim.vec(SHIP_SPEED * age[0], 0), age[0])
		crew[0].global_position = ships[0].transform * dim.vec(sin(7 * age[0]), 1)
	await worlds.watch(1.5)
	var probe := func() -> void:
		var time: float = syncs[1].clock.playback_time
		check_near(syncs[0].sample_global(time), crew[1].global_transform, 0.002)
		check_near(syncs[0].sample(time), syncs[1].sample(time), 0.002)
	await worlds.watch(0.5, probe)
	syncs[0].relative_to = ships[0]
	await worlds.watch(0.7)
	await worlds.watch(0.5, probe)


func test_a_missing_reference_gets_one_warning_and_is_found_when_it_comes(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var crew := worlds.add_pair("Crew")
	var rafts := [dim.make("Node"), dim.make("Node")]
	for raft: Node in rafts:
		raft.name = "Raft"
	worlds.server.add_child(rafts[0])
	crew[0].get_node("Sync").relative_to = rafts[0]
	crew[0].position.x = 3
	expect_warning('relative to "Raft", which is not here')
	await worlds.watch(5.0)
	rafts[1].position.x = 10
	worlds.client.add_child(rafts[1])
	await worlds.watch(1.0)
	check_near(crew[1].position.x, 13.0)


func test_a_local_character_stands_still_on_a_remote_deck(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var ships := worlds.add_pair("Ship", "AnimatableBody")
	var scale := 1.0 if dim.is_3d else 50.0
	var down := -scale if dim.is_3d else scale
	var player: Node = dim.make("CharacterBody")
	for pair: Array in [[ships[1], dim.vec(40, 1, 40)], [player, dim.vec(1, 1, 1)]]:
		var collider: Node = dim.make("CollisionShape")
		collider.shape = BoxShape3D.new() if dim.is_3d else RectangleShape2D.new()
		collider.shape.size = pair[1] * scale
		pair[0].add_child(collider)
	var look: Node = dim.make("Smooth")
	player.add_child(look)
	player.position.y = -1.1 * down
	worlds.client.add_child(player)
	look.relative_to = ships[1]
	var speed := [0.0]
	worlds.each_tick = func(delta: float) -> void:
		if player.is_on_floor():
			speed[0] = minf(10 * scale, speed[0] + 5 * scale * delta)
		ships[0].position.x += speed[0] * delta
		player.velocity.y += 10 * down * delta
		player.move_and_slide()
	await worlds.watch(6.0)
	var seen := await worlds.watch(2.0, func(): return look.global_position.x - ships[1].position.x)
	var places := seen.map(func(frame): return frame[1] / scale)
	check(player.is_on_floor() and speed[0] == 10 * scale)
	check_near(places.max() - places.min(), 0.0, 0.002)


## Whatever its parent, the crew's x is its speed times its sender's time.
func _sail(worlds: TwoWorlds, ship: Node, crew: Node) -> void:
	var clock: SmoothClock = ship.get_node("Sync").clock
	var start := clock.sender_time
	crew.set_meta("start", start)
	worlds.each_tick = func(_delta: float) -> void:
		ship.position.x = 50 + SHIP_SPEED * (clock.sender_time - start)
		crew.global_position.x = (SHIP_SPEED + RUN_SPEED) * (clock.sender_time - start)


func _check_place(crew: Array, tolerance: float, what: String) -> void:
	var time: float = crew[1].get_node("Sync").get_playback_time() - crew[0].get_meta("start")
	check_near(crew[1].global_position.x, (SHIP_SPEED + RUN_SPEED) * time, tolerance, what)
