extends TestCase
## A client asks for too much.

## A request for all bodies, as the manual has the format.
const REQUEST: PackedByteArray = [0xf5, 0x53, 0x4d, 0x4f, 2, 0, 0, 0x2c]


func test_it_is_refused_with_one_warning_and_the_others_go_on() -> void:
	var worlds := TwoWorlds.new(Dim.new(true), self)
	worlds.add_client()
	for index in 200:
		worlds.add_pair("Rock%d" % index)
	var walkers := worlds.add_pair("Walker")
	await worlds.watch(1.0)
	var start := worlds.ends[1].bytes_received
	worlds.client.multiplayer.send_bytes(REQUEST, 1)
	await worlds.watch(2.5)
	var whole_state := worlds.ends[1].bytes_received - start
	expect_warning("more than its budget")
	worlds.each_tick = func(delta: float) -> void:
		walkers[0].position.x += delta
		worlds.client.multiplayer.send_bytes(REQUEST, 1)
	await worlds.watch(3.0)
	var states := float(worlds.ends[1].bytes_received - start) / whole_state - 1.0
	check(states > 2.0 and states < 4.0, "it got %s whole states" % states)
	check_near(walkers[2].position.x, walkers[0].position.x, 0.15)
