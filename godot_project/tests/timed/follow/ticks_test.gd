extends FollowCase
## Ticks see the simulation: a marker beneath a Smooth node is where it would be without one.

const STEPPED := """extends RigidBody%s
signal stepped
func _integrate_forces(_state):
	stepped.emit()
"""
const TICKED := "extends Node%s\nsignal ticked\nfunc _physics_process(_d):\n\tticked.emit()\n"


func test_before_and_straight_after_a_move(dim: Dim) -> void:
	var body = add(dim)
	var marker = _marker(dim, smooth_under(dim, smooth_under(dim, body)))
	var move := func():
		_check_on(dim, marker, body)
		body.transform = dim.xform(dim.vec(tick, 0), tick * 0.3)
		_check_on(dim, marker, body)
	await play(20, move, _nothing)


func test_in_integrate_forces_and_area_signals(dim: Dim) -> void:
	var body = add(dim, "RigidBody")
	body.set_script(_script(STEPPED % dim.suffix))
	body.linear_velocity = dim.vec(60, 0)
	body.angular_velocity = dim.spin(5)
	var marker = _marker(dim, smooth_under(dim, body))
	var heard := []
	var hear := func(what: String):
		heard.append(what)
		_check_on(dim, marker, body)
	body.stepped.connect(hear.bind("step"))
	for x in [5, 10]:
		var area = add(dim, "Area")
		area.add_child(body.get_child(0).duplicate())
		area.position.x = x
		area.body_entered.connect(func(_body): hear.call("area"))
	await play(20, _nothing, _nothing)
	check(heard.count("step") >= 18 and heard.count("area") == 2, "it heard %s" % [heard])


func test_in_integrate_forces_when_the_body_sets_off_again(dim: Dim) -> void:
	var body = add(dim, "RigidBody")
	body.set_script(_script(STEPPED % dim.suffix))
	var marker = _marker(dim, smooth_under(dim, body))
	body.stepped.connect(func(): _check_on(dim, marker, body))
	for length in [4, 5, 6]:
		body.linear_velocity = dim.vec(60, 0)
		await play(length, _nothing, _nothing)
		body.linear_velocity = dim.vec(0, 0)
		await play(30, _nothing, _nothing)


func test_with_an_offset_or_another_target_by_its_own_turn(dim: Dim) -> void:
	var body = add(dim)
	var properties := {offset = dim.vec(0, 2), followed_channels = 1, in_place = false}
	for parent in [body, self]:
		var ray = dim.make("Node")
		ray.set_script(_script(TICKED % dim.suffix))
		var target = body if parent == self else null
		smooth_under(dim, parent, properties.merged({target = target})).add_child(ray)
		ray.ticked.connect(func(): check_near(ray.global_transform, dim.shift(tick, 2), 1e-5))
	await play(20, func(): body.transform = dim.xform(dim.vec(tick, 0), tick), _nothing)


func test_a_tick_reads_the_last_frames_picture(dim: Dim) -> void:
	var body = add(dim)
	var marker = _marker(dim, smooth_under(dim, body))
	var last := []
	var move := func():
		body.position.x = tick
		marker.position.y = tick
		if last:
			check_near(drawn(marker), last[0], 1e-5)
	await play(30, move, func(): last.assign([drawn(marker)]))


func test_a_manual_node_has_its_pose_once_the_fraction_is_set(dim: Dim) -> void:
	var smooth = smooth_under(dim, self, {manual = true})
	var set_and_read := func():
		smooth.fraction = Engine.get_physics_interpolation_fraction()
		check_near(picture(smooth).origin.x, maxf(shown_tick(), 1))
	await play(20, func(): smooth.push_state(dim.shift(tick)), _nothing, set_and_read)


func _marker(dim: Dim, parent: Node) -> Variant:
	var marker = add(dim, "Node", parent)
	marker.position.x = 1
	return marker


func _check_on(dim: Dim, marker: Node, body: Node) -> void:
	check_near(marker.global_transform, body.global_transform * dim.shift(1), 1e-5)


func _script(source: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = source
	script.reload()
	return script
