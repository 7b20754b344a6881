extends PixelCase
## Two views get the same random tree and the same random operations, and only one has Smooth nodes.
## Whenever both have come to rest, they show the same pixels. User arguments: --games=N, --seed=N.

const POPULATION := 14
const ROUNDS := 3

var _dim: Dim
var _random := RandomNumberGenerator.new()
var _control := SubViewport.new()
var _script := GDScript.new()
## Each a node in the smoothed view and its twin. The first are the levels.
var _pairs := []
## Those among them that have a Smooth node on the one side.
var _smooths := []
var _walkers := []


func test_at_rest_all_is_drawn_as_without_smooth(dim: Dim) -> void:
	_dim = dim
	_script.source_code = "extends Node"
	_script.reload()
	_control.size = view.size
	_control.own_world_3d = true
	_control.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(_control)
	for side in [view, _control] if dim.is_3d else []:
		var lens: Camera3D = camera(dim, side)
		lens.set_orthogonal(SIZE, 1, 1000)
		lens.position = Vector3(SIZE / 2, SIZE / 2, 500)
	var first := argument("seed", "0").to_int()
	for game in range(first, first + argument("games", "12").to_int()):
		_random.seed = game
		await _play_game(game)


func _play_game(game: int) -> void:
	get_tree().physics_interpolation = _chance(0.3)
	_pairs = [[add(_dim, "Node", view), add(_dim, "Node", _control)]]
	for level in _pairs[0]:
		level.position = _dim.vec(SIZE / 2, SIZE / 2)
		level.process_mode = PROCESS_MODE_PAUSABLE
	if _chance(0.6):
		_add_smooth(_pairs[0], true)
	while _pairs.size() < POPULATION:
		_spawn()
	for turn in ROUNDS:
		await play(8, _tick, _operate, _operate)
		get_tree().paused = false
		_walkers.clear()
		await play(6, _nothing, _nothing)
		await RenderingServer.frame_post_draw
		var images := [view, _control].map(func(it): return it.get_texture().get_image())
		check(images[0].get_data() == images[1].get_data(), "game %d, round %d" % [game, turn])
	_pairs[0].map(func(level): level.free())
	_smooths.clear()


func _tick() -> void:
	if not get_tree().paused:
		_walkers.filter(_is_alive).map(_move)
	_operate()


func _operate() -> void:
	_pairs = _pairs.filter(_is_alive)
	_smooths = _smooths.filter(_is_alive)
	var pair: Array = _pick(_pairs.filter(func(it): return it not in _smooths))
	var is_level: bool = pair == _pairs[0]
	match _random.randi_range(0, 24):
		0, 1, 2:
			_move(pair)
		3, 4:
			_walkers.append(pair)
		5:
			_walkers.clear()
		6:
			_set_on(pair, "visible", is_level or _chance(0.7))
		7, 8 when not is_level:
			var parent: Array = _pick(_pairs)
			if parent != pair and not pair[0].is_ancestor_of(parent[0]):
				[0, 1].map(func(side): pair[side].reparent(parent[side], false))
		9, 10:
			# In 3D the engine would keep the global transform, which in a frame is a picture's.
			var local = pair[0].transform
			_set_on(pair, "top_level", not pair[0].top_level)
			_set_on(pair, "transform", local)
		11:
			pair.map(func(node): node.set_script(_script if not node.get_script() else null))
		12:
			get_tree().paused = not get_tree().paused
		13 when not is_level:
			pair.map(func(node): node.free())
		14, 15:
			_spawn()
		16:
			get_tree().physics_interpolation = _chance(0.4)
			# The engine would leave what was on its way at its last blend.
			_pairs.filter(func(it): return it not in _smooths).map(_touch)
		17 when _smooths:
			var property: String = _pick(["enabled", "live_moves", "in_place"])
			var smooth: Node = _pick(_smooths)[0]
			smooth.set(property, not smooth.get(property))
		18 when _smooths:
			_pick(_smooths).map(func(node): node.free())
		19:
			_switch_rounding_or_scale(pair)


func _switch_rounding_or_scale(pair: Array) -> void:
	if _dim.is_3d:
		pair.map(func(node): node.set_disable_scale(not node.is_scale_disabled()))
		# The engine itself shows the change only with the next move.
		_touch(pair)
	else:
		_set_on([view, _control], "snap_2d_transforms_to_pixel", _chance(0.5))


func _spawn() -> void:
	var parent: Array = _pick(_pairs)
	if _chance(0.25) and parent not in _smooths:
		_add_smooth(parent, _chance(0.5))
		return
	var colour := Color.from_hsv(_random.randf(), 1, 1)
	var pair := parent.map(_add_square.bind(colour))
	_pairs.append(pair)
	_move(pair)


func _add_square(parent: Node, colour: Color) -> Node:
	return square(_dim, parent, colour)


func _add_smooth(parent: Array, is_in_place: bool) -> void:
	var smooth = smooth_under(_dim, parent[0], {in_place = is_in_place, live_moves = _chance(0.5)})
	_smooths.append([smooth, add(_dim, "Node", parent[1])])
	_pairs.append(_smooths[-1])


## No edge of a square comes near a pixel's middle, and no two lie at one depth.
func _move(pair: Array) -> void:
	var reach := 16 if pair[0].top_level or pair == _pairs[0] else 0
	var place = _dim.vec(_coordinate() + 4 * reach, _coordinate() + 4 * reach, _random.randf() * 9)
	var scale = _dim.vec(1, 1, 1) * (2 if _chance(0.1) else 1)
	_set_on(pair, "transform", _dim.xform(place, _random.randi_range(0, 3) * PI / 2, scale))


func _touch(pair: Array) -> void:
	_set_on(pair, "transform", pair[0].transform)


func _set_on(pair: Array, property: String, value: Variant) -> void:
	pair.map(func(node): node.set(property, value))


func _coordinate() -> int:
	return _random.randi_range(-14, 14)


func _is_alive(pair: Array) -> bool:
	return is_instance_valid(pair[0])


func _pick(choices: Array) -> Variant:
	return choices[_random.randi() % choices.size()]


func _chance(probability: float) -> bool:
	return _random.randf() < probability
