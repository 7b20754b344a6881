extends FollowCase
## SmoothBuffer: crowds in packed arrays and in a MultiMesh.

const INSTANCES := 9

var _buffer := SmoothBuffer.new()


func test_every_type_is_sampled_as_it_was_pushed() -> void:
	for kind in _arrays_at(0).size():
		var buffer := SmoothBuffer.new()
		buffer.push(_arrays_at(tick)[kind])
		await play(
			8,
			func() -> void:
				buffer.push(_arrays_at(tick)[kind])
				check_eq(buffer.sample(), _arrays_at(tick)[kind], "in a tick"),
			func() -> void:
				var expected: Variant = _arrays_at(shown_tick())[kind]
				check_eq(typeof(buffer.sample()), typeof(expected))
				for slot in 2:
					check_near(buffer.sample()[slot], expected[slot], 1e-4)
		)


func test_new_slots_start_where_they_are_and_the_crowd_comes_to_rest() -> void:
	var values := PackedFloat32Array()
	await play(
		20,
		func() -> void:
			values.resize(1 + tick % 5)
			values.fill(tick)
			_buffer.push(values),
		func() -> void:
			var sampled: PackedFloat32Array = _buffer.sample()
			check_eq(sampled.size(), values.size())
			for slot in sampled.size():
				var is_new := tick == 1 or slot > (tick - 1) % 5
				check_near(sampled[slot], tick if is_new else shown_tick(), 1e-5)
	)
	await play(3, _nothing, func() -> void: check_eq(_buffer.sample(), values))


func test_a_reused_slot_never_streaks_and_loses_no_other_tick() -> void:
	for way: String in ["before", "after", "distance", "after the last push", "in a frame"]:
		var buffer := SmoothBuffer.new()
		buffer.teleport_distance = 10 if way == "distance" else 0
		buffer.push(PackedFloat32Array([tick, tick]))
		var jump := tick + 1
		if way == "in a frame":
			buffer.snap(0)
		else:
			jump += 11
		await play(
			14,
			func() -> void:
				if way == "before" and tick == jump:
					buffer.snap(0)
				buffer.push(PackedFloat32Array([tick + (100 if tick >= jump else 0), tick]))
				if tick == {"after": jump, "after the last push": jump - 1}.get(way):
					buffer.snap(0),
			func() -> void:
				var is_cut := tick == jump or (tick == jump - 1 and way == "after the last push")
				var expected: float = tick if is_cut else shown_tick()
				expected += 100 if tick >= jump else 0
				check_near(buffer.sample()[0], expected, 1e-4, way)
				check_near(buffer.sample()[1], shown_tick(), 1e-4, "its neighbour")
		)


func test_a_pause_holds_the_crowd() -> void:
	await play(5, func() -> void: _buffer.push(PackedFloat32Array([tick])), _nothing)
	var held: PackedFloat32Array = _buffer.sample()
	get_tree().paused = true
	await play(7, _nothing, func() -> void: check_eq(_buffer.sample(), held))


func test_instances_turn_without_shrinking(dim: Dim) -> void:
	var multimesh := _multimesh(dim)
	_buffer.push(_instances(dim, 0, 0))
	await play(
		20,
		func() -> void: _buffer.push(_instances(dim, tick, tick)),
		func() -> void: _check_buffer(multimesh.buffer, _instances(dim, shown_tick(), tick))
	)
	var last := _instances(dim, tick, tick)
	await play(3, _nothing, func() -> void: check_eq(multimesh.buffer, last, "at rest"))


func test_a_nan_hides_only_its_own_instance_and_only_while_it_lasts(dim: Dim) -> void:
	var multimesh := _multimesh(dim)
	var rows := 3 if dim.is_3d else 2
	_buffer.push(_instances(dim, 0, 0))
	await play(
		30,
		func() -> void:
			var values := _instances(dim, tick, tick)
			if tick % 4 == 1:
				values[tick % 2 * 3] = NAN
			_buffer.push(values),
		func() -> void:
			var expected := _instances(dim, shown_tick(), tick)
			for index in rows * 4:
				if tick % 4 == 1:
					expected[index] = 0
				elif tick % 4 == 2:
					expected[index] = _instances(dim, tick, tick)[index]
			_check_buffer(multimesh.buffer, expected)
	)


func test_a_multimesh_can_be_resized_between_pushes(dim: Dim) -> void:
	var multimesh := _multimesh(dim)
	var push := func() -> void: _buffer.push(_instances(dim, tick, tick, multimesh.instance_count))
	await play(3, push, _nothing)
	multimesh.instance_count = 5
	await play(1, push, _nothing)
	await play(
		5,
		push,
		func() -> void: _check_buffer(multimesh.buffer, _instances(dim, shown_tick(), tick, 5))
	)


func test_a_crowd_that_is_shared_among_threads_is_blended_whole(dim: Dim) -> void:
	const COPIES := 1500
	var multimesh := _multimesh(dim)
	multimesh.instance_count = 8 * COPIES
	var repeated := func(values: PackedFloat32Array) -> PackedFloat32Array:
		var all := PackedFloat32Array()
		for _copy in COPIES:
			all.append_array(values)
		return all
	_buffer.push(repeated.call(_instances(dim, 0, 0, 8)))
	await play(
		6,
		func() -> void: _buffer.push(repeated.call(_instances(dim, tick, tick, 8))),
		func() -> void:
			var expected := _instances(dim, shown_tick(), tick, 8)
			var first := multimesh.buffer.slice(0, expected.size())
			_check_buffer(first, expected)
			check(multimesh.buffer == repeated.call(first), "every copy is alike")
	)


func _check_buffer(actual: PackedFloat32Array, expected: PackedFloat32Array) -> void:
	if not check_eq(actual.size(), expected.size()):
		return
	var stride := 20 if _buffer.multimesh.transform_format == MultiMesh.TRANSFORM_3D else 16
	for index in expected.size():
		# The web's renderer keeps a colour in half floats, which have ten bits after the first.
		var is_halved := OS.has_feature("web") and index % stride == stride - 8
		var tolerance := absf(expected[index]) / 1024 if is_halved else 1e-4
		check_near(actual[index], expected[index], tolerance, "number %d" % index)


func _multimesh(dim: Dim) -> MultiMesh:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D if dim.is_3d else MultiMesh.TRANSFORM_2D
	multimesh.use_colors = true
	multimesh.use_custom_data = true
	multimesh.instance_count = INSTANCES
	var node: Node = dim.make("MultiMeshInstance")
	node.multimesh = multimesh
	add_child(node)
	_buffer.multimesh = multimesh
	return multimesh


## Each instance turns faster than the one before.
func _instances(dim: Dim, time: float, custom: float, count := INSTANCES) -> PackedFloat32Array:
	var values := PackedFloat32Array()
	for index in count:
		var axis := Vector3(0.6, 0, 0.8) if dim.is_3d else Vector3.BACK
		var basis := Basis(axis, time * index * 0.3) * Basis.from_scale(Vector3(2, 0.5, 1))
		var origin := Vector3(time, index, -time)
		for row in 3 if dim.is_3d else 2:
			values.append_array([basis.x[row], basis.y[row], basis.z[row], origin[row]])
		values.append_array([time / 64, 0, 1, 1, custom, 1, 2, 3])
	return values


func _arrays_at(x: float) -> Array:
	return [
		PackedFloat32Array([x, -x]),
		PackedFloat64Array([x, -x]),
		PackedVector2Array([Vector2(x, 1), Vector2(2, -x)]),
		PackedVector3Array([Vector3(x, 1, 2), Vector3(3, 4, -x)]),
		PackedVector4Array([Vector4(x, 1, 2, 3), Vector4(4, 5, 6, -x)]),
		PackedColorArray([Color(x, 1, 0), Color(0, 1, 0, -x)]),
	]
