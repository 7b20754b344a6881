extends TestCase
## SmoothClock, by itself and shared.


func test_defaults() -> void:
	var clock := SmoothClock.new()
	check_eq([clock.min_buffered, clock.min_delay, clock.max_delay], [0, 0.0, 1.0])
	check_eq([clock.manual, clock.rate, clock.jitter, clock.buffer_delay], [false, 1.0, 0.0, 0.0])


func test_the_readings_describe_the_stream(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.cruise(0, 3)
	check_near(rig.clock.sender_time, 3.0)
	check_near(rig.clock.buffer_delay, SyncRig.INTERVAL)
	check_near(rig.clock.playback_time, 3.0 - SyncRig.INTERVAL)
	check_near(rig.clock.jitter, 0.0)
	for step in range(48, 148):
		var late := 0.02 * (step % 2)
		rig.clock.advance(late)
		rig.sync.push_snapshot(step / 16.0, rig.at(0))
		rig.clock.advance(SyncRig.INTERVAL - late)
	check_near(rig.clock.jitter, 0.02)


func test_a_reserve_is_built_up_by_playing_slower(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.cruise(0, 1)
	rig.clock.min_buffered = 3
	rig.cruise(1, 2)
	check_near(rig.clock.rate, 0.95)
	rig.cruise(2, 10)
	check_near(rig.clock.buffer_delay, 4 * SyncRig.INTERVAL)
	rig.clock.max_delay = 0.1
	rig.cruise(10, 11)
	check_near(rig.clock.rate, 1.05)


func test_calls_are_made_once_and_in_order(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	var made := []
	var gone := Node.new()
	rig.clock.call_at(1.5, func(): made.append(["late", rig.clock.playback_time]))
	rig.clock.call_at(1.0, func(): made.append(["early", rig.clock.playback_time]))
	rig.clock.call_at(1.2, gone.queue_free)
	gone.free()
	rig.clock.advance(100)
	check_eq(made, [], "nothing is due before the first snapshot")
	rig.cruise(0, 3)
	check_eq(made.map(func(call): return call[0]), ["early", "late"])
	check_near(made[0][1], 1.0 + SyncRig.INTERVAL / 2, SyncRig.INTERVAL / 2 + 0.001)


func test_a_call_may_schedule_itself_again() -> void:
	var clock := SmoothClock.new()
	clock.manual = true
	var count := [0]
	clock.call_at(0.5, _again.bind(clock, count))
	for _step in 4:
		clock.advance(0.3)
	check_eq(count[0], 3)
	clock.reset()
	clock.advance(1)
	check_eq(count[0], 3, "reset drops what waits")


func test_a_restart_resyncs_and_flushes_the_calls(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	var events := []
	rig.clock.resynced.connect(func(): events.append("resynced"))
	rig.cruise(500, 502)
	rig.clock.call_at(600, func(): events.append("call"))
	rig.cruise(0, 0.5)
	check_eq(events, ["resynced", "call"])
	check_near(rig.shown_x(), 10 * (0.5 - SyncRig.INTERVAL), 0.05)


func test_reset_forgets_the_snapshots(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.cruise(500, 502)
	rig.clock.reset()
	check_eq(rig.sync.state, PackedByteArray())
	rig.sync.push_snapshot(0.0, rig.at(4))
	check_eq(rig.shown_x(), 4)


func test_nodes_of_one_authority_share_a_clock_across_dimensions() -> void:
	var flat: Node = _add_sync(Dim.new(false))
	var deep: Node = _add_sync(Dim.new(true))
	check(flat.clock != null and flat.clock == deep.clock)
	deep.set_multiplayer_authority(2)
	check(deep.clock != null and flat.clock != deep.clock)


func test_the_shared_clock_is_neither_saved_nor_duplicated(dim: Dim) -> void:
	var sync: Node = _add_sync(dim)
	var scene := PackedScene.new()
	scene.pack(sync)
	check_eq(scene.get_state().get_node_property_count(0), 0)
	var copy: Node = sync.duplicate()
	check_eq(copy.clock, null)
	copy.free()
	sync.clock = SmoothClock.new()
	copy = sync.duplicate()
	check_eq(copy.clock, sync.clock)
	copy.free()


func test_the_shared_clock_follows_the_project_settings(dim: Dim) -> void:
	ProjectSettings.set_setting("smooth/network/min_delay", 0.2)
	var sync: Node = _add_sync(dim)
	ProjectSettings.set_setting("smooth/network/min_delay", 0.0)
	check_eq(sync.clock.min_delay, 0.2)


func test_the_monitor_shows_the_delay(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.clock.min_delay = 0.75
	rig.cruise(0, 1)
	await frames(2)
	check_near(Performance.get_custom_monitor("smooth/network_delay_ms"), 750.0)


func _again(clock: SmoothClock, count: Array) -> void:
	count[0] += 1
	clock.call_at(0.0, _again.bind(clock, count))


func _add_sync(dim: Dim) -> Node:
	var body: Node = dim.make("Node")
	var sync: Node = dim.make("SmoothSync")
	body.add_child(sync)
	add_child(body)
	return sync
