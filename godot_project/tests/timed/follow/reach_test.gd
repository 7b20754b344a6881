extends FollowCase
## A jump reaches just what jumped, and signals once however many calls announce it.


func test_a_top_level_bullet_leaves_its_shooter_alone(dim: Dim) -> void:
	for call in ["warp", "teleport_to", "snap_to_target", "teleport_through", "teleport_distance"]:
		var shooter = add(dim, "CharacterBody")
		var own = smooth_under(dim, shooter)
		var bullet = add(dim, "Area", shooter)
		bullet.top_level = true
		var smooth = smooth_under(dim, bullet, {teleport_distance = 50.0})
		var start := tick
		var move := func():
			shooter.position.x = (tick - start) ** 2
			if tick == start + 8 and call == "teleport_through":
				smooth.teleport_through(dim.identity, dim.shift(0, 100))
			elif tick == start + 8:
				bullet.position.y = 100
				var arguments := [] if call == "snap_to_target" else [dim.shift(0, 100)]
				if smooth.has_method(call):
					smooth.callv(call, arguments)
		var look := func():
			var ends := [(tick - start - 1) ** 2, (tick - start) ** 2]
			var x := lerpf(ends[0], ends[1], Engine.get_physics_interpolation_fraction())
			check_near(picture(own), dim.shift(x), 0.001, call)
		await play(16, move, look)
		check_eq([jumps_of(own).size(), jumps_of(smooth).size()], [0, 1], call)


func test_a_prop_on_a_static_level_leaves_the_others_alone(dim: Dim) -> void:
	var level = add(dim, "StaticBody")
	var props := [add(dim, "Node", level), add(dim, "Node", level)]
	var nodes := props.map(func(prop): return smooth_under(dim, prop))
	var move := func():
		props[1].position.x = tick
		if tick == 8:
			props[0].position.x = 100
			nodes[0].teleport_to(props[0].transform)
	await play(16, move, func(): check_near(picture(nodes[1]).origin.x, shown_tick()))
	check_eq(nodes.map(func(node): return jumps_of(node).size()), [1, 0])


func test_what_a_remote_transform_drives_jumps_too(dim: Dim) -> void:
	for call in ["teleport_to", "warp"]:
		var bodies := [add(dim), add(dim)]
		var nodes := bodies.map(func(body): return smooth_under(dim, body))
		var remote = add(dim, "RemoteTransform", bodies[0])
		remote.remote_path = remote.get_path_to(bodies[1])
		var start := tick
		var move := func():
			bodies[0].position.x += 101 if tick == start + 8 else 1
			if tick == start + 8:
				nodes[0].call(call, dim.shift(100) if call == "warp" else bodies[0].transform)
		await play(16, move, func(): check_near(picture(nodes[1]), picture(nodes[0]), 0.001, call))
		check_eq(jumps_of(nodes[1]).size(), 1, call)


func test_an_origin_shift_leaves_a_canvas_layer_alone() -> void:
	var dim := Dim.new(false)
	var layer := CanvasLayer.new()
	add_child(layer)
	var smooth = smooth_under(dim, add(dim, "Node", layer))
	var move := func():
		if tick == 8:
			Smooth2D.warp_all(self, dim.shift(-5000))
	await play(16, move, func(): check_eq(picture(smooth), dim.identity))
	check_eq(jumps, [])


func test_a_jump_and_an_origin_shift_in_one_tick(dim: Dim) -> void:
	for order: String in ["SJO", "JSO", "JOS", "TJO", "JTO", "JO"]:
		var world = add(dim)
		var body = add(dim, "CharacterBody", world)
		var smooth = smooth_under(dim, body, {teleport_distance = 5.0 * int(order == "JO")})
		var deeds := {
			S = smooth.snap_to_target,
			T = smooth.teleport_to.bind(dim.shift(5000)),
			J = body.set_position.bind(dim.vec(5000, 0)),
		}
		deeds.O = func():
			body.position.x -= 5000
			smooth.warp_all(world, dim.shift(-5000))
		var start := tick + 8
		var move := func():
			body.position.x += 1
			for letter in order if tick == start else "":
				deeds[letter].call()
		var look := func():
			if tick >= start:
				check_near(picture(smooth).origin.x, maxf(shown_tick() - start, 0), 0.001, order)
		await play(16, move, look)
		check_eq(jumps_of(smooth).size(), 2, order)


func test_many_calls_for_one_jump_give_one_signal(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body, {teleport_distance = 5.0})
	var move := func():
		body.position.x += 101 if tick % 10 == 0 else 1
		if tick == 20:
			smooth.teleport_to(body.transform)
			smooth.snap_to_target()
			smooth.snap_node(body)
	Engine.physics_ticks_per_second = 5
	await play(10, move, _nothing)
	smooth.snap_to_target()
	await play(12, move, _nothing)
	check_eq(jumps_of(smooth), [dim.shift(101), dim.shift(101)])


func test_a_snap_whose_move_waits_for_integrate_forces(dim: Dim) -> void:
	var script := GDScript.new()
	script.source_code = "extends RigidBody%s\nvar place\n" % dim.suffix
	script.source_code += "func _integrate_forces(state):\n"
	script.source_code += "\tif place != null:\n\t\tstate.transform = place\n\tplace = null\n"
	script.reload()
	var body = add(dim, "RigidBody")
	body.set_script(script)
	body.constant_force = dim.vec(0, 9)
	var smooth = smooth_under(dim, body)
	var move := func():
		if tick == 10:
			body.place = dim.shift(100)
			smooth.snap_to_target()
	await play(20, move, func(): check_near(picture(smooth).origin.x, body.position.x))
	check_eq(jumps_of(smooth).map(func(by): return roundi(by.origin.x)), [100])
