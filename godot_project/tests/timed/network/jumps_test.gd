extends TestCase
## SmoothSync together with Smooth nodes: no second delay, teleports and origin shifts.

const SPEED := 12.0


func test_a_smooth_node_adds_no_second_delay(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := _add_cruisers(worlds, dim)
	await worlds.watch(1.0)
	var probe := func() -> float:
		check_near(pair[1].get_node("Smooth").global_transform, pair[1].global_transform)
		return pair[0].get_node("Smooth").global_position.x
	var on_authority := await worlds.watch(1.0, probe)
	check_near(TwoWorlds.unevenness(on_authority, SPEED), 0.0, 0.01)


func test_a_teleport_cuts_the_authoritys_own_smooth_node(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var body: Node = _add_cruisers(worlds, dim)[0]
	var smooth: Node = body.get_node("Smooth")
	var signalled := []
	smooth.teleported.connect(func(by): signalled.append(roundi(by.origin.y)))
	await worlds.watch(0.5)
	await ticks()
	body.get_node("Sync").teleport()
	body.position.y = 100
	await worlds.watch(0.2, func(): check_near(smooth.global_position.y, 100.0))
	check_eq(signalled, [100])


func test_a_smooth_nodes_jump_is_a_cut_for_the_client(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := _add_cruisers(worlds, dim)
	var smooth: Node = pair[0].get_node("Smooth")
	var remote: Node = pair[1].get_node("Smooth")
	remote.damping_mode = remote.DAMPING_SPRING
	var signalled := []
	remote.teleported.connect(func(by): signalled.append(by.origin.y))
	var up: Variant = dim.xform(dim.vec(0, 100))
	var jumps := [
		smooth.snap_to_target, smooth.warp.bind(up), smooth.set.bind("teleport_distance", 9)
	]
	await worlds.watch(1.0)
	for index in jumps.size():
		await ticks()
		jumps[index].call()
		pair[0].position.y += 100
		for frame in await worlds.watch(0.8, func(): return remote.global_position.y):
			check_near(absf(frame[1] - 100 * index - 50), 50.0, 0.01, "jump %d" % index)
		check_near(remote.global_position.y, 100.0 * (index + 1))
	check_eq(signalled.map(roundi), [100, 100, 100])


func test_an_origin_shift_on_both_sides_leaves_the_motion_unbroken(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := _add_cruisers(worlds, dim)
	var crew := worlds.add_pair("Crew", "Node", pair)
	crew[0].position = dim.vec(1, 2)
	var shifted := [0.0]
	var probe := func() -> float:
		check_eq(crew[1].position, dim.vec(1, 2), "the crew")
		return pair[1].get_node("Smooth").global_position.x + shifted[0]
	await worlds.watch(1.5)
	for ticks_late: int in [0, 2]:
		var seen := await worlds.watch(0.3, probe)
		await ticks()
		_shift(dim, worlds.server, pair[0])
		await ticks(ticks_late)
		_shift(dim, worlds.client, pair[1])
		shifted[0] += 300
		seen.append_array(await worlds.watch(1.2, probe))
		check_near(TwoWorlds.unevenness(seen, SPEED), 0.0, 0.06)


func test_a_shift_made_by_moving_the_parent_leaves_the_snapshots_alone(dim: Dim) -> void:
	var world: Node = dim.make("Node")
	add_child(world)
	var rig := SyncRig.new(dim, world)
	rig.cruise(0, 1)
	await frames(2)
	var before: Variant = rig.body.transform
	for move_first: bool in [true, false]:
		if move_first:
			world.position.x -= 300
		_warp_all(dim, world)
		if not move_first:
			world.position.x -= 300
		await frames(2)
		check_near(rig.body.transform, before)


func test_a_shift_is_taken_into_the_parents_space(dim: Dim) -> void:
	var world: Node = dim.make("Node")
	world.transform = dim.xform(dim.vec(5, 6), 1.0, dim.vec(2, 2, 2))
	add_child(world)
	var rig := SyncRig.new(dim, world)
	var outsider := SyncRig.new(dim, self)
	for each: SyncRig in [rig, outsider]:
		each.cruise(0, 1)
	await frames(2)
	var before: Variant = rig.body.global_position
	_warp_all(dim, world)
	await frames(2)
	check_near(rig.body.global_position, before - dim.vec(300, 0))
	check_near(outsider.body.position.x, 10 * outsider.clock.playback_time)


func _add_cruisers(worlds: TwoWorlds, dim: Dim) -> Array:
	var pair := worlds.add_pair("Ship", "CharacterBody")
	for body: Node in pair:
		var smooth: Node = dim.make("Smooth")
		smooth.name = "Smooth"
		body.add_child(smooth)
	worlds.each_tick = func(delta: float) -> void: pair[0].position.x += SPEED * delta
	return pair


func _shift(dim: Dim, root: Node, body: Node) -> void:
	body.position.x -= 300
	_warp_all(dim, root)


func _warp_all(dim: Dim, root: Node) -> void:
	ClassDB.class_call_static("Smooth" + dim.suffix, "warp_all", root, dim.xform(dim.vec(-300, 0)))
