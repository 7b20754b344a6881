extends AuditCase
## Only a renderer keeps the instances of a MultiMesh.


func test_instances_that_move_in_ticks(dim: Dim) -> void:
	var multimesh := _crowd(dim)
	var buffer := SmoothBuffer.new()
	var on_tick := func() -> void:
		if buffer.multimesh:
			buffer.push(_instance(dim, path(tick)))
		else:
			multimesh.buffer = _instance(dim, path(tick))
	var cure := func() -> void:
		check("SmoothBuffer" in audit.get_findings()[0].advice)
		buffer.multimesh = multimesh
	await check_cured(["Crowd unsmoothed"], on_tick, _nothing, cure)


func test_instances_that_move_in_frames_under_the_built_in(dim: Dim) -> void:
	get_tree().physics_interpolation = true
	mark("allow", "MultiMesh interpolation is being triggered")
	var multimesh := _crowd(dim)
	var on_process := func() -> void: multimesh.buffer = _instance(dim, path(shown_tick()))
	var cure := func() -> void:
		check("Mode to Off" in audit.get_findings()[0].advice)
		$Crowd.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	await check_cured(["Crowd shakes"], _nothing, on_process, cure)


func _crowd(dim: Dim) -> MultiMesh:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = int(dim.is_3d) as MultiMesh.TransformFormat
	multimesh.mesh = QuadMesh.new()
	multimesh.instance_count = 1
	var crowd: Node = dim.make("MultiMeshInstance")
	crowd.name = "Crowd"
	crowd.multimesh = multimesh
	add_child(crowd)
	return multimesh


func _instance(dim: Dim, x: float) -> PackedFloat32Array:
	return PackedFloat32Array([1, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, 0]).slice(0, 12 if dim.is_3d else 8)
