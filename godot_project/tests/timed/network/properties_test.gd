extends TestCase
## Properties on the pose's timeline.

const Carrier := preload("carrier.gd")
const LIST: Array[NodePath] = [^".:aim", ^".:health", ^".:animation", ^".:anything"]


func test_values_are_played_at_the_poses_instant(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := _add_carriers(worlds)
	worlds.each_tick = func(_delta: float) -> void:
		pair[0].position.x += 1
		pair[0].aim = pair[0].position.x / 10
		pair[0].health = roundi(pair[0].position.x)
		pair[0].anything = Color(pair[0].aim, 0, 1)
	await worlds.watch(2.0)
	var probe := func() -> void:
		var x: float = pair[1].position.x
		check_near(pair[1].aim, x / 10, 0.001)
		check_near(pair[1].anything, Color(x / 10, 0, 1), 0.001)
		check(pair[1].health in [floori(x - 0.001), floori(x + 0.001)], "health")
	await worlds.watch(1.0, probe)


func test_a_blended_value_keeps_pace_with_the_pose_through_a_loss(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := _add_carriers(worlds)
	worlds.each_tick = func(_delta: float) -> void:
		pair[0].position.x += 1
		pair[0].aim = pair[0].position.x / 10
		pair[0].anything = Quaternion(Vector3.UP, pair[0].aim / 10)
	var probe := func() -> void:
		var x: float = pair[1].position.x
		check_near(pair[1].aim, x / 10, 0.001)
		check_near(pair[1].anything, Quaternion(Vector3.UP, x / 100), 0.001)
	await worlds.watch(2.0)
	for end in worlds.ends:
		end.losing = true
	await worlds.watch(0.3, probe)
	var sync: Node = pair[1].get_node("Sync")
	check(pair[1].aim > 0.0 and sync.get_playback_velocity().x > 0.0, "it is still going")


func test_no_change_is_lost_on_a_bad_link(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.spoil_links()
	var pair := _add_carriers(worlds)
	await worlds.watch(0.6)
	for tick in 60:
		await ticks()
		pair[0].animation = StringName("pose%d" % tick)
		pair[0].aim = sin(tick)
	await worlds.watch(1.0)
	check_eq(pair[1].animations.slice(1), pair[0].animations)
	check_eq(pair[1].aim, pair[0].aim)
	var received := worlds.ends[1].bytes_received
	await worlds.watch(1.0)
	check_eq(worlds.ends[1].bytes_received, received, "values at rest are not sent")


func test_a_late_joiner_and_a_new_authority_go_on_from_the_last_values(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	worlds.spoil_links()
	var bodies := _add_carriers(worlds)
	bodies[0].health = 7
	bodies[0].aim = 1.5
	await worlds.watch(1.0)
	var late := worlds.add_client()
	await worlds.watch(0.5)
	bodies.append_array(_add_carriers(worlds, [late]))
	await worlds.watch(1.0)
	check_eq([bodies[2].health, bodies[2].aim], [7, 1.5])
	bodies[1].get_node("Sync").clock.min_delay = 2.0
	bodies[0].animation = &"sink"
	await worlds.watch(0.6)
	check_eq(bodies[1].animation, &"idle", "it is still waiting for its tick")
	for body: Node in bodies:
		body.set_multiplayer_authority(2)
	await ticks(2)
	bodies[1].aim = -1.0
	await worlds.watch(1.5)
	for body: Node in bodies:
		check_eq([body.health, body.aim, body.animation], [7, -1.0, &"sink"])


func test_a_rotation_turns_the_short_way(dim: Dim) -> void:
	var worlds := TwoWorlds.new(dim, self)
	var pair := worlds.add_pair("Body")
	var heads := pair.map(func(_body): return dim.make("Node"))
	for index in 2:
		heads[index].name = "Head"
		pair[index].add_child(heads[index])
		pair[index].get_node("Sync").properties.append(^"Head:rotation")
	var clocks := pair.map(func(body): return body.get_node("Sync").clock)
	worlds.each_tick = func(_delta: float) -> void:
		heads[0].rotation = dim.spin(wrapf(9 * clocks[0].sender_time, -PI, PI))
	await worlds.watch(2.0)
	var probe := func() -> void:
		check_near(heads[1].transform, dim.xform(dim.vec(0, 0), 9 * clocks[1].playback_time), 0.002)
	await worlds.watch(1.0, probe)


func _add_carriers(worlds: TwoWorlds, sides: Array = worlds.sides) -> Array:
	var bodies := worlds.add_pair("Body", "Node", sides)
	for body: Node in bodies:
		body.set_script(Carrier)
		body.get_node("Sync").properties = LIST.duplicate()
	return bodies
