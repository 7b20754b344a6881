extends PixelCase
## A wide wall rides on a body, at five pixels a frame.

const Reader := preload("reader.gd")
const JUMP_TICK := 5

var dim := Dim.new(true)
var body: Node3D
var smooth: Smooth3D


func test_a_vector_is_the_pictures_step_whatever_is_freed() -> void:
	var free_one := func() -> void: MeshInstance3D.new().queue_free()
	for variant in 4:
		for vector: float in await _vectors(variant, false, free_one, free_one):
			check_near(vector, 5, 0.01, "variant %d" % variant)


func test_a_jump_is_not_smeared() -> void:
	for variant in 4:
		var vectors := await _vectors(variant, false, _warp, _nothing)
		check_near(vectors.max(), 5, 0.01, "variant %d" % variant)
		check_near(vectors.min(), 0, 0.01, "variant %d" % variant)


func test_what_jumps_with_its_camera_stands_still() -> void:
	for variant in 4:
		for vector: float in await _vectors(variant, true, _warp, _nothing):
			check_near(vector, 0, 0.01, "variant %d" % variant)


func _warp() -> void:
	if tick == JUMP_TICK:
		body.position.x -= 40
		smooth.warp(dim.shift(-40))


## The variant's first bit turns the project's interpolation on, and its second draws in place.
func _vectors(variant: int, carries_camera: bool, on_tick: Callable, on_frame: Callable) -> Array:
	get_tree().physics_interpolation = variant & 1
	in_place = variant & 2
	tick = 0
	var stage: Node = add(dim, "Node", view)
	body = add(dim, "Node", stage)
	smooth = smooth_under(dim, body)
	var wall: MeshInstance3D = add(dim, "MeshInstance", body if in_place else smooth)
	wall.mesh = red_quad()
	wall.mesh.size *= 100
	var lens: Camera3D = camera(dim, wall if carries_camera else stage)
	var reader := Reader.new()
	lens.compositor = Compositor.new()
	lens.compositor.compositor_effects = [reader]
	var vectors := []
	var move := func() -> void:
		body.position.x += 12
		on_tick.call()
	var look := func(_image: Image) -> void:
		if tick > 3:
			vectors.append(reader.pixels())
	await watch(JUMP_TICK + 3, move, look, on_frame)
	stage.free()
	reader.release()
	return vectors
