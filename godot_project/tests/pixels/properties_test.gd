extends PixelCase
## SmoothProperties in drawn frames: the screen shows the blend, and the game never meets it.

const STEP := 8.0


class Gauge:
	extends Control

	var value := 0.0
	var writes := 0
	var rounded := 0.0:
		set(new):
			rounded = snappedf(new, 0.25)
			writes += 1
	var points := PackedVector2Array([Vector2.ZERO])
	var meddle: Callable
	var meddling := 0.0:
		set(new):
			meddling = new
			if meddle.is_valid() and not Engine.is_in_physics_frame():
				meddle.call()

	func _draw() -> void:
		draw_rect(Rect2(value * STEP - 4, 60, 8, 8), Color.RED)


## Moves its child when its variable is set.
class Slider3D:
	extends Node3D

	var value := 0.0:
		set(new):
			value = new
			get_child(0).position = Vector3(new * STEP, 64, 0)


var _gauge := Gauge.new()
var _smooth := SmoothProperties.new()


func _ready() -> void:
	super()
	_gauge.add_child(_smooth)
	view.add_child(_gauge)


func test_draw_paints_the_blend_and_then_the_value_at_rest() -> void:
	_smooth.properties = [^".:value"]
	await watch(9, func() -> void: _gauge.value = mini(tick, 5), _check_place.bind(5))


func test_every_way_of_stopping_leaves_the_games_value_on_the_screen() -> void:
	var ways := [
		[_smooth.set.bind("enabled", false), _smooth.set.bind("enabled", true)],
		[_gauge.remove_child.bind(_smooth), _gauge.add_child.bind(_smooth)],
		[_smooth.properties.clear, _smooth.properties.append.bind(^".:value")],
	]
	_smooth.properties.append(^".:value")
	for way: Array in ways:
		tick = 0
		_gauge.value = 0
		await watch(5, func() -> void: _gauge.value = tick, _check_place.bind(INF))
		way[0].call()
		await watch(3, _nothing, _check_place.bind(0, _gauge.value))
		way[1].call()


func test_what_a_setter_moves_is_drawn_with_the_blend() -> void:
	_gauge.hide()
	var slider := Slider3D.new()
	view.add_child(slider)
	square(Dim.new(true), slider, Color.RED)
	_smooth.reparent(slider)
	_smooth.properties = [^".:value"]
	await watch(9, func() -> void: slider.value = mini(tick, 5), _check_place.bind(5))


func test_scripts_timers_tweens_and_input_find_the_games_value() -> void:
	_smooth.properties = [^".:value"]
	var look := func() -> void: check_eq(_gauge.value, float(tick))
	var process := func() -> void:
		look.call()
		look.call_deferred()
		get_tree().create_timer(0).timeout.connect(
			func() -> void: create_tween().tween_callback(look)
		)
		Input.parse_input_event(InputEventKey.new())
	get_tree().root.window_input.connect(look.unbind(1))
	RenderingServer.frame_post_draw.connect(look)
	await play(10, func() -> void: _gauge.value = tick, look, process)
	RenderingServer.frame_post_draw.disconnect(look)
	get_tree().root.window_input.disconnect(look.unbind(1))


func test_nothing_that_frames_add_is_lost() -> void:
	_smooth.properties = [^".:value", ^".:points", ^".:size", ^".:position", ^".:rounded"]
	var taken := [0.0]
	var move := func() -> void:
		_gauge.value += 1
		_gauge.rounded += 1
		_gauge.points[0].x += 1
		_gauge.size.x += 1
		_gauge.position.x += 1
	var process := func() -> void:
		_gauge.value -= 0.125
		taken[0] += 0.125
		_gauge.points.append(Vector2.ZERO)
	await watch(20, move, func(_image: Image) -> void: pass, process)
	var ends := [_gauge.value + taken[0], _gauge.rounded, _gauge.points[0].x, _gauge.size.x]
	for end: float in ends + [_gauge.position.x]:
		check_eq(end, float(tick))


func test_a_value_at_rest_is_not_written() -> void:
	_smooth.properties = [^".:rounded"]
	await play(5, func() -> void: _gauge.rounded = tick, _nothing)
	await play(2, _nothing, _nothing)
	check(_gauge.writes > 5, "blends were written")
	_gauge.writes = 0
	await play(10, _nothing, _nothing)
	check_eq(_gauge.writes, 0)


func test_a_setter_may_do_anything_to_the_node() -> void:
	for way in 5:
		var smooth := SmoothProperties.new()
		smooth.properties = [^".:meddling", ^".:value"]
		_gauge.add_child(smooth)
		var ways := [
			smooth.snap,
			smooth.set.bind("enabled", false),
			smooth.set.bind("properties", [] as Array[NodePath]),
			smooth.reparent.bind(_gauge),
			smooth.free,
		]
		_gauge.meddle = func() -> void:
			_gauge.meddle = Callable()
			ways[way].call()
		var look := func() -> void:
			check_eq([_gauge.meddling, _gauge.value], [tick * 1.0, tick * 1.0])
		var move := func() -> void:
			_gauge.meddling += 1
			_gauge.value += 1
		await play(4, move, look)
		check(_gauge.meddle.is_null(), "the setter has meddled")
		if is_instance_valid(smooth):
			smooth.free()


func _check_place(image: Image, most: float, least := 0.0) -> void:
	if tick > 1:
		check_near(centre(image, Color.RED).x, maxf(minf(shown_tick(), most), least) * STEP, 0.6)
