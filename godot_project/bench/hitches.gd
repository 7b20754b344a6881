extends Node
## The worst frame of what is done to a whole level, with one in-place node and with the built-in.

## Half of them are meshes.
const COUNT := 100_000
## After each deed, which takes in six ticks.
const FRAMES := 16
const SHIFT := Transform3D(Basis.IDENTITY, Vector3(1000, 0, 0))


func measure(median: Callable, rounds: int) -> void:
	var built_in: Array[Dictionary] = []
	var smooth: Array[Dictionary] = []
	for _round in rounds:
		built_in.append(await _play(false))
		smooth.append(await _play(true))
	print("3D, the worst frame with 100,000 nodes")
	for deed: String in smooth[0]:
		var time := func(index: int) -> float: return smooth[index][deed]
		var ratio := func(index: int) -> float: return smooth[index][deed] / built_in[index][deed]
		var figures := [time, ratio].map(
			func(figure: Callable) -> float: return median.call(range(rounds).map(figure))
		)
		print("  %-18s %9.1f us         %6.2f" % ([deed] + figures))


func _play(smooths: bool) -> Dictionary:
	get_tree().physics_interpolation = not smooths
	var level := _level(smooths)
	var snap := func() -> void:
		if smooths:
			Smooth3D.snap_node(level)
		else:
			level.reset_physics_interpolation()
	var shift := func() -> void:
		level.transform = SHIFT * level.transform
		if smooths:
			Smooth3D.warp_all(level, SHIFT)
		else:
			level.reset_physics_interpolation()
	var times := {}
	times.loading = await _worst_frame(add_child.bind(level))
	times.snapping = await _worst_frame(snap)
	times.shifting = await _worst_frame(shift)
	times.pausing = await _worst_frame(get_tree().set_pause.bind(true))
	await _worst_frame(get_tree().set_pause.bind(false))
	await _worst_frame(level.hide)
	times.showing = await _worst_frame(level.show)
	level.free()
	return times


func _level(smooths: bool) -> Node3D:
	var level := Node3D.new()
	level.process_mode = PROCESS_MODE_PAUSABLE
	var mesh := BoxMesh.new()
	for _index in COUNT >> 1:
		var prop := Node3D.new()
		var visual := MeshInstance3D.new()
		visual.mesh = mesh
		prop.add_child(visual)
		level.add_child(prop)
	if smooths:
		var smooth := Smooth3D.new()
		smooth.in_place = true
		smooth.find_jumps = true
		level.add_child(smooth)
	return level


func _worst_frame(deed: Callable) -> float:
	await get_tree().physics_frame
	var last := Time.get_ticks_usec()
	var worst := 0
	deed.call()
	for _frame in FRAMES:
		await RenderingServer.frame_pre_draw
		await get_tree().process_frame
		worst = maxi(worst, Time.get_ticks_usec() - last)
		last = Time.get_ticks_usec()
	return worst
