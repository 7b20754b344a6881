extends TestCase
## What is drawn, and when: floors, teleports, prediction, props and rounding.


func test_without_extrapolation_a_floor_is_never_passed(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.spoil_links()
	var pair := worlds.add_pair("Runner")
	pair[1].get_node("Sync").max_extrapolation = 0.0
	var age := [0.0]
	worlds.each_tick = func(delta: float) -> void:
		age[0] += delta
		var flight := fmod(age[0], 1.07)
		pair[0].position = dim.vec(5 * age[0], maxf(0, 8 * flight - 10 * flight * flight))
	var heights := (
		(await worlds.watch(6.0, func(): return pair[1].position.y))
		. map(func(frame): return frame[1])
	)
	check(heights.min() > -1e-6 and heights.max() > 1.5, str(heights.min()))


func test_a_teleport_shows_in_the_frame_of_its_stamp(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	var syncs := pair.map(func(body): return body.get_node("Sync"))
	worlds.each_tick = func(delta: float) -> void: pair[0].position.x += 7 * delta
	await worlds.watch(1.5)
	var called := [0.0]
	for phase in 3:
		await ticks(1 + (phase - Engine.get_physics_frames() % 3 + 3) % 3)
		pair[0].position.y += 10
		syncs[0].teleport()
		syncs[1].clock.call_at(syncs[0].clock.sender_time, called.fill.bind(pair[0].position.y))
		await worlds.watch(0.6, func(): check_eq(pair[1].position.y, called[0]))
	check_eq(called[0], 30)


func test_a_slow_prop_does_not_delay_the_player(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var players := worlds.add_pair("Player")
	var props := worlds.add_pair("Prop")
	var clock: SmoothClock = players[1].get_node("Sync").clock
	players[0].get_node("Sync").send_rate = 60
	props[0].get_node("Sync").send_rate = 2
	worlds.each_tick = func(delta: float) -> void:
		players[0].position.x += 5 * delta
		props[0].position.x += delta
	await worlds.watch(4.0)
	check(clock.buffer_delay < 0.02 + get_process_delta_time(), str(clock.buffer_delay))
	check_eq(players[1].get_node("Sync").get_playback_time(), clock.playback_time)
	check(props[1].get_node("Sync").get_playback_time() < clock.sender_time - 0.49)
	var seen := await worlds.watch(1.5, func(): return props[1].position.x)
	check_near(TwoWorlds.unevenness(seen, 1.0), 0.0, 0.101)


func test_a_predicted_body_is_left_alone_and_hears_of_each_snapshot(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.add_client()
	worlds.spoil_links()
	var bodies := worlds.add_pair("Player", "RigidBody")
	var syncs := bodies.map(func(body): return body.get_node("Sync"))
	var heard := [[], [], []]
	for index in 3:
		syncs[index].predicted_by = 2
		syncs[index].snapshot_received.connect(func(time, at): heard[index].append([time, at]))
	bodies[0].linear_velocity = dim.vec(5, 0)
	bodies[1].linear_velocity = dim.vec(0, 3)
	await worlds.watch(1.0)
	var called := [false]
	syncs[1].clock.call_at(syncs[0].clock.sender_time, called.fill.bind(true))
	heard[1].clear()
	await worlds.watch(0.8)
	check(called[0], "the clock runs")
	check_eq(bodies.map(func(body): return body.freeze), [false, false, true])
	check(bodies[1].position.x == 0 and bodies[1].position.y > 1 and bodies[2].position.x > 5)
	check(heard[0].is_empty() and heard[2].is_empty() and heard[1].size() >= 10)
	for index in heard[1].size():
		check(index == 0 or heard[1][index][0] > heard[1][index - 1][0], "times only rise")
	for snapshot: Array in heard[1].slice(-8):
		check_near(snapshot[1], syncs[0].sample(snapshot[0]))
	syncs[1].predicted_by = 0
	await worlds.watch(1.0)
	check(bodies[1].freeze)
	check_near(bodies[1].position, bodies[2].position, 1.5)


func test_a_rounded_body_comes_to_rest_exactly(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	pair[0].get_node("Sync").precision = 0.5
	for tick in 30:
		await ticks()
		pair[0].transform = dim.xform(dim.vec(0.123 * tick, 0.77), 0.0123 * tick)
	await worlds.watch(1.2)
	check_eq(pair[1].position, pair[0].position)
	check_near(pair[1].transform, pair[0].transform, 1e-6)


func test_an_origin_shift_of_less_than_a_snapshots_travel_is_unbroken(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	worlds.each_tick = func(delta: float) -> void: pair[0].position.x += 20 * delta
	await worlds.watch(1.5)
	var shifted := [0.0]
	var probe := func(): return pair[1].position.x + shifted[0]
	var seen := await worlds.watch(0.3, probe)
	await ticks()
	pair[0].position.x -= 0.5
	for side in worlds.sides:
		ClassDB.class_call_static("Smooth" + dim.suffix, "warp_all", side, dim.shift(-0.5))
	shifted[0] = 0.5
	seen.append_array(await worlds.watch(1.5, probe))
	check_near(TwoWorlds.unevenness(seen, 20), 0.0, 0.051)
