extends FollowCase
## SmoothProperties: scripts read what the game wrote, and are given the blend when they ask.


class Holder:
	extends Node

	var value: Variant = 0.0


var _holder := Holder.new()
var _smooth := SmoothProperties.new()


func _ready() -> void:
	_holder.process_mode = PROCESS_MODE_PAUSABLE
	_holder.add_child(_smooth)
	add_child(_holder)


func test_every_type_moves_evenly_and_ticks_get_their_own_values_back() -> void:
	_smooth.properties = [^".:value"]
	for kind in _values_at(0).size():
		_holder.value = _values_at(tick)[kind]
		await play(
			8,
			func() -> void:
				check_eq(_holder.value, _values_at(tick - 1)[kind], "in a tick")
				_holder.value = _values_at(tick)[kind],
			func() -> void:
				var expected: Variant = _values_at(shown_tick())[kind]
				check_eq(_holder.value, _values_at(tick)[kind], "in a frame")
				check_eq(typeof(_drawn()), typeof(expected))
				var parts := _parts(_drawn())
				for index in parts.size():
					check_near(parts[index], _parts(expected)[index], 1e-4, "drawn")
		)


func test_the_engines_own_properties() -> void:
	var camera := Camera3D.new()
	var line := Line2D.new()
	line.points = [Vector2.ZERO, Vector2.ZERO]
	line.material = _material()
	for node: Node in [camera, line]:
		node.name = node.get_class()
		_holder.add_child(node)
	camera.fov = 20
	_smooth.properties = [
		^"Camera3D:fov",
		^"Line2D:points",
		^"Line2D:position:x",
		^"Line2D:material:shader_parameter/fill"
	]
	await play(
		30,
		func() -> void:
			camera.fov += 1
			line.set_point_position(1, line.get_point_position(1) + Vector2.RIGHT)
			line.position += Vector2.ONE
			line.material.set_shader_parameter("fill", float(tick)),
		func() -> void:
			check_near(_drawn(0), 20 + shown_tick(), 1e-4)
			check_near(_drawn(1)[1].x, shown_tick(), 1e-4)
			check_near(_drawn(2), shown_tick(), 1e-4)
			if tick > 1:
				check_near(_drawn(3), shown_tick(), 1e-4)
	)


func test_a_swapped_material_is_followed_and_the_old_one_gets_its_value_back() -> void:
	var old := _material()
	old.set_shader_parameter("fill", 0.0)
	_holder.value = old
	_smooth.properties = [^".:value:shader_parameter/fill"]
	var fill := func() -> void: _holder.value.set_shader_parameter("fill", float(tick))
	await play(5, fill, _nothing)
	var last := tick
	_holder.value = _material()
	await play(2, fill, _nothing)
	await play(5, fill, _check_shown)
	check_eq(old.get_shader_parameter("fill"), float(last))


func test_ticks_see_the_simulation_from_integrate_forces_on(dim: Dim) -> void:
	var script := GDScript.new()
	script.source_code = (
		"extends RigidBody%s\nsignal integrating\nfunc _integrate_forces(_s): integrating.emit()"
		% dim.suffix
	)
	script.reload()
	var body: Node = add(dim, "RigidBody")
	body.set_script(script)
	_smooth.properties = [^".:value"]
	await frames(2)
	body.integrating.connect(func() -> void: check_eq(_holder.value, float(tick)))
	await play(20, _count_up, _nothing)
	check(check_count >= 18)
	body.free()


func test_a_write_in_a_frame_is_taken_as_it_is() -> void:
	_smooth.properties = [^".:value"]
	await play(5, _count_up, _nothing)
	_holder.value = float(tick + 100)
	await play(10, _count_up, func() -> void: check_near(_drawn(), 100 + shown_tick(), 1e-4))


func test_a_write_to_one_point_in_each_frame_leaves_the_others_to_the_ticks() -> void:
	_holder.value = PackedFloat32Array([0, 0])
	_smooth.properties = [^".:value"]
	await play(
		20,
		func() -> void: _holder.value[0] += 1,
		func() -> void:
			check_near(_drawn()[0], shown_tick(), 1e-4)
			check_eq(_drawn()[1], float(Engine.get_process_frames())),
		func() -> void: _holder.value[1] = Engine.get_process_frames()
	)


func test_a_slow_drain_in_frames_leaves_the_ticks_blended() -> void:
	_smooth.properties = [^".:value"]
	var look := func() -> void: check_near(_holder.value - _drawn(), tick - shown_tick(), 0.004)
	await play(20, _count_up, look, func() -> void: _holder.value -= 0.001)


func test_a_wrapped_angle_and_a_looping_path_take_the_short_way(dim: Dim) -> void:
	var path: Node = add(dim, "Path", _holder)
	path.curve = dim.make("Curve")
	[dim.vec(0, 0), dim.vec(2, 0), dim.vec(0, 0)].map(path.curve.add_point)
	var follower: Node = add(dim, "PathFollow", path)
	var turned: Node = add(dim, "Node", _holder)
	var turn := "rotation:z" if dim.is_3d else "rotation"
	var length: float = path.curve.get_baked_length()
	var rows := [
		[turned, turn, TAU], [follower, "progress", length], [follower, "progress_ratio", 1]
	]
	for row: Array in rows:
		_smooth.properties = [NodePath("%s:%s" % [_holder.get_path_to(row[0]), row[1]])]
		var move := func() -> void: row[0].set_indexed(row[1], fposmod(tick * 0.3, 1) * row[2])
		var look := func() -> void:
			check_near(wrapf(_drawn() / row[2] - shown_tick() * 0.3, -0.5, 0.5), 0, 1e-4, row[1])
		await play(1, move, _nothing)
		await play(8, move, look)


func test_a_path_that_is_not_listed_has_no_drawn_value() -> void:
	expect_error("is not on the list")
	check_eq(_smooth.get_drawn_value(^".:value"), null)


func test_a_snap_before_or_after_the_change_is_a_cut() -> void:
	_smooth.properties = [^".:value"]
	await play(
		40,
		func() -> void:
			if tick % 4 == 0:
				_smooth.snap()
			_count_up()
			if tick % 4 == 1:
				_smooth.snap(),
		func() -> void: check_near(_drawn(), tick if tick % 4 < 2 else shown_tick(), 1e-4)
	)
	_smooth.snap()
	check_eq(_drawn(), float(tick), "in a frame")


func test_a_jump_of_the_body_above_is_a_cut_and_anothers_is_not(dim: Dim) -> void:
	var own: Node = smooth_under(dim, add(dim, "CharacterBody"), {teleport_distance = 5})
	var other: Node = smooth_under(dim, add(dim, "CharacterBody"))
	_holder.reparent(own.get_parent())
	_smooth.properties = [^".:value"]
	await play(
		40,
		func() -> void:
			_count_up()
			if tick % 9 == 2:
				own.snap_to_target()
			if tick % 9 == 4:
				other.snap_to_target()
			if tick % 9 == 7:
				own.get_parent().position.x += 100,
		func() -> void: check_near(_drawn(), tick if tick % 9 in [2, 7] else shown_tick(), 1e-4)
	)


func test_a_change_of_length_is_a_cut() -> void:
	_holder.value = PackedFloat32Array([0])
	_smooth.properties = [^".:value"]
	await play(
		12,
		func() -> void:
			_holder.value[0] += 1
			_holder.value.append(0),
		func() -> void: check_eq(_drawn()[0], float(tick))
	)


func test_a_pause_holds_the_picture_and_resuming_never_steps_back() -> void:
	_smooth.properties = [^".:value"]
	await play(5, _count_up, _nothing)
	var seen: Array[float] = [_drawn()]
	var simulated := float(tick)
	get_tree().paused = true
	await play(
		7,
		func() -> void: check_eq(_holder.value, simulated),
		func() -> void: check_eq(_drawn(), seen[0])
	)
	get_tree().paused = false
	await play(5, _count_up, func() -> void: seen.append(_drawn()))
	for index in range(1, seen.size()):
		check(seen[index] >= seen[index - 1])


func test_what_moves_during_a_pause_is_blended() -> void:
	_smooth.properties = [^".:value"]
	get_tree().paused = true
	await play(2, _count_up, _nothing)
	await play(10, _count_up, _check_shown)
	var last := float(tick)
	await play(3, _nothing, func() -> void: check_eq(_drawn(), last))


func test_a_node_that_is_disabled_gives_the_games_value() -> void:
	_smooth.properties.append(^".:value")
	await play(5, _count_up, _check_shown)
	_smooth.enabled = false
	check_eq(_drawn(), float(tick), "at once")
	await play(5, _count_up, func() -> void: check_eq(_drawn(), float(tick)))
	_smooth.enabled = true
	await play(5, _count_up, _check_shown)


func _count_up() -> void:
	_holder.value += 1.0


func _drawn(index := 0) -> Variant:
	return _smooth.get_drawn_value(_smooth.properties[index])


func _check_shown() -> void:
	check_near(_drawn(), shown_tick(), 1e-4)


func _material() -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = "shader_type canvas_item; uniform float fill;"
	return material


func _values_at(time: float) -> Array:
	var x := time * 0.1
	var turn := Quaternion(Vector3(0.6, 0, 0.8), time * 0.3)
	var basis := Basis(turn) * Basis.from_scale(Vector3(1, 2, 0.02))
	var flat := Vector2(x, -x)
	var deep := Vector3(x, 1, -x)
	var four := Vector4(x, 1, 2, -x)
	var colour := Color(x, 0.5, 1, -x)
	var values := [x, flat, deep, four, colour, turn, basis, Transform3D(basis, deep)]
	values += [Transform2D(time * 0.3, flat), Rect2(flat, 2 * flat), AABB(deep, 2 * deep)]
	values += [PackedFloat32Array([1, x]), PackedFloat64Array([1, x])]
	values += [PackedVector2Array([flat, -flat]), PackedVector3Array([deep, -deep])]
	return values + [PackedVector4Array([four, -four]), PackedColorArray([colour, -colour])]


func _parts(value: Variant) -> Array:
	if value is Rect2 or value is AABB:
		return [value.position, value.size]
	return Array(value) if typeof(value) > TYPE_ARRAY else [value]
