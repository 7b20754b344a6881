extends FollowCase
## SmoothProperties: ticks read what ticks wrote, and frames read the blend.


class Holder:
	extends Node

	var value: Variant = 0.0
	var writes := 0
	var counted := 0.0:
		set(new):
			counted = new
			writes += 1
	var rounded := 0.0:
		set(new):
			rounded = snappedf(new, 0.25)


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
				check_eq(typeof(_holder.value), typeof(expected))
				var parts := _parts(_holder.value)
				for index in parts.size():
					check_near(parts[index], _parts(expected)[index], 1e-4, "in a frame")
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
			check_near(camera.fov, 20 + shown_tick(), 1e-4)
			check_near(line.points[1].x, shown_tick(), 1e-4)
			check_near(line.position, Vector2(shown_tick(), tick), 1e-4)
			if tick > 1:
				check_near(line.material.get_shader_parameter("fill"), shown_tick(), 1e-4)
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
	await play(5, fill, _check_shown.bind(_holder.value, "shader_parameter/fill"))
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
	await play(10, _count_up, func() -> void: check_near(_holder.value, 100 + shown_tick(), 1e-4))


func test_a_write_to_one_point_in_each_frame_leaves_the_others_to_the_ticks() -> void:
	_holder.value = PackedFloat32Array([0, 0])
	_smooth.properties = [^".:value"]
	await play(
		20,
		func() -> void: _holder.value[0] += 1,
		func() -> void:
			check_near(_holder.value[0], shown_tick(), 1e-4)
			check_eq(_holder.value[1], float(Engine.get_process_frames())),
		func() -> void: _holder.value[1] = Engine.get_process_frames()
	)


func test_a_setter_that_rounds_does_not_pass_for_a_write() -> void:
	_smooth.properties = [^".:rounded"]
	await play(
		20,
		func() -> void: _holder.rounded += 1,
		func() -> void: check_near(_holder.rounded, shown_tick(), 0.126)
	)


func test_a_value_at_rest_is_not_written() -> void:
	_smooth.properties = [^".:counted"]
	await play(5, func() -> void: _holder.counted = tick, _nothing)
	var last := tick
	await play(1, _nothing, _nothing)
	_holder.writes = 0
	await play(10, _nothing, func() -> void: check_eq(_holder.counted, float(last)))
	check_eq(_holder.writes, 0)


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
		func() -> void: check_near(_holder.value, tick if tick % 4 < 2 else shown_tick(), 1e-4)
	)
	_smooth.snap()
	check_eq(_holder.value, float(tick), "in a frame")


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
		func() -> void:
			check_near(_holder.value, tick if tick % 9 in [2, 7] else shown_tick(), 1e-4)
	)


func test_a_change_of_length_is_a_cut() -> void:
	_holder.value = PackedFloat32Array([0])
	_smooth.properties = [^".:value"]
	await play(
		12,
		func() -> void:
			_holder.value[0] += 1
			_holder.value.append(0),
		func() -> void: check_eq(_holder.value[0], float(tick))
	)


func test_a_pause_holds_the_picture_and_resuming_never_steps_back() -> void:
	_smooth.properties = [^".:value"]
	await play(5, _count_up, _nothing)
	var seen: Array[float] = [_holder.value]
	var simulated := float(tick)
	get_tree().paused = true
	await play(
		7,
		func() -> void: check_eq(_holder.value, simulated),
		func() -> void: check_eq(_holder.value, seen[0])
	)
	get_tree().paused = false
	await play(5, _count_up, func() -> void: seen.append(_holder.value))
	for index in range(1, seen.size()):
		check(seen[index] >= seen[index - 1])


func test_what_moves_during_a_pause_is_blended() -> void:
	_smooth.properties = [^".:value"]
	get_tree().paused = true
	await play(2, _count_up, _nothing)
	await play(10, _count_up, _check_shown.bind(_holder, "value"))
	var last := float(tick)
	await play(3, _nothing, func() -> void: check_eq(_holder.value, last))


func test_every_way_of_stopping_hands_the_simulation_back() -> void:
	var ways := [
		[_smooth.set.bind("enabled", false), _smooth.set.bind("enabled", true)],
		[_holder.remove_child.bind(_smooth), _holder.add_child.bind(_smooth)],
	]
	_smooth.properties.append(^".:value")
	for way: Array in ways:
		await play(5, _count_up, _check_shown.bind(_holder, "value"))
		way[0].call()
		check_eq(_holder.value, float(tick), "at once")
		await play(5, _count_up, func() -> void: check_eq(_holder.value, float(tick)))
		way[1].call()
	await play(5, _count_up, _check_shown.bind(_holder, "value"))
	_smooth.properties.clear()
	await play(5, _count_up, func() -> void: check_eq(_holder.value, float(tick)))


func _count_up() -> void:
	_holder.value += 1.0


func _check_shown(object: Object, property: String) -> void:
	check_near(object.get(property), shown_tick(), 1e-4)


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
