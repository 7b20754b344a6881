extends PixelCase
## What a camera has besides its pose, in both placements, and with the project's interpolation off
## and on. A red square stands 20 pixels to the right of the camera.

const FROM_CAMERA := 20.0

var _root: Node
var _body: Node
var _camera: Node


func test_a_lens_that_changes_in_ticks_is_blended(dim: Dim) -> void:
	for variant in 4:
		for property: String in ["zoom", "offset"]:
			_stage(dim, variant)
			var look := func(image: Image) -> void:
				if tick > 1:
					_check_lens(image, property, minf(shown_tick(), 4), variant)
			await watch(7, func() -> void: _set_lens(property, mini(tick, 4)), look)


func test_a_lens_is_cut_with_its_camera(dim: Dim) -> void:
	for variant in 4:
		for property: String in ["zoom", "offset"]:
			for way: String in ["before", "after", "mode"]:
				_stage(dim, variant)
				if way == "mode":
					_camera.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
				var cut := func() -> void:
					if tick == 3:
						_snap(dim, way == "before")
						_set_lens(property, 4)
						_snap(dim, way == "after")
				var look := func(image: Image) -> void:
					_check_lens(image, property, 4 if tick >= 3 else 0, variant)
				await watch(4, cut, look)


func test_a_lens_that_is_set_up_after_spawning_shows_at_once(dim: Dim) -> void:
	for variant in 4:
		await ticks()
		_stage(dim, variant)
		_root.get_child(1).reset_physics_interpolation()
		# Any call has Smooth take note of the new camera.
		smooth_under(dim, add(dim, "Node", _root)).snap_to_target()
		_set_lens("zoom", 4)
		await watch(2, _nothing, _check_lens.bind("zoom", 4, variant))


func test_a_snap_of_the_properties_that_list_a_lens_cuts_it(dim: Dim) -> void:
	for variant in 4:
		_stage(dim, variant)
		var listed := SmoothProperties.new()
		listed.properties = [^".:size" if dim.is_3d else ^".:zoom"]
		_camera.add_child(listed)
		var cut := func() -> void:
			if tick == 3:
				_set_lens("zoom", 4)
				listed.snap()
		var look := func(image: Image) -> void:
			_check_lens(image, "zoom", 4 if tick >= 3 else 0, variant)
		await watch(4, cut, look)


func test_a_lens_that_changes_in_a_frame_shows_at_once(dim: Dim) -> void:
	for variant in 4:
		_stage(dim, variant)
		var step := func() -> int: return Engine.get_process_frames() % 3
		var look := func(image: Image) -> void: _check_lens(image, "zoom", step.call(), variant)
		await watch(4, _nothing, look, func() -> void: _set_lens("zoom", step.call()))


func test_a_pause_holds_a_lens(dim: Dim) -> void:
	for variant in 4:
		_stage(dim, variant)
		await watch(3, func() -> void: _set_lens("offset", tick), func(_image: Image) -> void: pass)
		var held := shown_tick()
		get_tree().paused = true
		var look := func(image: Image) -> void: _check_lens(image, "offset", held, variant)
		await watch(3, _nothing, look)
		get_tree().paused = false


func test_reset_smoothing_after_a_cut_stops_the_glide_and_nothing_else_does() -> void:
	var dim := Dim.new(false)
	for variant in 4:
		get_tree().physics_interpolation = variant & 1
		var resets := variant & 2 != 0
		tick = 0
		var stage: Node = add(dim, "Node", view)
		smooth_under(dim, stage, {in_place = true})
		square(dim, stage, Color.RED).position.x = 40
		var lens: Camera2D = camera(dim, stage)
		lens.position_smoothing_enabled = true
		var move := func() -> void:
			if tick == 3:
				lens.position.x = 40
				lens.offset.y = 0 if resets else 1
				Smooth2D.snap_node(lens)
				if resets:
					lens.reset_smoothing()
		var look := func(image: Image) -> void:
			if tick > 2:
				check_eq(centre(image, Color.RED).x == SIZE / 2.0, resets, "variant %d" % variant)
		await watch(6, move, look)
		stage.free()


func test_frames_read_the_canvas_transform_that_is_drawn() -> void:
	for variant in 4:
		for smooths: bool in [false, true]:
			_stage(Dim.new(false), variant)
			_camera.position_smoothing_enabled = smooths
			var read: Array[float] = []
			var note := func() -> void: read.append(view.canvas_transform.origin.x + FROM_CAMERA)
			get_tree().process_frame.connect(note)
			var look := func(image: Image) -> void:
				note.call()
				if tick > 2:
					check_near(read.min(), read.max(), 1e-3, "before and after the camera")
					check_near(read[0], centre(image, Color.RED).x, 0.6, "variant %d" % variant)
				read.clear()
			await watch(6, func() -> void: _body.position.x += 8, look, note)
			get_tree().process_frame.disconnect(note)


func test_ticks_read_the_canvas_transform_that_they_would_without_smooth() -> void:
	for variant: int in [2, 3]:
		var read := {}
		for is_smoothed: bool in [true, false]:
			# The engine's own blend depends on where in a frame the ticks fall.
			while Engine.get_process_frames() % 12:
				await frames()
			_stage(Dim.new(false), variant)
			if not is_smoothed:
				_body.get_child(0).free()
			read[is_smoothed] = []
			var move := func() -> void:
				read[is_smoothed].append(view.canvas_transform.origin.x)
				_body.position.x += 8
			await play(8, move, _nothing)
		for index in 8:
			check_near(read[true][index], read[false][index], 1e-3, "variant %d" % variant)


## Bit 0 of [param variant] is the project's interpolation, and bit 1 is in place.
func _stage(dim: Dim, variant: int) -> void:
	if _root:
		_root.free()
	get_tree().physics_interpolation = variant & 1
	tick = 0
	_root = add(dim, "Node", view)
	_root.process_mode = PROCESS_MODE_PAUSABLE
	_body = add(dim, "Node", _root)
	var smooth: Node = smooth_under(dim, _body, {in_place = variant & 2 != 0})
	_camera = camera(dim, _body if variant & 2 else smooth)
	square(dim, _root, Color.RED).position.x = FROM_CAMERA


func _snap(dim: Dim, is_due: bool) -> void:
	if is_due:
		ClassDB.class_call_static("Smooth" + dim.suffix, "snap_node", _camera)


func _set_lens(property: String, step: int) -> void:
	if property == "offset":
		_camera.set_indexed("offset:x" if _camera is Camera2D else "h_offset", 8.0 * step)
	elif _camera is Camera2D:
		_camera.zoom = Vector2.ONE * (1 + 0.25 * step)
	else:
		_camera.size = SIZE - 16 * step


func _check_lens(image: Image, property: String, step: float, variant: int) -> void:
	var zoom := 1 + 0.25 * step if _camera is Camera2D else SIZE / (SIZE - 16 * step)
	var x := FROM_CAMERA - 8 * step if property == "offset" else FROM_CAMERA * zoom
	check_near(centre(image, Color.RED).x, 64 + x, 0.6, "%s, variant %d" % [property, variant])
