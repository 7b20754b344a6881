extends PixelCase
## The nodes that Smooth moves while a frame is drawn. The game is not to notice.

const Exhibits := preload("kinds/exhibits.gd")


func test_a_light_keeps_its_own_rotation_and_scale() -> void:
	var dim := Dim.new(false)
	var body := _walker(dim)
	var light: Node2D = add(dim, "PointLight", body)
	light.rotation = 7
	light.scale = Vector2(-2, 1)
	light.skew = 0.2
	var own := [light.transform, light.rotation, light.scale, light.skew]
	var look := func(_image: Image) -> void:
		check_eq([light.transform, light.rotation, light.scale, light.skew], own)
	await watch(5, body.rotate.bind(0.3), look)


func test_the_bodies_of_cells_and_tiles_are_where_the_tick_left_them(dim: Dim) -> void:
	var body := _walker(dim)
	var map: Node = GridMap.new() if dim.is_3d else TileMapLayer.new()
	var exhibits := Exhibits.new()
	if dim.is_3d:
		exhibits.cells(map)
		map.mesh_library.set_item_shapes(0, [BoxShape3D.new(), Transform3D()])
	else:
		var tile := exhibits.tiles(map)
		map.tile_set.add_occlusion_layer()
		map.tile_set.add_physics_layer()
		tile.add_collision_polygon(0)
		tile.set_collision_polygon_points(0, 0, [Vector2(-4, -4), Vector2(4, -4), Vector2(0, 4)])
	body.add_child(map)
	var query: Variant = dim.make("PhysicsPointQueryParameters")
	var space: Variant = (view.find_world_3d() if dim.is_3d else view.world_2d).direct_space_state
	var look := func(_image: Image) -> void:
		query.position = body.position + (Vector3.ONE if dim.is_3d else Vector2(4, 3))
		if tick > 2:
			check_eq(space.intersect_point(query).size(), 1)
	await watch(6, func() -> void: body.position.x += 24, look)


func test_a_cloth_is_pinned_to_where_the_tick_left_its_node() -> void:
	var dim := Dim.new(true)
	var body: Node3D = add(dim, "Node", view)
	var pin: Node3D = add(dim, "Node", smooth_under(dim, body))
	var cloth := SoftBody3D.new()
	cloth.mesh = red_quad()
	view.add_child(cloth)
	cloth.set_point_pinned(0, true, cloth.get_path_to(pin))
	var offset := cloth.get_point_transform(0)
	var look := func(_image: Image) -> void:
		if tick > 2:
			check_near(cloth.get_point_transform(0), body.position + offset, 1e-5)
			check_near(pin.global_position.x, shown_tick(), 1e-4, "and the node is back")
	await watch(6, func() -> void: body.position.x += 1, look)


func _walker(dim: Dim) -> Node:
	var body: Node = add(dim, "Node", view)
	smooth_under(dim, body, {in_place = true})
	return body
