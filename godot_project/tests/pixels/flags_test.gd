extends PixelCase
## The engine gives no notice of a change of top_level, disable_scale or a viewport's snapping.
## And a flag that the game has set stays its own.

const STEP := 6

var _body: Variant
var _smooth: Variant
var _visual: Variant
var _start := 0


func test_a_visual_that_becomes_top_level_stays_behind(dim: Dim) -> void:
	for is_in_place in [false, true]:
		for rests in [false, true]:
			await _set_off(dim, is_in_place)
			await watch(4 if rests else 1, _nothing if rests else _walk, _ignore)
			var local = dim.shift(10, 64)
			_visual.top_level = true
			_visual.transform = local
			await watch(2, _nothing, _ignore)
			await watch(3, _walk, func(image): check_near(_centre(image), 10, 0.6))
			_body.free()


func test_a_target_that_becomes_top_level_at_rest_is_drawn_where_it_is(dim: Dim) -> void:
	await _set_off(dim, true)
	var holder = add(dim, "Node", view)
	holder.position.x = 30
	_body.reparent(holder)
	await watch(6, _nothing, _ignore)
	var local = _body.transform
	_body.top_level = true
	_body.transform = local
	await watch(3, _nothing, _ignore)
	await watch(2, _nothing, func(image): check_near(_centre(image), local.origin.x, 0.6))


func test_scale_that_is_disabled_on_the_way_is_not_drawn() -> void:
	for is_in_place in [false, true]:
		await _set_off(Dim.new(true), is_in_place)
		_body.scale *= 2
		await watch(2, _walk, _ignore)
		_visual.set_disable_scale(true)
		var look := func(image): check_eq(_width(image), 8)
		await watch(3, _walk, look)
		await watch(4, _nothing, look)
		_body.free()


func test_a_smooth_node_without_scale_hands_none_down() -> void:
	await _set_off(Dim.new(true), false)
	_smooth.set_disable_scale(true)
	_body.scale *= 2
	_visual.position.x = 10
	await watch(2, _walk, _ignore)
	await watch(2, _walk, func(image): check_near(_centre(image), _visual.global_position.x, 0.6))


func test_snapping_that_is_switched_at_rest_leaves_a_snapped_node_on_its_pixel() -> void:
	var dim := Dim.new(false)
	for is_in_place in [false, true]:
		var holder = add(dim, "Node", view)
		holder.position = Vector2(20.4, 64)
		var body = add(dim, "Node", holder)
		body.position.x = 20.4
		var smooth = smooth_under(dim, body, {in_place = is_in_place, pixel_snap = true})
		square(dim, body if is_in_place else smooth, Color.RED)
		for snaps in [false, true, false]:
			view.snap_2d_transforms_to_pixel = snaps
			await watch(5, _nothing, func(image): check_near(_centre(image), 41, 0.01))
		holder.free()


func test_a_mesh_that_ignores_its_moves_stays_behind() -> void:
	await _set_off(Dim.new(true), false)
	await watch(4, _nothing, _ignore)
	var place: float = _body.position.x
	_visual.set_ignore_transform_notification(true)
	var look := func(image): check_near(_centre(image), place, 0.6)
	await watch(3, _walk, look)
	await watch(4, _nothing, look)


func test_a_late_write_to_an_inserted_node_shows_like_any_other(dim: Dim) -> void:
	await _set_off(dim, false)
	await watch(2, _walk, _ignore)
	await get_tree().create_timer(0).timeout
	_smooth.global_position.x = 100
	await RenderingServer.frame_post_draw
	check_near(_centre(view.get_texture().get_image()), _visual.global_position.x, 0.6)


func test_a_smooth_node_keeps_the_notifications_that_the_game_asked_for(dim: Dim) -> void:
	await _set_off(dim, false)
	_smooth.set_notify_transform(true)
	for move in [_nothing, _walk, _nothing, _walk]:
		await watch(4, move, _ignore)
		check(_smooth.is_transform_notification_enabled())


func _set_off(dim: Dim, is_in_place: bool) -> void:
	_start = tick
	_body = add(dim, "Node", view)
	_body.position = dim.vec(20, 64)
	_smooth = smooth_under(dim, _body, {in_place = is_in_place})
	_visual = square(dim, _body if is_in_place else _smooth, Color.RED)
	await watch(4, _walk, _ignore)


func _walk() -> void:
	_body.position.x = 20 + STEP * (tick - _start)


func _centre(image: Image) -> float:
	return centre(image, Color.RED).x


func _width(image: Image) -> int:
	return range(SIZE).filter(func(x): return image.get_pixel(x, SIZE / 2).r > 0.8).size()


func _ignore(_image: Image) -> void:
	pass
