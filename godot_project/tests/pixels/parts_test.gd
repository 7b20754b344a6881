extends PixelCase
## Parts and in-place targets as they are really drawn, in both placements, and with the project's
## interpolation off and on.
##
## A body walks 3 pixels a tick, and a part 5 more. Then both rest.

const TICKS := 7
const KINDS_2D := ["sprite", "control", "tiles", "light", "occluder", "skin", "particles"]
const KINDS_3D := ["sprite", "mesh", "csg", "light", "particles"]

var _start := 0


func test_every_kind_of_visual(dim: Dim) -> void:
	for kind: String in KINDS_3D if dim.is_3d else KINDS_2D:
		for variant in 4:
			var stage := _stage(dim, variant)
			var moved: Node = call("_%s_%s" % [kind, dim.suffix.to_lower()], stage.part)
			var look := func(image):
				var x := 20 + 8 * _time()
				check_near(centre(image, Color.RED).x, x, 0.6, "%s, variant %d" % [kind, variant])
			await _walk(stage, moved if moved else stage.part, look)


func test_a_particle_that_was_left_in_the_world_stands_still(dim: Dim) -> void:
	for variant in 4:
		var stage := _stage(dim, variant)
		var puff = dim.make("GPUParticles")
		puff.process_material = ParticleProcessMaterial.new()
		puff.process_material.gravity = Vector3.ZERO
		puff.set("draw_pass_1", red_quad())
		puff.set("texture", swatch(Color.RED))
		puff.set("visibility_aabb", AABB(Vector3.ONE * -200, Vector3.ONE * 400))
		_put(stage.part, puff, {amount = 1, lifetime = 100, explosiveness = 1.0, fixed_fps = 0})
		await play(4, _nothing, _nothing)
		var look := func(image): check_near(centre(image, Color.RED).x, 20, 0.6, "%d" % variant)
		await watch(TICKS, func(): stage.body.position.x += 8, look)
		stage.root.free()


## The engine gives particles nothing of a move that was made in a tick.
func test_particles_inherit_the_velocity_that_they_would_without_smooth() -> void:
	for variant in 4:
		var stage := _stage(Dim.new(true), variant)
		await play(4, func(): stage.body.position.x += 4, _nothing)
		var material := ParticleProcessMaterial.new()
		material.gravity = Vector3.ZERO
		material.inherit_velocity_ratio = 1.0
		var properties := {
			process_material = material,
			draw_pass_1 = red_quad(),
			visibility_aabb = AABB(Vector3.ONE * -200, Vector3.ONE * 400),
			amount = 60,
			fixed_fps = 0,
			emitting = false
		}
		var sparks := GPUParticles3D.new()
		_put(stage.part, sparks, properties)
		await play(4, func(): stage.body.position.x += 4, _nothing)
		sparks.emitting = true
		var start: float = drawn(sparks).origin.x
		var look := func(image: Image):
			for x in int(start) - 5:
				check(image.get_pixel(x, 64).r < 0.8, "a particle at %d, variant %d" % [x, variant])
		await watch(12, func(): stage.body.position.x += 4, look)
		check(centre(view.get_texture().get_image(), Color.RED).x > start, "there is a trail")
		stage.root.free()


func test_a_top_level_camera(dim: Dim) -> void:
	for variant in 4:
		var stage := _stage(dim, variant)
		square(dim, stage.root, Color.RED).position = dim.vec(40, 0)
		var lens = camera(dim, stage.part)
		lens.top_level = true
		lens.position = dim.vec(0, 0, 10)
		lens.make_current()
		var look := func(image): check_near(centre(image, Color.RED).x, 104 - 5 * _time(), 0.6)
		await _walk(stage, lens, look)


func test_a_camera_2d_keeps_its_drag_limit_offset_and_parallax() -> void:
	var dim := Dim.new(false)
	for variant in 4:
		var stage := _stage(dim, variant)
		square(dim, stage.root, Color.RED).position = Vector2(60, 64)
		var far := Parallax2D.new()
		far.scroll_scale = Vector2(0.5, 0)
		stage.root.add_child(far)
		square(dim, far, Color.GREEN).position = Vector2(40, 20)
		var lens: Camera2D = camera(dim, stage.part)
		lens.drag_horizontal_enabled = true
		lens.drag_right_margin = 0.25
		lens.limit_right = 64 + 50
		lens.offset.x = 7
		lens.make_current()
		var look := func(image):
			var corner := minf(maxf(20 + 8 * _time() - 16, 28), 50) - 64 + 7
			if tick > _start + 3:
				check_near(centre(image, Color.RED).x, 60 - corner, 0.6, "variant %d" % variant)
				check_near(centre(image, Color.GREEN).x, 40 - corner / 2, 0.6, "far, %d" % variant)
		await _walk(stage, stage.part, look)


func test_a_camera_2d_with_smoothing_glides_evenly() -> void:
	var dim := Dim.new(false)
	for variant in 4:
		var stage := _stage(dim, variant)
		square(dim, stage.part, Color.RED)
		var lens: Camera2D = camera(dim, stage.part)
		lens.position_smoothing_enabled = true
		lens.position_smoothing_speed = 20
		lens.make_current()
		var look := func(image):
			if tick > _start + 20:
				check_near(centre(image, Color.RED).x, 64 + 8 * 60 / 20.0, 0.6, "%d" % variant)
		await watch(26, func(): stage.body.position.x += 8, look)
		stage.root.free()


func test_a_move_made_in_a_frame_shows_in_that_frame(dim: Dim) -> void:
	for variant in 4:
		var stage := _stage(dim, variant)
		square(dim, stage.part, Color.RED)
		# An idle timer is the last to move anything.
		var slide := func(): stage.part.position.x = 15 * (Engine.get_process_frames() % 3)
		var look := func(image):
			var x: float = 20 + 3 * _time() + stage.part.position.x
			check_near(centre(image, Color.RED).x, x, 0.6, "variant %d" % variant)
		var move := func(): stage.body.position.x = 20 + 3 * mini(tick - _start, TICKS)
		await frames(2)
		await watch(TICKS + 4, move, look, slide)
		stage.root.free()


func test_what_is_no_longer_smoothed_is_drawn_where_it_is(dim: Dim) -> void:
	var stage := _stage(dim, 2)
	square(dim, stage.part, Color.RED)
	await watch(3, func(): stage.body.position.x += 20, func(_image): pass)
	stage.smooth.free()
	var look := func(image): check_near(centre(image, Color.RED).x, stage.body.position.x, 0.6)
	await watch(2, _nothing, look)


func test_y_sorting_swaps_when_the_pictures_cross() -> void:
	var dim := Dim.new(false)
	for variant in 4:
		var stage := _stage(dim, variant)
		stage.root.y_sort_enabled = true
		stage.body.position.y = 56
		square(dim, stage.root, Color.GREEN).transform = Transform2D(
			0, Vector2(8, 8), 0, Vector2(20, 67)
		)
		square(dim, stage.part, Color.RED).scale = Vector2(8, 8)
		var look := func(image: Image):
			var y := 56 + 4 * (shown_tick() - _start)
			if absf(y - 67) > 0.01:
				check_eq(image.get_pixel(20, 66), Color.RED if y > 67 else Color.GREEN, "at %s" % y)
		await frames(2)
		await watch(6, func(): stage.body.position.y = 56 + 4 * (tick - _start), look)
		stage.root.free()


func test_the_engine_still_blends_field_of_view_and_instances(dim: Dim) -> void:
	var stage := _stage(dim, 1)
	var crowd = dim.make("MultiMeshInstance")
	crowd.multimesh = MultiMesh.new()
	crowd.multimesh.transform_format = int(dim.is_3d) as MultiMesh.TransformFormat
	crowd.multimesh.mesh = red_quad()
	crowd.multimesh.instance_count = 1
	crowd.set("modulate", Color.RED)
	stage.part.add_child(crowd)
	var lens = camera(dim, stage.part)
	lens.make_current()
	var move := func():
		var setter := "set_instance_transform" + ("" if dim.is_3d else "_2d")
		crowd.multimesh.call(setter, 0, dim.shift(3 * (tick - _start)))
		lens.set("size", SIZE / (1 + 0.25 * (tick - _start)))
		lens.set("zoom", Vector2.ONE * (1 + 0.25 * (tick - _start)))
	var look := func(image):
		var ends := [tick - _start - 1, tick - _start].map(func(t): return 1 + 0.25 * t)
		var fraction := Engine.get_physics_interpolation_fraction()
		var zoom := lerpf(ends[0], ends[1], fraction)
		if dim.is_3d:
			zoom = 1 / lerpf(1 / ends[0], 1 / ends[1], fraction)
		if tick > _start + 2:
			check_near(centre(image, Color.RED).x, 64 + 3 * _time() * zoom, 0.6)
	await watch(TICKS - 1, move, look)


## Bit 0 of [param variant] is the project's interpolation, and bit 1 is in place.
func _stage(dim: Dim, variant: int) -> Dictionary:
	get_tree().physics_interpolation = variant & 1
	_start = tick
	var stage := {root = add(dim, "Node", view)}
	stage.body = add(dim, "Node", stage.root)
	stage.body.position = dim.vec(20, 64)
	stage.smooth = smooth_under(dim, stage.body, {in_place = variant & 2 != 0})
	stage.part = add(dim, "Node", stage.body if variant & 2 else stage.smooth)
	if dim.is_3d:
		look_on(dim)
	return stage


func _walk(stage: Dictionary, moved: Node, look: Callable) -> void:
	var move := func():
		stage.body.position.x = 20 + 3 * mini(tick - _start, TICKS)
		moved.position.x = 5 * mini(tick - _start, TICKS)
	# Some visuals take a frame or two to be made.
	var look_when_made := func(image):
		if tick > _start + 2:
			look.call(image)
	await watch(TICKS + 3, move, look_when_made)
	stage.root.free()


func _time() -> float:
	return clampf(shown_tick() - _start, 0, TICKS)


## Gives [param node] these properties and puts it under [param parent]. Returns null, which the
## makers of each kind return if it is the part that is to be moved.
func _put(parent: Node, node: Node, properties := {}) -> Node:
	for property: String in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return null


## The still top of the stage that a part is on.
func _root_of(part: Node) -> Node:
	return part if part.get_parent() == view else _root_of(part.get_parent())


func _sprite_2d(part: Node) -> Node:
	return _put(part, Sprite2D.new(), {texture = swatch(Color.RED)})


func _control_2d(part: Node) -> Node:
	return _put(
		part, ColorRect.new(), {color = Color.RED, size = Vector2(8, 8), position = Vector2(-4, -4)}
	)


func _tiles_2d(part: Node) -> Node:
	var atlas := TileSetAtlasSource.new()
	atlas.texture = swatch(Color.RED)
	atlas.texture_region_size = Vector2i(8, 8)
	atlas.create_tile(Vector2i.ZERO)
	var layer := TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.tile_set.tile_size = Vector2i(8, 8)
	layer.set_cell(Vector2i.ZERO, layer.tile_set.add_source(atlas), Vector2i.ZERO)
	return _put(part, layer, {position = Vector2(-4, -4)})


func _light_2d(part: Node) -> Node:
	_put(_root_of(part), ColorRect.new(), {color = Color(0.5, 0, 0), size = Vector2(SIZE, SIZE)})
	return _put(part, PointLight2D.new(), {texture = swatch(Color.WHITE)})


## The only light is what comes through a gap between two occluders.
func _occluder_2d(part: Node) -> Node:
	var floor_rectangle := {
		color = Color(0.5, 0, 0), size = Vector2(SIZE, 30), position = Vector2(0, 80)
	}
	_put(_root_of(part), ColorRect.new(), floor_rectangle)
	var lamp := {texture = swatch(Color.WHITE), texture_scale = 20, shadow_enabled = true}
	_put(part, PointLight2D.new(), lamp.merged({position = Vector2(0, -20)}))
	for side in [-1, 1]:
		var wall := OccluderPolygon2D.new()
		wall.closed = false
		wall.polygon = [Vector2(3 * side, 0), Vector2(200 * side, 0)]
		_put(part, LightOccluder2D.new(), {occluder = wall})
	return null


func _skin_2d(part: Node) -> Node:
	var skeleton := Skeleton2D.new()
	var bone := Bone2D.new()
	bone.set_autocalculate_length_and_angle(false)
	_put(skeleton, bone, {name = "Bone", rest = Transform2D.IDENTITY})
	_put(part, skeleton)
	var skin := Polygon2D.new()
	var corners := [Vector2(-4, -4), Vector2(4, -4), Vector2(4, 4), Vector2(-4, 4)]
	_put(part, skin, {color = Color.RED, polygon = PackedVector2Array(corners)})
	skin.skeleton = skin.get_path_to(skeleton)
	skin.add_bone("Bone", [1, 1, 1, 1])
	return bone


func _particles_2d(part: Node) -> Node:
	var still := {gravity = Vector2.ZERO, local_coords = true, explosiveness = 1.0, amount = 1}
	return _put(part, CPUParticles2D.new(), still.merged({texture = swatch(Color.RED)}))


func _sprite_3d(part: Node) -> Node:
	return _put(part, Sprite3D.new(), {texture = swatch(Color.RED), pixel_size = 1.0})


func _mesh_3d(part: Node) -> Node:
	return _put(part, MeshInstance3D.new(), {mesh = red_quad()})


func _csg_3d(part: Node) -> Node:
	return _put(part, CSGBox3D.new(), {size = Vector3(8, 8, 1), material = red_quad().material})


func _light_3d(part: Node) -> Node:
	var wall := QuadMesh.new()
	wall.size = Vector2(400, 400)
	wall.material = StandardMaterial3D.new()
	wall.material.albedo_color = Color(0.3, 0, 0)
	wall.material.specular_mode = BaseMaterial3D.SPECULAR_DISABLED
	_put(_root_of(part), MeshInstance3D.new(), {mesh = wall, position = Vector3(0, 0, -4)})
	return _put(part, OmniLight3D.new(), {omni_range = 10, light_energy = 200})


func _particles_3d(part: Node) -> Node:
	var still := ParticleProcessMaterial.new()
	still.gravity = Vector3.ZERO
	var properties := {process_material = still, local_coords = true, explosiveness = 1.0}
	return _put(
		part, GPUParticles3D.new(), properties.merged({draw_pass_1 = red_quad(), fixed_fps = 0})
	)
