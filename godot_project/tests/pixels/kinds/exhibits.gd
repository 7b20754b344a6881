# gdlint: disable=max-public-methods
extends RefCounted
## Makes a node of each kind show as a patch about eight pixels wide, at its origin.
##
## Each public method is given a node that is about to be added to [member carrier].

var dim: Dim
## The root of the scene, which stands still.
var stage: Node
## What the body carries.
var carrier: Node
## Whether the node is the camera, so that what it shows is left on the stage.
var is_camera := false
## Whether the node is to move by itself, and its body is to stand still.
var moves_itself := false


func sprite(node: Node) -> void:
	node.texture = _texture()
	node.set("pixel_size", 1.0)


func frames(node: Node) -> void:
	node.sprite_frames = SpriteFrames.new()
	node.sprite_frames.add_frame("default", _texture())
	node.set("pixel_size", 1.0)


func holder(node: Node) -> Node:
	var patch: Node = dim.make("Sprite")
	sprite(patch)
	node.add_child(patch)
	return patch


func painted(node: CanvasItem) -> void:
	# Beside whatever the class draws itself, and wherever it clips that.
	var paint := func() -> void: node.draw_rect(Rect2(-4, -4, 8, 8), Color.RED)
	node.draw.connect(paint)
	node.set("clip_contents", false)


func painted_and_moved(node: CanvasItem) -> void:
	painted(node)
	moves_itself = true


func button(node: TouchScreenButton) -> void:
	node.texture_normal = _texture()


func label(node: Label3D) -> void:
	node.text = "H"
	node.pixel_size = 1.0
	node.font_size = 16
	node.outline_size = 0


func line(node: Line2D) -> void:
	node.points = [Vector2(-4, 0), Vector2(4, 0)]


func polygon(node: Node) -> void:
	node.polygon = _corners()


func mesh(node: Node) -> void:
	node.mesh = PixelCase.red_quad()


func instances(node: Node) -> void:
	var crowd := MultiMesh.new()
	crowd.transform_format = MultiMesh.TRANSFORM_3D if dim.is_3d else MultiMesh.TRANSFORM_2D
	crowd.mesh = PixelCase.red_quad()
	crowd.instance_count = 1
	crowd.call("set_instance_transform" + ("" if dim.is_3d else "_2d"), 0, dim.identity)
	node.multimesh = crowd


func solid(node: CSGShape3D) -> void:
	node.scale = Vector3.ONE * 8
	node.material_override = PixelCase.red_quad().material
	node.add_child(CSGBox3D.new())


func cells(node: GridMap) -> void:
	node.mesh_library = MeshLibrary.new()
	node.mesh_library.create_item(0)
	node.mesh_library.set_item_mesh(0, PixelCase.red_quad())
	node.set_cell_item(Vector3i.ZERO, 0)


func tiles(node: Node) -> TileData:
	var atlas := TileSetAtlasSource.new()
	atlas.texture = _texture()
	atlas.texture_region_size = Vector2i(8, 8)
	atlas.create_tile(Vector2i.ZERO)
	node.tile_set = TileSet.new()
	node.tile_set.tile_size = Vector2i(8, 8)
	node.tile_set.add_source(atlas, 0)
	var cell := [Vector2i(0, -1 if node.has_meta("above") else 0), 0, Vector2i.ZERO]
	node.callv("set_cell", [0] + cell if node is TileMap else cell)
	return atlas.get_tile_data(Vector2i.ZERO, 0)


func tile_shadows(node: Node) -> void:
	node.set_meta("above", true)
	var tile := tiles(node)
	node.tile_set.add_occlusion_layer()
	tile.set_occluder(0, _sunlit_occluder(0))


func occluder(node: LightOccluder2D) -> void:
	node.occluder = _sunlit_occluder(-6)


func light(node: Node) -> void:
	_backdrop()
	if node is PointLight2D:
		node.texture = _texture()
		return
	node.light_energy = 16
	node.light_color = Color.RED
	if node is OmniLight3D:
		node.omni_range = 8
		node.omni_attenuation = 0
	else:
		node.spot_range = 20
		node.spot_attenuation = 0


func decal(node: Decal) -> void:
	_backdrop()
	node.texture_emission = _texture()
	node.size = Vector3(8, 20, 8)
	node.rotation.x = PI / 2


func local_particles(node: Node) -> void:
	world_particles(node)
	node.local_coords = true


func moved_particles(node: Node) -> void:
	world_particles(node)
	moves_itself = true


func world_particles(node: Node) -> void:
	node.amount = 200
	node.lifetime = 0.2
	node.fixed_fps = 0
	node.set("texture", _texture())
	node.set("draw_pass_1" if node is GPUParticles3D else "mesh", PixelCase.red_quad())
	if node.get_class().begins_with("CPU"):
		node.gravity *= 0
		return
	node.interpolate = false
	node.process_material = ParticleProcessMaterial.new()
	node.process_material.gravity = Vector3.ZERO


func remote(node: Node) -> void:
	var driven := holder(stage)
	node.ready.connect(func() -> void: node.remote_path = node.get_path_to(driven))


func camera(node: Node) -> void:
	is_camera = true
	if node is Camera3D:
		node.set_orthogonal(32, 1, 100)
		node.position = Vector3(0, 6, 10)
	else:
		node.position = Vector2(0, -6)
		node.process_callback = Camera2D.CAMERA2D_PROCESS_PHYSICS
	node.ready.connect(node.make_current)


func skeleton(node: Node) -> void:
	var skinned: Node = MeshInstance3D.new() if dim.is_3d else Polygon2D.new()
	if dim.is_3d:
		node.add_bone("only")
		mesh(skinned)
	else:
		node.add_child(_bone())
		polygon(skinned)
		skinned.add_bone("Bone", PackedFloat32Array([1, 1, 1, 1]))
	skinned.skeleton = ^".."
	node.add_child(skinned)


func bone(node: Bone2D) -> void:
	_bone(node)
	holder(node)
	carrier = _added(Skeleton2D.new(), carrier)


func attachment(node: BoneAttachment3D) -> void:
	holder(node)
	node.bone_name = "only"
	var bones := Skeleton3D.new()
	bones.add_bone("only")
	carrier = _added(bones, carrier)


## Every corner is pinned, so that it keeps its shape.
func cloth(node: SoftBody3D) -> void:
	mesh(node)
	node.material_override = PixelCase.red_quad().material
	var pin := func() -> void:
		for corner in 4:
			node.set_point_pinned(corner, true, ^"..")
	node.ready.connect(pin)


func _added(node: Node, parent: Node) -> Node:
	parent.add_child(node)
	return node


func _bone(node := Bone2D.new()) -> Bone2D:
	node.name = "Bone"
	node.rest = Transform2D.IDENTITY
	node.set_autocalculate_length_and_angle(false)
	return node


func _backdrop() -> void:
	if dim.is_3d:
		var wall: MeshInstance3D = _added(MeshInstance3D.new(), stage)
		wall.mesh = QuadMesh.new()
		wall.mesh.size = Vector2(1000, 1000)
		wall.position.z = -5
	else:
		var wall: ColorRect = _added(ColorRect.new(), stage)
		wall.size = Vector2(1000, 1000)
		wall.color = Color.DIM_GRAY
		wall.z_index = -1


## Its shadow falls straight down.
func _sunlit_occluder(height: float) -> OccluderPolygon2D:
	_backdrop()
	_added(DirectionalLight2D.new(), stage).shadow_enabled = true
	var shape := OccluderPolygon2D.new()
	shape.polygon = Transform2D(0, Vector2(0, height)) * _corners()
	return shape


func _corners() -> PackedVector2Array:
	return [Vector2(-4, -4), Vector2(4, -4), Vector2(4, 4), Vector2(-4, 4)]


func _texture() -> Texture2D:
	var image := Image.create_empty(8, 8, false, Image.FORMAT_RGB8)
	image.fill(Color.RED)
	return ImageTexture.create_from_image(image)
