extends TestCase
## Bodies that change hands.

const SPEED := 12.0


func test_simulation_is_off_during_playback_and_returns_with_authority(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Ball", "RigidBody")
	pair[0].linear_velocity = dim.vec(SPEED, 0)
	await worlds.watch(1.0)
	check(pair[1].freeze and pair[1].freeze_mode == RigidBody3D.FREEZE_MODE_KINEMATIC)
	check(not pair[0].freeze)
	_hand_to_client(pair)
	await worlds.watch(3.0)
	check(pair[0].freeze and not pair[1].freeze)
	check_eq(pair[1].freeze_mode, RigidBody3D.FREEZE_MODE_STATIC)
	check_eq(pair[1].physics_interpolation_mode, PHYSICS_INTERPOLATION_MODE_INHERIT)
	check_near(pair[1].linear_velocity, dim.vec(SPEED, 0), 0.1)
	# Packets are read once a frame, so a long frame adds to the delay.
	var delay: float = (pair[1].position.x - pair[0].position.x) / SPEED
	check_near(delay, 0.1, maxf(0.05, get_process_delta_time() / 2))


## The new authority starts from a past pose and is shown late, so two delays have to be made up.
func test_the_others_make_up_for_a_handover_at_close_to_full_speed(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.add_client()
	var bodies := worlds.add_pair("Ball", "RigidBody")
	bodies[0].linear_velocity = dim.vec(SPEED, 0)
	for body: Node in bodies:
		# The first word has to cross two links, each of which is read once a frame.
		body.get_node("Sync").max_extrapolation = maxf(0.25, 5 * get_process_delta_time())
	await worlds.watch(2.0)
	await ticks()
	_hand_to_client(bodies)
	var seen := await worlds.watch(
		3.0, func(): return bodies.map(func(body): return body.position.x)
	)
	for index: int in [0, 2]:
		var own := seen.map(func(frame): return [frame[0], frame[1][index]])
		for frame in range(1, own.size()):
			var speed: float = (
				(own[frame][1] - own[frame - 1][1]) / (own[frame][0] - own[frame - 1][0])
			)
			check_near(speed / SPEED, 0.8, 0.26, "peer %d in frame %d" % [index + 1, frame])
		var last: Array[Array] = []
		last.assign(own.slice(-3))
		check_near(TwoWorlds.unevenness(last, SPEED), 0.0, 0.051, "it is over")


func test_a_new_authority_goes_on_from_the_drawn_place(dim: Dim) -> void:
	for phase in 6:
		var worlds := TwoWorlds.new(dim, self)
		var pair := worlds.add_pair("Ball", "RigidBody")
		pair[0].linear_velocity = dim.vec(SPEED, 0)
		await worlds.watch(1.0 + phase / 60.0)
		_hand_to_client(pair)
		var places := [pair[1].position.x]
		worlds.each_tick = func(_delta: float) -> void: places.append(pair[1].position.x)
		await worlds.watch(0.3)
		for index in range(1, places.size()):
			check(places[index] >= places[index - 1], "it never steps back")
		worlds.free()


## Word of a handover comes late if it has to be sent again, and playback has stopped by then.
func test_a_new_authority_that_hears_late_goes_on_at_the_last_velocity(dim: Dim) -> void:
	for limit: float in [0.25, 0.0]:
		for wait: float in [0.45, 0.8, 1.4, 2.5]:
			var worlds := TwoWorlds.new(dim, self)
			var pair := worlds.add_pair("Ball", "RigidBody")
			pair[0].linear_velocity = dim.vec(SPEED, 0)
			pair[1].get_node("Sync").max_extrapolation = limit
			await worlds.watch(1.0)
			_hand_to_client([pair[0]])
			await worlds.watch(wait)
			_hand_to_client([pair[1]])
			await worlds.watch(0.3)
			var what := "after %s s, guessing for %s s" % [wait, limit]
			check_near(pair[1].linear_velocity, dim.vec(SPEED, 0), 0.01, what)
			worlds.free()


func test_a_body_that_has_come_to_rest_is_handed_over_at_rest(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Ball", "RigidBody")
	pair[0].linear_velocity = dim.vec(SPEED, 0)
	await worlds.watch(0.5)
	pair[0].linear_velocity = dim.vec(0, 0)
	await worlds.watch(1.5)
	_hand_to_client(pair)
	await worlds.watch(0.3)
	check(not pair[1].freeze)
	check_eq(pair[1].linear_velocity, dim.vec(0, 0))


func test_a_client_sends_to_a_server_that_does_not_relay(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.server.multiplayer.server_relay = false
	var pair := worlds.add_pair("Body")
	_hand_to_client(pair)
	worlds.each_tick = func(delta: float) -> void: pair[1].position.x += SPEED * delta
	await worlds.watch(1.0)
	check_near(pair[0].position.x, pair[1].position.x, 0.3 * SPEED)


func test_a_remote_body_at_rest_carries_nothing_along(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Crate", "RigidBody")
	pair[1].linear_velocity = dim.vec(SPEED, 0)
	pair[1].angular_velocity = dim.spin(1)
	await worlds.watch(1.0)
	var server: Object = PhysicsServer3D if dim.is_3d else PhysicsServer2D
	var state: Object = server.body_get_direct_state(pair[1].get_rid())
	check_near(state.get_velocity_at_local_position(dim.vec(0, 1)), dim.vec(0, 0))


func test_a_body_can_be_thrown_in_the_tick_after_it_is_taken(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Ball", "RigidBody")
	await worlds.watch(1.0)
	_hand_to_client(pair)
	await ticks()
	pair[1].apply_central_impulse(dim.vec(SPEED, 0))
	await worlds.watch(0.3)
	check_near(pair[1].linear_velocity, dim.vec(SPEED, 0), 0.1)


func test_a_body_with_a_clock_of_its_own_keeps_its_speed(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Runner", "CharacterBody")
	for body: Node in pair:
		body.get_node("Sync").clock = SmoothClock.new()
	worlds.each_tick = func(delta: float) -> void: pair[0].position.x += SPEED * delta
	await worlds.watch(1.0)
	await ticks()
	_hand_to_client(pair)
	await worlds.watch(0.3)
	check_near(pair[1].velocity, dim.vec(SPEED, 0), 0.1)


func test_a_teleport_as_authority_changes_is_a_cut_everywhere(dim: Dim) -> void:
	for variant in 8:
		var worlds := TwoWorlds.new(dim, self)
		var pair := worlds.add_pair("Body", "RigidBody" if variant & 1 else "CharacterBody")
		var nodes := pair.map(func(_body): return dim.make("Smooth"))
		for index in 2:
			pair[index].add_child(nodes[index])
		pair[0].get_node("Sync").teleport()
		await worlds.watch(1.0)
		await ticks(variant >> 2)
		_hand_to_client(pair)
		pair[1].global_position += dim.vec(500, 0)
		if variant & 2:
			nodes[1].snap_to_target()
		else:
			pair[1].get_node("Sync").teleport()
		var look := func() -> void:
			for node: Node in nodes:
				check_near(absf(node.global_position.x - 250), 250.0, 0.001, "way %d" % variant)
		await worlds.watch(0.6, look)
		check_near(nodes[0].global_position.x, 500.0)
		worlds.free()


func _hand_to_client(pair: Array) -> void:
	for body: Node in pair:
		body.set_multiplayer_authority(2)
