extends FollowCase
## A steady mover is drawn exactly one tick behind, whatever moves it and whenever in the tick.

const STEP := 0.5
const TURN := 0.1


func test_a_manager_script(dim: Dim) -> void:
	var body = add(dim)
	await _follows(dim, body, func(): body.transform = _path(dim, tick))


func test_deferred_calls(dim: Dim) -> void:
	var body = add(dim)
	await _follows(dim, body, func(): body.set_deferred("transform", _path(dim, tick)))


func test_a_physics_tween_and_what_it_defers(dim: Dim) -> void:
	var body = add(dim)
	var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	var turn := func(): body.transform = dim.xform(body.position, tick * TURN)
	# An engine without navigation makes such a call only after the physics step.
	var defers := ClassDB.class_exists("NavigationServer2D")
	var move := func(_t):
		body.position = _path(dim, tick).origin
		if defers:
			turn.call_deferred()
		else:
			turn.call()
	tween.tween_method(move, 0.0, 1.0, 100.0)
	await _follows(dim, body, _nothing)


func test_a_moving_ancestor(dim: Dim) -> void:
	var ancestor = add(dim)
	var body = add(dim, "Node", add(dim, "Node", ancestor))
	await _follows(dim, body, func(): ancestor.transform = _path(dim, tick))


func test_a_character_body(dim: Dim) -> void:
	var body = add(dim, "CharacterBody")
	var move := func():
		body.velocity = dim.vec(STEP * 60, 0)
		body.move_and_slide()
		body.transform = dim.xform(body.position, tick * TURN)
	await _follows(dim, body, move)


func test_an_animatable_body(dim: Dim) -> void:
	var body = add(dim, "AnimatableBody")
	await _follows(dim, body, func(): body.transform = _path(dim, tick + 1))


func test_a_rigid_body(dim: Dim) -> void:
	var body = add(dim, "RigidBody")
	body.transform = _path(dim, 1)
	body.linear_velocity = dim.vec(STEP * 60, 0)
	body.angular_velocity = dim.spin(TURN * 60)
	await _follows(dim, body, _nothing)


func test_a_target_elsewhere_in_the_tree(dim: Dim) -> void:
	var body = add(dim)
	var holder = add(dim)
	holder.transform = dim.xform(dim.vec(3, 4), 1.0, dim.vec(2, 3, 4))
	var move := func():
		body.transform = _path(dim, tick)
		holder.position.y += 1
	await _follows(dim, holder, move, {target = body})


func test_a_script_on_the_node_does_not_stop_it(dim: Dim) -> void:
	var script := GDScript.new()
	script.source_code = "extends Smooth%s\n" % dim.suffix
	script.source_code += "func _ready():\n\tset_process(false)\n\tset_physics_process(false)\n"
	script.source_code += "func _process(_d):\n\tpass\nfunc _notification(_what):\n\tpass\n"
	script.reload()
	var body = add(dim)
	await _follows(dim, body, func(): body.transform = _path(dim, tick), {script = script})


func test_the_simulation_is_bit_for_bit_the_same(dim: Dim) -> void:
	var paths := []
	for smoothed in [false, true]:
		var world := SubViewport.new()
		world.own_world_3d = true
		add_child(world)
		var ground = add(dim, "StaticBody", world)
		ground.position = dim.vec(3, 0.2)
		var body = add(dim, "RigidBody", world)
		body.collision_mask = 1
		body.linear_velocity = dim.vec(9, 0)
		body.angular_velocity = dim.spin(3)
		if smoothed:
			smooth_under(dim, body)
			smooth_under(dim, body, {mode = Smooth3D.MODE_CURVED, damping_mode = 2})
		paths.append(body)
	var compare := func(): check_eq(paths[1].global_transform, paths[0].global_transform)
	await play(60, compare, _nothing)
	check(absf(paths[0].position.y) > 0.1, "the body was deflected")


func _path(dim: Dim, time: float) -> Variant:
	return dim.xform(dim.vec(time * STEP, 0), time * TURN)


func _follows(dim: Dim, parent: Node, move: Callable, properties := {}) -> void:
	var smooth = smooth_under(dim, parent, properties)
	var look := func():
		if tick > 3:
			check_near(picture(smooth), _path(dim, shown_tick()))
			check_near(smooth.get_velocity(), dim.vec(STEP * 60, 0), 0.01, "velocity")
	await play(40, move, look, look)
	check_eq(jumps, [], "signals")
