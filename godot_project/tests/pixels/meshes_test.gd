extends PixelCase
## While a plain mesh moves with a picture, the engine is told not to notify it. Nobody may be able
## to tell.

const STEP := 6

var _dim := Dim.new(true)
var _body: Node3D
var _smooth: Smooth3D
var _mesh: MeshInstance3D
var _start := 0


class Listener:
	extends MeshInstance3D
	var moves := 0

	func _notification(what: int) -> void:
		moves += int(what == NOTIFICATION_TRANSFORM_CHANGED)


func test_it_follows_the_engine_again_at_rest_and_elsewhere() -> void:
	for is_in_place in [false, true]:
		for leaves in [false, true]:
			await _set_off(is_in_place)
			check(_is_muted(), "it is muted on the way")
			if leaves:
				_mesh.reparent(view)
				await watch(1, _walk, _ignore)
			else:
				await watch(4, _nothing, _ignore)
			check(not _is_muted())
			var slide := func(): _mesh.global_position.x = 30 + Engine.get_process_frames() % 50
			var look := func(image): check_near(_centre(image), _mesh.global_position.x, 0.6)
			await watch(2, _nothing, look, slide)
			_mesh.free()
			_body.free()


func test_a_script_that_it_is_given_on_the_way_hears_of_its_moves() -> void:
	for is_in_place in [false, true]:
		await _set_off(is_in_place)
		_mesh.set_script(Listener)
		await watch(3, _walk, _check_on_the_way)
		check(_mesh.moves >= 2, "%d moves" % _mesh.moves)
		_body.free()


func test_it_is_left_alone_where_only_changes_are_drawn() -> void:
	await _set_off(false)
	var sleep := OS.low_processor_usage_mode_sleep_usec
	OS.low_processor_usage_mode_sleep_usec = 0
	OS.low_processor_usage_mode = true
	await play(3, _walk, _nothing)
	OS.low_processor_usage_mode = false
	OS.low_processor_usage_mode_sleep_usec = sleep
	check(not _is_muted())


func test_a_smooth_node_without_scale_hands_none_down() -> void:
	var unscaled := func():
		_smooth.set_disable_scale(true)
		_body.scale *= 2
		_mesh.position.x = 10
	await _set_off(false, unscaled)
	var look := func(image): check_near(_centre(image), _mesh.global_position.x, 0.6)
	await watch(2, _walk, look)


func _set_off(is_in_place: bool, prepare := _nothing) -> void:
	look_on(_dim)
	_start = tick
	_body = add(_dim, "Node", view)
	_body.position = Vector3(20, 64, 0)
	_smooth = smooth_under(_dim, _body, {in_place = is_in_place})
	_mesh = MeshInstance3D.new()
	_mesh.mesh = red_quad()
	(_body if is_in_place else _smooth).add_child(_mesh)
	prepare.call()
	await watch(4, _walk, _ignore)


func _walk() -> void:
	_body.position.x = 20 + STEP * (tick - _start)


func _check_on_the_way(image: Image) -> void:
	check_near(_centre(image), 20 + STEP * (shown_tick() - _start), 0.6)


func _centre(image: Image) -> float:
	return centre(image, Color.RED).x


## The flag itself cannot be read, but a muted mesh is watched for a script.
func _is_muted() -> bool:
	return _mesh.script_changed.has_connections()


func _ignore(_image: Image) -> void:
	pass
