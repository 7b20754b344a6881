extends TestCase
## Bad values, bad data, bad set-ups and bad timing.

const Meddler := preload("res://tests/support/meddler.gd")


func test_bad_values_are_refused(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	for pair: Array in [
		[rig.sync, "send_rate"],
		[rig.sync, "max_extrapolation"],
		[rig.clock, "min_delay"],
		[rig.clock, "max_delay"]
	]:
		var before: float = pair[0].get(pair[1])
		for value: float in [NAN, INF, -1.0]:
			expect_error("%s: %s" % [pair[1], _spelled(value)])
			pair[0].set(pair[1], value)
		check_eq(pair[0].get(pair[1]), before)
	for value: int in [-1, 1 << 40]:
		expect_error("min_buffered: %d" % value)
		rig.clock.min_buffered = value
	check_eq(rig.clock.min_buffered, 0)


func test_bad_arguments_are_refused(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.cruise(0, 1)
	var before := rig.clock.playback_time
	for value: float in [NAN, INF, -1.0]:
		expect_error("advance: cannot step by " + _spelled(value))
		rig.clock.advance(value)
	expect_error("Set manual to true")
	SmoothClock.new().advance(1.0)
	expect_error("call_at: the time is NaN")
	rig.clock.call_at(NAN, queue_free)
	expect_error("call_at: the callable")
	rig.clock.call_at(0.0, Callable())
	expect_error("sample: the time is NaN")
	check(rig.sync.sample(NAN).is_finite())
	check_eq(rig.clock.playback_time, before)


func test_bad_data_is_dropped_with_one_warning(dim: Dim) -> void:
	var good: PackedByteArray = SyncRig.new(dim, self).sync.state
	var other: PackedByteArray = SyncRig.new(Dim.new(not dim.is_3d), self).sync.state
	var faults := {
		"truncated": func(rig): rig.sync.state = good.slice(0, 12),
		"unknown": func(rig): rig.sync.state = PackedByteArray([9]) + good.slice(1),
		"mixes 2D and 3D": func(rig): rig.sync.state = other,
		"push_snapshot: a snapshot was dropped: it holds NaN":
		func(rig): rig.sync.push_snapshot(1.0, rig.at(NAN)),
		"push_teleport: a snapshot was dropped: it holds NaN":
		func(rig): rig.sync.push_teleport(INF, rig.at(0)),
		"seen before": func(rig): rig.sync.push_snapshot(15 / 16.0, rig.at(-99)),
		"far ahead": func(rig): rig.sync.push_snapshot(1e6, rig.at(-99)),
	}
	for text: String in faults:
		var rig := SyncRig.new(dim, self)
		rig.cruise(0, 1)
		expect_warning(text)
		for _repeat in 5:
			faults[text].call(rig)
		rig.cruise(1, 1.25)
		check_near(rig.shown_x(), 10 * rig.clock.playback_time, 0.001, text)


func test_a_flood_takes_bounded_memory(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.cruise(0, 1)
	expect_warning("more arrived than the buffer holds")
	for step in 5000:
		rig.sync.push_snapshot(1 + step * 0.001, rig.at(step))
	check_eq(rig.sync.sample(0.0), rig.at(5000 - 512), "the oldest that is left")


func test_the_authority_refuses_snapshots_once(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.sync.replicate = true
	expect_error("Turn replicate off")
	rig.cruise(0, 1)
	await frames(2)
	check_eq(rig.body.transform, dim.identity)


func test_a_parent_of_the_wrong_kind(dim: Dim) -> void:
	var parent: Node = Dim.new(not dim.is_3d).make("Node")
	add_child(parent)
	var sync: Node = dim.make("SmoothSync")
	expect_error("has to be a Node" + dim.suffix)
	parent.add_child(sync)
	_call_everything(dim, sync)
	await ticks(3)


func test_everything_works_outside_the_tree(dim: Dim) -> void:
	var sync: Node = dim.make("SmoothSync")
	_call_everything(dim, sync)
	sync.free()
	var rig := SyncRig.new(dim, self)
	await ticks(2)
	remove_child(rig.body)
	_call_everything(dim, rig.sync)
	await ticks(2)
	rig.body.free()


func test_two_nodes_cannot_play_one_body(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self, "RigidBody")
	rig.sync.push_snapshot(0.0, rig.at(1))
	var second: Node = dim.make("SmoothSync")
	second.replicate = false
	rig.body.add_child(second)
	second.push_snapshot(0.0, rig.at(2))
	expect_error("plays this body back already")
	await ticks(3)
	check_near(rig.body.position.x, 1.0)
	rig.sync.free()
	await ticks(3)
	check_near(rig.body.position.x, 2.0)
	second.free()
	check(not rig.body.freeze)


func test_one_clock_cannot_serve_two_authorities(dim: Dim) -> void:
	var first := SyncRig.new(dim, self)
	var second := SyncRig.new(dim, self)
	second.sync.clock = first.clock
	for rig: SyncRig in [first, second]:
		rig.sync.replicate = true
	await ticks(2)
	for rig: SyncRig in [first, second]:
		rig.body.set_multiplayer_authority(5)
	await ticks(2)
	check_eq(second.sync.clock, first.clock, "they may change hands together")
	expect_error("serves another authority")
	second.body.set_multiplayer_authority(6)
	await ticks(3)
	check(first.sync.clock == first.clock and second.sync.clock != first.clock)


func test_a_body_that_is_not_finite_sends_nothing(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	expect_warning("holds NaN, infinity or a huge number")
	rig.body.position.x = 1e30
	await ticks(3)
	check_eq(rig.sync.state, PackedByteArray())


func test_a_script_may_do_anything_when_its_body_is_written(dim: Dim) -> void:
	var rigs: Array[SyncRig] = []
	for _index in 6:
		rigs.append(SyncRig.new(dim, self))
		rigs[-1].cruise(0, 1)
	var deeds: Array[Callable] = [
		func(): rigs[0].sync.free(),
		func(): rigs[2].body.free(),
		func(): pass,
		func(): SyncRig.new(dim, self).cruise(0, 1),
		func(): rigs[4].sync.replicate = true,
		func(): rigs[5].cruise(1, 2),
	]
	for index in rigs.size():
		rigs[index].body.set_script(Meddler)
		rigs[index].body.deed = deeds[index]
		rigs[index].body.set_notify_local_transform(true)
	await ticks(3)
	check(not is_instance_valid(rigs[0].sync) and not is_instance_valid(rigs[2].body))
	check_near(rigs[5].body.position.x, 10 * rigs[5].clock.playback_time)


func test_a_call_may_free_the_last_user_of_its_clock(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.sync.clock = null
	rig.sync.push_snapshot(0.0, rig.at(0))
	rig.sync.clock.call_at(0.0, func(): rig.body.free())
	await ticks(10)
	check(not is_instance_valid(rig.body))


func test_nodes_are_made_and_fed_on_a_worker_thread(dim: Dim) -> void:
	var made: Array[SyncRig] = []
	var work := func() -> void:
		made.append(SyncRig.new(dim, null))
		made[0].cruise(0, 1)
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(work))
	add_child(made[0].body)
	var task := WorkerThreadPool.add_task(made[0].cruise.bind(1, 200))
	while not WorkerThreadPool.is_task_completed(task):
		await frames()
	WorkerThreadPool.wait_for_task_completion(task)
	await frames(2)
	check_near(made[0].body.position.x, 10 * (200 - SyncRig.INTERVAL), 0.01)


func test_nodes_work_in_a_sub_thread_group(dim: Dim) -> void:
	var rig := SyncRig.new(dim, null)
	rig.body.set_script(Meddler)
	rig.body.process_thread_group = PROCESS_THREAD_GROUP_SUB_THREAD
	rig.body.chore = func() -> void:
		rig.sync.teleport()
		check(rig.sync.state.size() > 0 and rig.sync.clock == rig.clock)
		rig.cruise(0, 1)
	add_child(rig.body)
	await frames(4)
	check_near(rig.body.position.x, 10 * rig.clock.playback_time)
	check(rig.body.position.x > 9)


func _call_everything(dim: Dim, sync: Node) -> void:
	sync.teleport()
	sync.replicate = false
	sync.clock = null
	check_eq(sync.get_playback_velocity(), dim.vec(0, 0))
	check_eq(sync.sample(3.0), dim.identity)
	sync.state = PackedByteArray()
	check(sync.state.size() <= 40)
	sync.push_teleport(1.0, dim.xform(dim.vec(1, 2)))
	check_eq(sync.get_playback_transform().origin, dim.vec(1, 2))


func _spelled(value: float) -> String:
	return "NaN" if is_nan(value) else "inf" if is_inf(value) else "%d" % value
