extends FollowCase
## Unusable targets, calls at the wrong time, and scripts that strike while Smooth works.

const LoggerTest := preload("../network/logger_test.gd")


func test_a_target_that_is_freed_or_leaves_the_tree(dim: Dim) -> void:
	for link in ["target", "relative_to"]:
		var other = add(dim)
		var body = add(dim)
		var smooth = smooth_under(dim, body, {link: other})
		other.position.x = 7
		body.position.x = 7
		var stays := func(): check_near(smooth.global_position.x, 7.0)
		await play(4, _nothing, stays)
		remove_child(other)
		smooth.snap_to_target()
		await play(4, _nothing, stays)
		other.position.x = 90
		body.position.x = 90
		add_child(other)
		await play(4, _nothing, _nothing)
		check_near(smooth.global_position.x, 90.0)
		other.free()
		await play(4, _nothing, func(): check_near(smooth.global_position.x, 90.0))
		check_eq(smooth.get(link), null)


func test_a_new_node_loses_its_target_as_it_gains_a_part(dim: Dim) -> void:
	var part = add(dim, "Node", smooth_under(dim, add(dim)))
	await ticks(3)
	var body = add(dim)
	var smooth = smooth_under(dim, self, {target = body})
	check_near(drawn(smooth), dim.identity)
	part.reparent(smooth)
	remove_child(body)
	await play(4, _nothing, func(): check_near(drawn(part), dim.identity))
	body.free()


func test_a_target_of_the_wrong_dimension_is_refused(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, self, {target = body})
	expect_error("target")
	smooth.set("target", add(Dim.new(not dim.is_3d)))
	check_eq(smooth.target, body)


func test_no_parent_of_the_right_type(dim: Dim) -> void:
	var smooth = smooth_under(dim, add(Dim.new(not dim.is_3d)))
	smooth.position.x = 3
	expect_warning("it has nothing to follow")
	await play(10, smooth.snap_to_target, func(): check_eq(smooth.position.x, 3.0))
	expect_error("there is no body")
	smooth.teleport_through(dim.identity, dim.shift(1))


func test_every_method_outside_the_tree(dim: Dim) -> void:
	for has_been_inside in [false, true]:
		var body = add(dim)
		var smooth = dim.make("Smooth")
		if has_been_inside:
			body.add_child(smooth)
			await ticks(3)
			body.remove_child(smooth)
		smooth.snap_to_target()
		smooth.teleport_to(dim.shift(9))
		smooth.warp(dim.shift(9))
		smooth.warp_all(smooth, dim.shift(9))
		expect_error("outside the scene tree")
		smooth.teleport_through(dim.identity, dim.shift(9))
		check_eq(smooth.get_velocity(), dim.vec(0, 0))
		await ticks(1)
		body.add_child(smooth)
		await play(3, _nothing, func(): check_eq(smooth.global_transform, dim.identity))
		smooth.free()


func test_a_state_pushed_before_entering_is_kept(dim: Dim) -> void:
	var smooth = dim.make("Smooth")
	smooth.manual = true
	smooth.push_state(dim.shift(4))
	add_child(smooth)
	await play(3, _nothing, func(): check_eq(smooth.global_position.x, 4.0))


func test_a_signal_handler_may_do_anything(dim: Dim) -> void:
	var bodies := range(6).map(func(_i): return add(dim))
	var nodes := bodies.map(func(body): return smooth_under(dim, body))
	await ticks(3)
	nodes[0].teleported.connect(func(_by): bodies[1].free(), CONNECT_ONE_SHOT)
	nodes[2].teleported.connect(func(_by): smooth_under(dim, bodies[0]))
	nodes[3].teleported.connect(func(_by): nodes[3].warp(dim.identity))
	nodes[4].teleported.connect(func(_by): get_tree().root.propagate_notification(9999))
	for smooth in nodes:
		smooth.warp(dim.identity)
	await ticks(5)
	check(not is_instance_valid(bodies[1]) and bodies[0].get_child_count() == 2)
	check(jumps_of(nodes[3]).size() > 5, "an endless chain of jumps does not hang the frame")
	check_eq(jumps_of(nodes[5]).size(), 1)


func test_a_logger_may_free_the_body(dim: Dim) -> void:
	var mistakes := {
		"max_speed: -1": func(smooth): smooth.max_speed = -1,
		"is itself moved by this node": func(smooth): smooth.target.reparent(smooth),
	}
	for text: String in mistakes:
		var body = add(dim)
		var smooth = smooth_under(dim, body, {target = add(dim)})
		var other = add(dim)
		var bystander = smooth_under(dim, other)
		await ticks(2)
		var logger := LoggerTest.OnError.new()
		logger.deed = func(): body.free()
		expect_error(text)
		OS.add_logger(logger)
		mistakes[text].call(smooth)
		await ticks(2)
		OS.remove_logger(logger)
		check(not is_instance_valid(body), text)
		# These are likely to get the memory of the freed ones.
		var fresh := range(10).map(func(_index): return add(dim))
		var start := tick
		var look := func(): check_near(bystander.global_position.x, shown_tick() - start)
		await play(4, func(): other.position.x += 1, look)
		check(fresh.all(func(node): return node.transform == dim.identity))


## The attack on the invariant of the unchecked engine calls.
func test_a_script_frees_the_next_nodes_during_a_write(dim: Dim) -> void:
	var bodies := range(200).map(func(_i): return add(dim))
	var script := GDScript.new()
	script.source_code = "extends Smooth%s\nsignal written\n" % dim.suffix
	script.source_code += "func _notification(what):\n"
	script.source_code += "\tif what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED:\n\t\twritten.emit()\n"
	script.reload()
	var nodes := bodies.map(func(body): return smooth_under(dim, body, {script = script}))
	var strike := func(index: int):
		nodes[index].get_velocity()
		if tick == 10 and is_instance_valid(bodies[index + 1]):
			bodies[index + 1].free()
			bodies[index - 1].get_child(0).free()
			nodes[index - 1] = smooth_under(dim, bodies[index - 1])
	for index in range(1, 198, 4):
		nodes[index].set_notify_local_transform(true)
		nodes[index].written.connect(strike.bind(index))
	var move := func():
		for body in bodies.filter(is_instance_valid):
			body.position.x = tick
	var look := func():
		for index in range(3, 200, 4):
			check_near(nodes[index].global_position.x, shown_tick())
	await play(20, move, look)
	check_eq(bodies.filter(is_instance_valid).size(), 150)


func test_a_script_frees_the_next_visuals_during_a_notification(dim: Dim) -> void:
	var script := GDScript.new()
	script.source_code = "extends Node%s\nsignal moved\nfunc _notification(what):\n" % dim.suffix
	script.source_code += "\tif what == NOTIFICATION_TRANSFORM_CHANGED:\n\t\tmoved.emit()\n"
	script.reload()
	var nodes := range(100).map(func(_i): return smooth_under(dim, add(dim)))
	var visuals := nodes.map(func(smooth): return add(dim, "Node", smooth))
	var strike := func(index: int):
		if tick >= 10 and is_instance_valid(visuals[index + 1]):
			visuals[index + 1].free()
			nodes[index + 2].remove_child(visuals[index + 2])
			visuals[index + 2].free()
	for index in range(0, 100, 4):
		visuals[index].set_script(script)
		visuals[index].set_notify_transform(true)
		visuals[index].moved.connect(strike.bind(index))
	var move := func():
		for smooth in nodes:
			smooth.get_parent().position.x = tick
	var look := func():
		for visual in visuals.filter(is_instance_valid):
			check_near(visual.global_position.x, shown_tick())
	await play(20, move, look)
	check_eq(visuals.filter(is_instance_valid).size(), 50)


func test_the_late_hook_is_out_of_a_users_reach(dim: Dim) -> void:
	var visible_before := get_tree().root.get_child_count()
	var body = add(dim)
	var smooth = smooth_under(dim, body, {interpolated_channels = 0})
	await frames(2)
	check_eq(get_tree().root.get_child_count(), visible_before)
	var hidden := get_tree().root.find_children("Smooth*", "", false, false)
	if check_eq(hidden.size(), 1):
		hidden[0].free()
	var look := func(): check_eq(smooth.global_position, body.position)
	await play(5, _nothing, look, func(): body.position.x += 1)


func test_a_long_chain_of_followers(dim: Dim) -> void:
	var body = add(dim)
	var last = body
	for _link in 300:
		last = smooth_under(dim, self, {target = last})
	var look := func(): check_near(last.global_position.x, shown_tick())
	await play(5, func(): body.position.x = tick, look)
