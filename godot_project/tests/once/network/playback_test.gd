extends TestCase
## Pushed snapshots on a manual clock.


func test_defaults(dim: Dim) -> void:
	var sync: Node = dim.make("SmoothSync")
	var defaults := {
		replicate = true, send_rate = 20, send_velocity = false, max_extrapolation = 0.25
	}
	for property: String in defaults:
		check_eq(sync.get(property), defaults[property], property)
	check_eq(sync.get("clock"), null)
	sync.free()


func test_the_twins_have_the_same_members() -> void:
	var names := func(list: Array) -> Array: return list.map(func(item): return item.name)
	for lister: Callable in [ClassDB.class_get_method_list, ClassDB.class_get_property_list]:
		check_eq(
			names.call(lister.call("SmoothSync2D", true)),
			names.call(lister.call("SmoothSync3D", true))
		)


func test_position_rotation_and_scale_all_travel(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	var pose := func(time: float) -> Variant:
		return dim.xform(dim.vec(time, 2 * time, 3), time, dim.vec(1 + time, 2, 1))
	for step in 32:
		rig.sync.push_snapshot(step / 16.0, pose.call(step / 16.0))
		rig.clock.advance(1 / 64.0)
		if step > 8:
			check_near(rig.sync.get_playback_transform(), pose.call(rig.clock.playback_time))
			check_near(rig.sync.get_playback_velocity(), dim.vec(1, 2), 0.01)
		rig.clock.advance(3 / 64.0)
	check_near(rig.sync.sample(1.51), pose.call(1.51))
	await frames(2)
	check_eq(rig.body.transform, rig.sync.get_playback_transform())


func test_order_does_not_matter(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	for time: float in [0.3, 0.0, 0.2, 0.1]:
		rig.sync.push_snapshot(1.7e9 + time, rig.at(10 * time))
	check_near(rig.sync.sample(1.7e9 + 0.15), rig.at(1.5))
	check_eq(rig.sync.sample(0.0), rig.at(0))


func test_velocities_shape_the_curve(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	var spin: Variant = Vector3(0, 0, 8) if dim.is_3d else 8.0
	rig.sync.push_snapshot_with_velocity(0.0, rig.at(0), dim.vec(1, 5), spin)
	rig.sync.push_snapshot_with_velocity(1.0, dim.xform(dim.vec(1, 0), 8), dim.vec(1, -5), spin)
	check_near(rig.sync.sample(0.5), dim.xform(dim.vec(0.5, 1.25), 4.0))


func test_a_teleport_has_no_frame_between_its_ends(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.cruise(0, 1, 1)
	rig.sync.push_teleport(1.0, rig.at(100))
	for step in 100:
		rig.clock.advance(0.002)
		check(rig.shown_x() < 1.01 or rig.shown_x() == 100, str(rig.shown_x()))
	check_eq(rig.shown_x(), 100)


func test_extrapolation_is_bounded_and_taken_back(dim: Dim) -> void:
	for limit: float in [0.0, 0.25]:
		var rig := SyncRig.new(dim, self)
		rig.sync.max_extrapolation = limit
		rig.cruise(0, 2, 16)
		var furthest := 0.0
		for step in 300:
			rig.clock.advance(0.01)
			furthest = maxf(furthest, rig.shown_x())
		check_near(furthest, 31 + 16 * 1.2 * limit)
		check_eq(rig.shown_x(), 31)


func test_state_carries_a_pose_in_few_bytes(dim: Dim) -> void:
	var sender := SyncRig.new(dim, self)
	var receiver := SyncRig.new(dim, self)
	check_eq(sender.sync.state.size(), 35 if dim.is_3d else 23)
	for scale: Variant in [dim.vec(1, 1, 1), dim.vec(2, 2, 2), dim.vec(-1, 3, 0.01)]:
		sender.clock.advance(0.1)
		sender.body.transform = dim.xform(dim.vec(1, 2, 3), 2.5, scale)
		receiver.sync.state = sender.sync.state
		check_near(receiver.sync.sample(sender.clock.sender_time), sender.body.transform, 1e-5)
		check_eq(receiver.sync.state.size(), sender.sync.state.size(), "a receiver passes it on")


func test_state_reveals_a_teleport_whose_snapshot_is_lost(dim: Dim) -> void:
	var sender := SyncRig.new(dim, self)
	var receiver := SyncRig.new(dim, self)
	for step in 40:
		sender.clock.advance(0.05)
		sender.body.position.x += 0.05
		if step == 20:
			sender.body.position.x += 100
			sender.sync.teleport()
		var state: PackedByteArray = sender.sync.state
		if step != 20:
			receiver.sync.state = state
		for _part in 5:
			receiver.clock.advance(0.01)
			check(receiver.shown_x() < 1.2 or receiver.shown_x() > 101, str(receiver.shown_x()))
	check(receiver.shown_x() > 101)


func test_snapshots_from_before_the_tree_are_kept(dim: Dim) -> void:
	var rig := SyncRig.new(dim, null)
	rig.sync.clock = null
	rig.sync.push_snapshot(50.0, rig.at(7))
	add_child(rig.body)
	await frames(2)
	check_eq(rig.body.transform, rig.at(7))


func test_a_new_parent_voids_the_snapshots(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	rig.cruise(0, 1)
	var deck: Node = dim.make("Node")
	add_child(deck)
	rig.body.reparent(deck)
	rig.body.transform = rig.at(-3)
	await frames(2)
	check_eq(rig.body.transform, rig.at(-3))
	rig.cruise(1, 2)
	check_near(rig.shown_x(), 10 * rig.clock.playback_time)


func test_a_script_on_the_node_does_not_stop_it(dim: Dim) -> void:
	var script := GDScript.new()
	script.source_code = "extends SmoothSync%s\n" % dim.suffix
	for callback: String in ["_enter_tree()", "_ready()", "_process(_d)", "_notification(_w)"]:
		script.source_code += "func %s: pass\n" % callback
	script.reload()
	var rig := SyncRig.new(dim, null)
	rig.sync.set_script(script)
	rig.sync.process_mode = PROCESS_MODE_DISABLED
	add_child(rig.body)
	rig.cruise(0, 1)
	await frames(2)
	check_near(rig.body.position.x, 10 * rig.clock.playback_time)
