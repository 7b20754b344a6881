extends FollowCase
## Bad paths and bad buffers.


class Holder:
	extends Node

	var count := 0
	var steady := 0.0
	var value := 0.0


func test_each_bad_path_gets_one_warning_and_the_rest_goes_on() -> void:
	var holder := _holder(
		[^"Nobody:fov", ^".:nothing", ^".", ^".:count", ^".:steady:x", ^".:value"]
	)
	expect_warning('"Nobody:fov" leads to no node')
	expect_warning('".:nothing" leads to nothing that has "nothing"')
	expect_warning('"." names no property')
	expect_warning('".:count" is of type int, which cannot be blended')
	expect_warning('".:steady:x" leads to nothing that has "x"')
	await play(
		10, func() -> void: holder.value += 1, func() -> void: _check_blended(holder, ^".:value")
	)


func test_a_node_is_found_when_it_comes_and_when_it_is_replaced() -> void:
	var holder := _holder([^"Late:value"])
	expect_warning("leads to no node")
	await play(2, _nothing, _nothing)
	for is_freed: bool in [true, false, true]:
		var late := Holder.new()
		late.name = "Late"
		holder.add_child(late)
		var move := func() -> void: late.value = tick
		await play(1, move, _nothing)
		await play(4, move, func() -> void: _check_blended(holder, ^"Late:value"))
		holder.remove_child(late)
		if is_freed:
			late.free()
		else:
			tree_exiting.connect(late.free)


func test_a_property_that_is_listed_twice_is_blended_once() -> void:
	var holder := _holder([^".:value", ^":value"])
	await play(
		10, func() -> void: holder.value += 1, func() -> void: _check_blended(holder, ^".:value")
	)


func test_a_refused_push_keeps_the_state() -> void:
	var buffer := SmoothBuffer.new()
	var nothing: PackedVector2Array = buffer.sample()
	check(nothing.is_empty())
	buffer.push(PackedVector2Array([Vector2.ONE]))
	for values: Variant in [null, [1.0], PackedInt32Array([1]), PackedFloat32Array([1, 2])]:
		expect_error("SmoothBuffer: push: values is of type %s." % type_string(typeof(values)))
		buffer.push(values)
	check_eq(buffer.sample(), PackedVector2Array([Vector2.ONE]))


func test_a_multimesh_takes_only_its_own_layout() -> void:
	var buffer := SmoothBuffer.new()
	buffer.multimesh = MultiMesh.new()
	buffer.multimesh.instance_count = 1
	var good := PackedFloat32Array([1, 0, 0, 5, 0, 1, 0, 6])
	buffer.push(good)
	expect_error("values has 7 numbers. Pass 8: 8 for each of the multimesh's 1 instances")
	buffer.push(good.slice(1))
	expect_error("With a multimesh, pass a PackedFloat32Array")
	buffer.push(PackedVector2Array([Vector2.ONE]))
	await frames(3)
	check_eq(buffer.multimesh.buffer, good)


func test_bad_numbers_are_refused() -> void:
	var buffer := SmoothBuffer.new()
	buffer.teleport_distance = 3
	for bad: float in [-1, NAN, INF]:
		expect_error("teleport_distance: the value is " + {-1.0: "-1", INF: "inf"}.get(bad, "NaN"))
		buffer.teleport_distance = bad
	check_eq(buffer.teleport_distance, 3.0)
	expect_error("snap: index is -2")
	buffer.snap(-2)
	buffer.push(PackedFloat32Array([1]))
	buffer.snap(1 << 62)
	await ticks(1)
	buffer.push(PackedFloat32Array([2]))
	buffer.snap(1 << 62)
	check_eq(buffer.sample(), PackedFloat32Array([2]))


func test_the_nodes_can_be_made_on_a_thread_and_stored() -> void:
	var thread := Thread.new()
	thread.start(
		func() -> PackedScene:
			var smooth := SmoothProperties.new()
			smooth.properties = [^".:fov"]
			smooth.enabled = false
			smooth.add_child(SmoothSkeleton3D.new())
			smooth.get_child(0).owner = smooth
			var scene := PackedScene.new()
			scene.pack(smooth)
			smooth.free()
			return scene
	)
	var copy: SmoothProperties = thread.wait_to_finish().instantiate()
	add_child(copy)
	await ticks(2)
	check_eq([copy.properties, copy.enabled], [[^".:fov"], false])


func _check_blended(holder: Node, path: NodePath) -> void:
	check_near(holder.get_child(0).get_drawn_value(path), shown_tick(), 1e-5)


func _holder(paths: Array[NodePath]) -> Holder:
	var holder := Holder.new()
	var smooth := SmoothProperties.new()
	smooth.properties = paths
	holder.add_child(smooth)
	add_child(holder)
	return holder
