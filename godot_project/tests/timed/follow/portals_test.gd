extends FollowCase
## Every frame is the portal-free run's or that mapped through the portal, with one change-over.

const PLANE := 14.6

var _dim: Dim
var _entry: Variant
var _exit: Variant
var _body: Variant
var _twin: Variant
var _has_passed := false
## Each is a node, its twin, and whether it has changed sides.
var _pairs: Array[Dictionary] = []


func test_the_picture_changes_sides_at_the_plane(dim: Dim) -> void:
	for kind in ["Node", "CharacterBody", "RigidBody"]:
		_build(dim, kind)
		for properties in [{}, {mode = 1}, {mode = 2}, {interpolated_channels = 1}]:
			_pair(_body, _twin, properties)
		await _run(func(): return _twin.position.x >= PLANE, true)


func test_cameras_on_a_head_change_sides_at_the_plane_too(dim: Dim) -> void:
	_build(dim, "CharacterBody")
	# As when falling feet first into a floor, the head gets there ticks later.
	for place in [dim.vec(0, 1.6), dim.vec(-3.2, 0), dim.vec(0.2, 1)]:
		var heads := [_body, _twin].map(func(it): return add(dim, "Node", it))
		for head in heads:
			head.position = place
		_pair(self, self, {}, heads)
	await _run(func(): return _twin.position.x >= PLANE, true)


func test_a_trailing_camera_goes_through_when_it_gets_there(dim: Dim) -> void:
	_build(dim, "CharacterBody")
	_pair(_body, _twin)
	_pair(_body, _twin, {damping_mode = Smooth3D.DAMPING_SPRING})
	_pair(_pairs[0].node, _pairs[0].twin, {damping_mode = Smooth3D.DAMPING_EXPONENTIAL})
	await _run(func(): return _twin.position.x >= PLANE, true)


func test_called_early_or_late(dim: Dim) -> void:
	for lead in [3, -3]:
		for kind in ["CharacterBody", "RigidBody"]:
			_build(dim, kind)
			_pair(_body, _twin)
			_pair(_body, _twin, {damping_mode = Smooth3D.DAMPING_SPRING})
			await _run(func(): return _twin.position.x >= PLANE - lead, false)


func test_called_between_ticks(dim: Dim) -> void:
	for kind in ["CharacterBody", "RigidBody"]:
		_build(dim, kind)
		_pair(_body, _twin)
		var between := func(): _pass_if(_twin.position.x >= PLANE)
		await _run(func(): return false, false, between)


func test_called_from_body_entered(dim: Dim) -> void:
	_build(dim, "RigidBody")
	_pair(_body, _twin)
	var area = add(dim, "Area")
	area.add_child(_body.get_child(0).duplicate())
	area.position.x = PLANE
	area.body_entered.connect(func(body): _pass_if(body == _body))
	await _run(func(): return false, false)


func test_called_from_integrate_forces(dim: Dim) -> void:
	var script := GDScript.new()
	script.source_code = "extends RigidBody%s\nsignal stepped\n" % dim.suffix
	script.source_code += "func _integrate_forces(_state):\n\tstepped.emit()\n"
	script.reload()
	_build(dim, "RigidBody")
	_body.set_script(script)
	_body.stepped.connect(func(): _pass_if(_body.position.x >= PLANE))
	_pair(_body, _twin)
	await _run(func(): return false, true)


func test_the_bodys_own_transform_as_entry(dim: Dim) -> void:
	_build(dim, "CharacterBody")
	_pair(_body, _twin)
	_pair(_body, _twin, {damping_mode = Smooth3D.DAMPING_SPRING})
	var is_due := func():
		if not _has_passed:
			_entry = _body.global_transform
			_exit = dim.xform(dim.vec(100, 50), 2.0)
		return _twin.position.x >= PLANE
	await _run(is_due, false)


func test_a_camera_is_not_left_behind_by_a_body_that_stops(dim: Dim) -> void:
	_build(dim, "Node")
	var camera = smooth_under(dim, _body, {damping_mode = 2, dead_zone = dim.vec(4, 4, 4)})
	var move := func():
		if not _has_passed:
			_body.position.x += 1
			if _body.position.x > PLANE:
				_has_passed = true
				camera.teleport_through(_entry, _exit)
	await play(100, move, _nothing)
	check(picture(camera).origin.distance_to(_body.position) < 4.01, "it is by the body")
	check_eq(jumps.size(), 1)


func _build(dim: Dim, kind: String) -> void:
	_dim = dim
	_entry = dim.portal(dim.vec(PLANE, 0))
	# From a wall to a floor.
	_exit = dim.portal(dim.vec(100, 50), PI / 2)
	_has_passed = false
	_pairs = []
	_body = add(dim, kind)
	_twin = add(dim, kind)
	for body in [_body, _twin]:
		if kind == "RigidBody":
			body.linear_velocity = dim.vec(60, 3)
			body.angular_velocity = Vector3(1, 2, 3) if dim.is_3d else 3.0
		elif kind == "CharacterBody":
			body.velocity = dim.vec(60, 3)


func _pair(parent: Node, twin_parent: Node, properties := {}, targets := [null, null]) -> void:
	var node = smooth_under(_dim, parent, properties.merged({target = targets[0]}))
	var twin = smooth_under(_dim, twin_parent, properties.merged({target = targets[1]}))
	_pairs.append({node = node, twin = twin, has_changed = false})


func _pass_if(is_due: bool) -> void:
	if is_due and not _has_passed:
		_has_passed = true
		_pairs[0].node.teleport_through(_entry, _exit)


func _run(is_due: Callable, at_the_plane: bool, between := _nothing) -> void:
	var move := func():
		for body in [_body, _twin]:
			if body.has_method("move_and_slide"):
				body.move_and_slide()
			elif not body.has_method("get_rid"):
				body.transform = body.transform * _dim.shift(1)
		_pass_if(is_due.call())
	await play(45, move, _look.bind(at_the_plane), between)
	for pair in _pairs:
		check(pair.has_changed, "it changed sides")
		check_near(jumps_of(pair.node)[0], _exit * _entry.affine_inverse())


func _look(at_the_plane: bool) -> void:
	for index in _pairs.size():
		var pair := _pairs[index]
		var free = picture(pair.twin)
		var what := "node %d on %s at %s" % [index, _body.get_class(), free.origin.x]
		pair.has_changed = pair.has_changed or difference(picture(pair.node), free) > 1
		var expected = _exit * _entry.affine_inverse() * free if pair.has_changed else free
		check_near(picture(pair.node), expected, 0.001, what)
		check_eq(jumps_of(pair.node).size(), int(pair.has_changed), "signals of " + what)
		if at_the_plane and _has_passed and absf(free.origin.x - PLANE) > 0.001:
			check_eq(pair.has_changed, free.origin.x > PLANE, "side of " + what)
