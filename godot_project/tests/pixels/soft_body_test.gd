extends PixelCase
## A green cloth hangs from a body, on which a red square rides.

const TICKS := 8


func test_a_cloth_rides_with_its_pins_in_place() -> void:
	for built_in: bool in [false, true]:
		get_tree().physics_interpolation = built_in
		var stage := _hang(true)
		var look := func(image: Image) -> void:
			if tick > 2:
				check_near(centre(image, Color.GREEN).x, centre(image, Color.RED).x, 1.0)
		await watch(TICKS + 4, _walk.bind(stage.get_child(0)), look)
		stage.free()


func test_a_cloth_that_is_also_pinned_to_the_world_stays_there() -> void:
	var stage := _hang(false)
	var look := func(image: Image) -> void:
		if tick > 2:
			check_near(image.get_pixel(17, 45), Color.GREEN, 0.1, "beside the still pins")
			check(image.get_pixel(14, 45).g < 0.8, "beyond them")
	await watch(TICKS, _walk.bind(stage.get_child(0)), look)


## Every corner is pinned, so that the cloth keeps its shape. The left ones are on the body only
## if [param is_carried].
func _hang(is_carried: bool) -> Node:
	var dim := Dim.new(true)
	tick = 0
	var stage: Node = add(dim, "Node", view)
	var body: Node3D = add(dim, "Node", stage)
	body.position = Vector3(20, 64, 0)
	smooth_under(dim, body, {in_place = true})
	square(dim, body, Color.RED)
	var cloth := SoftBody3D.new()
	cloth.mesh = red_quad()
	cloth.material_override = red_quad().material
	cloth.material_override.albedo_color = Color.GREEN
	cloth.position = Vector3(20, 83, 0)
	var corners: PackedVector3Array = cloth.mesh.get_mesh_arrays()[Mesh.ARRAY_VERTEX]
	stage.add_child(cloth)
	for index in corners.size():
		var holder := body if is_carried or corners[index].x > 0 else stage
		cloth.set_point_pinned(index, true, cloth.get_path_to(holder))
	return stage


func _walk(body: Node3D) -> void:
	body.position.x = 20 + 8 * clampi(tick - 2, 0, TICKS - 2)
