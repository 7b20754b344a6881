extends TestCase
## An error runs every Logger at once, and a Logger may do anything to the node that it is about.


class OnError:
	extends Logger
	var deed: Callable

	func _log_error(_function, _file, _line, _code, _rationale, _notify, _type, _traces) -> void:
		var once := deed
		deed = Callable()
		if once:
			once.call()


func test_a_logger_may_remove_or_free_the_body(dim: Dim) -> void:
	var mistakes := {
		"send_rate: -1": func(rig): rig.sync.send_rate = -1.0,
		"max_extrapolation: -1": func(rig): rig.sync.max_extrapolation = -1.0,
		"sample: the time": func(rig): rig.sync.sample(NAN),
		"min_delay: -1": func(rig): rig.clock.min_delay = -1.0,
		"call_at: the time": func(rig): rig.clock.call_at(NAN, queue_free),
		"truncated": func(rig): rig.sync.state = PackedByteArray([1]),
		"holds NaN": func(rig): rig.sync.push_teleport(INF, rig.at(0)),
	}
	for text: String in mistakes:
		mark("allow", text)
		for at_once: bool in [false, true]:
			var rig := SyncRig.new(dim, self, "RigidBody")
			rig.cruise(0, 1)
			await frames(2)
			var logger := OnError.new()
			logger.deed = _dispose.bind(rig.body, at_once)
			OS.add_logger(logger)
			mistakes[text].call(rig)
			OS.remove_logger(logger)
			await frames(2)
			check(not is_instance_valid(rig.body), text)
			check_eq(Performance.get_custom_monitor("smooth/network_nodes"), 0, text)
			await _check_that_new_nodes_stay(dim, rig.clock)


func test_many_thread_groups_may_use_one_node(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.cruise(0, 1)
	var use := func() -> void:
		for call in 500:
			rig.sync.get_playback_transform()
			rig.sync.send_rate = 30
			rig.sync.clock = rig.clock
	for _index in 16:
		var user: Node = preload("res://tests/support/meddler.gd").new()
		user.process_thread_group = PROCESS_THREAD_GROUP_SUB_THREAD
		user.chore = use
		add_child(user)
	await frames(3)
	check_eq(rig.sync.send_rate, 30)
	check_near(rig.body.position.x, 10 * rig.clock.playback_time)


func _dispose(body: Node, at_once: bool) -> void:
	if at_once:
		body.free()
	else:
		remove_child(body)
		body.queue_free()


## They are likely to get the memory of the freed ones.
func _check_that_new_nodes_stay(dim: Dim, clock: SmoothClock) -> void:
	var fresh := range(10).map(func(_index): return dim.make("RigidBody"))
	for node: Node in fresh:
		node.freeze = true
		add_child(node)
	clock.advance(0.01)
	await frames(2)
	for node: Node in fresh:
		check_eq(node.transform, dim.identity)
		node.free()
