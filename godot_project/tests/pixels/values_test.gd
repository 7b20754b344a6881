extends PixelCase
## Crowds, properties and skins as they are drawn, with and without the built-in interpolation.

const STEP := 8.0


func test_a_multimesh(dim: Dim) -> void:
	for built_in: bool in [false, true]:
		for is_beneath: bool in [false, true]:
			var holder := _stage(dim, built_in)
			var node: Node = dim.make("MultiMeshInstance")
			node.multimesh = MultiMesh.new()
			if dim.is_3d:
				node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
			else:
				node.texture = swatch(Color.RED)
			node.multimesh.mesh = red_quad()
			node.multimesh.instance_count = 1
			(smooth_under(dim, holder) if is_beneath else holder).add_child(node)
			var buffer := SmoothBuffer.new()
			buffer.multimesh = node.multimesh
			var push := func() -> void:
				var rows := [1, 0, 0, tick * STEP, 0, 1, 0, 64, 0, 0, 1, 0]
				buffer.push(PackedFloat32Array(rows.slice(0, 12 if dim.is_3d else 8)))
			await watch(12, push, _check_even)
			holder.free()


func test_the_points_of_a_line() -> void:
	for built_in: bool in [false, true]:
		var line := Line2D.new()
		line.default_color = Color.RED
		_stage(Dim.new(false), built_in).add_child(line)
		_smooth(line, ^".:points")
		var move := func() -> void:
			line.points = [Vector2(tick * STEP, 60), Vector2(tick * STEP, 68)]
		await watch(12, move, _check_even)
		line.get_parent().free()


func test_a_cameras_projection_is_blended_once() -> void:
	var dim := Dim.new(true)
	for built_in: bool in [false, true]:
		var holder := _stage(dim, built_in)
		square(dim, holder, Color.RED).position.x = 20
		var lens: Camera3D = camera(dim, holder)
		lens.make_current()
		_smooth(lens, ^".:size")
		var size_at := func(time: float) -> float: return 60.0 + time * time * 4
		var look := func(image: Image) -> void:
			var size := lerpf(size_at.call(tick - 1), size_at.call(tick), shown_tick() - tick + 1)
			if tick > 1:
				check_near(centre(image, Color.RED).x, 64 + 20 * SIZE / size, 0.6)
		await watch(6, func() -> void: lens.size = size_at.call(tick), look)
		holder.free()


func test_a_skin() -> void:
	for mode: int in SkeletonCase.MODES:
		for variant in 4:
			var built_in := variant & 1 != 0
			var skeleton := Skeleton3D.new()
			skeleton.modifier_callback_mode_process = mode
			skeleton.add_bone("root")
			skeleton.add_child(_skinned_quad())
			if variant & 2:
				skeleton.add_child(SpringBoneSimulator3D.new())
			skeleton.add_child(SmoothSkeleton3D.new())
			_stage(Dim.new(true), built_in).add_child(skeleton)
			var move := func() -> void:
				skeleton.set_bone_pose_position(0, Vector3(tick * STEP, 64, 0))
			await watch(12, move, _check_even)
			skeleton.get_parent().free()


func _stage(dim: Dim, built_in: bool) -> Node:
	tick = 0
	get_tree().physics_interpolation = built_in
	if dim.is_3d:
		look_on(dim)
	return add(dim, "Node", view)


func _smooth(node: Node, path: NodePath) -> void:
	var smooth := SmoothProperties.new()
	smooth.properties = [path]
	node.add_child(smooth)


func _check_even(image: Image) -> void:
	if tick > 1:
		check_near(centre(image, Color.RED), Vector2(shown_tick() * STEP, 64), 0.6)


func _skinned_quad() -> MeshInstance3D:
	var arrays := red_quad().get_mesh_arrays()
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for _corner in 4:
		arrays[Mesh.ARRAY_BONES].append_array([0, 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1, 0, 0, 0])
	var node := MeshInstance3D.new()
	node.mesh = ArrayMesh.new()
	node.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	node.material_override = red_quad().material
	node.skeleton = ^".."
	return node
