extends PixelCase
## In XR the eyes are placed from the origin, and a cockpit has to stand still before them.


## One eye, which sees a unit as a pixel.
class Headset:
	extends XRInterfaceExtension

	func _get_name() -> StringName:
		return &"headset"

	func _is_initialized() -> bool:
		return true

	func _get_view_count() -> int:
		return 1

	func _get_render_target_size() -> Vector2:
		return Vector2(SIZE, SIZE)

	func _pre_draw_viewport(_target: RID) -> bool:
		return true

	func _get_transform_for_view(_eye: int, origin: Transform3D) -> Transform3D:
		return origin

	func _get_projection_for_view(
		_eye: int, _aspect: float, near: float, far: float
	) -> PackedFloat64Array:
		var projection := Projection.create_orthogonal_aspect(SIZE, 1, near, far)
		return range(16).map(func(at: int) -> float: return projection[at >> 2][at & 3])


func test_the_eyes_ride_with_the_picture() -> void:
	var dim := Dim.new(true)
	var headset := Headset.new()
	XRServer.add_interface(headset)
	XRServer.primary_interface = headset
	view.use_xr = true
	for variant in 4:
		get_tree().physics_interpolation = variant & 1
		tick = 0
		var body: Node3D = add(dim, "Node", view)
		var smooth: Node = smooth_under(dim, body, {in_place = variant & 2 != 0})
		var origin: Node3D = add(dim, "XROrigin", body if variant & 2 else smooth)
		add(dim, "XRCamera", origin)
		square(dim, origin.get_parent(), Color.RED).position.z = -5
		square(dim, body.get_parent(), Color.GREEN).position = Vector3(20, 20, -5)
		var look := func(image: Image) -> void:
			if tick > 1:
				var passed := 8 * minf(shown_tick(), 5)
				check_near(centre(image, Color.RED).x, 64, 0.6, "the cockpit, %d" % variant)
				check_near(centre(image, Color.GREEN).x, 84 - passed, 0.6, "outside, %d" % variant)
		await watch(9, func() -> void: body.position.x = 8 * mini(tick, 5), look)
		view.get_children().map(func(child: Node) -> void: child.free())
	view.use_xr = false
	XRServer.remove_interface(headset)
