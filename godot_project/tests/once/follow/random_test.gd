extends FollowCase
## A seeded mix of everything that a script can do. Every picture has to stay finite, and every
## node has to settle on its target. User arguments: --operations=N and --seed=N.

const POPULATION := 24
const PER_ROUND := 2000
const NUMBERS := [NAN, INF, -1.0, 0.0, 1e-30, 1e-6, 0.1, 0.5, 1.0, 7.0, 1e14, 1e38]

var _dim: Dim
var _random := RandomNumberGenerator.new()
var _nodes := []
var _done := 0
var _is_busy := false
var _view := SubViewport.new()
var _script := GDScript.new()


func test_anything_goes(dim: Dim) -> void:
	_dim = dim
	_random.seed = argument("seed", "1").to_int()
	_script.source_code = "extends Smooth%s\nsignal poked\n" % dim.suffix
	_script.source_code += "func _notification(what):\n"
	_script.source_code += "\tif what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED:\n\t\tpoked.emit()\n"
	_script.reload()
	add_child(_view)
	# Our own refusals, which come by the thousand. A panic or an engine error still fails.
	mark("allow", ": Smooth" + dim.suffix)
	# The engine's own answer to a mesh that this test has put nowhere.
	mark("allow", "!v.is_finite()")
	var memory := []
	var total := argument("operations", "20000").to_int()
	while _done < total and not has_failed:
		var end := _done + PER_ROUND
		while _done < end:
			await play(10, _burst, _check_finite, _burst)
		await _settle()
		memory.append(Performance.get_custom_monitor("smooth/memory_bytes"))
	for node in _nodes.filter(is_instance_valid).filter(func(it): return not it.get_parent()):
		node.free()
	# The first round fills the lists. A leak of 5 bytes in each operation would exceed this.
	check(memory.max() < memory[0] + 50_000, "memory is flat: %s" % [memory])


func _burst() -> void:
	for _operation in _random.randi_range(0, 12):
		_operate(true)


## [param may_rearrange] is false inside a notification, where the engine allows less.
func _operate(may_rearrange: bool) -> void:
	_done += 1
	_nodes = _nodes.filter(is_instance_valid)
	if _nodes.size() < POPULATION and may_rearrange:
		_spawn()
		return
	var node = _pick(_nodes)
	match _random.randi_range(0 if may_rearrange else 1, 9):
		0:
			_rearrange(node)
		1:
			_disturb(node)
		2, 3, 4:
			if node and not _is_smooth(node):
				node.transform = _transform() if _chance(0.2) else node.transform * _nudge()
		5, 6:
			_configure(_pick(_nodes.filter(_is_smooth)))
		_:
			_call(_pick(_nodes.filter(_is_smooth)))


func _spawn() -> void:
	var parent = _pick(_nodes + [self, self, self, self, _view])
	if _chance(0.4):
		_nodes.append(add(_dim, _pick(["Node", "MeshInstance"]), parent))
		return
	var smooth = _script.new()
	smooth.set_notify_local_transform(_chance(0.2))
	smooth.poked.connect(_strike)
	smooth.teleported.connect(func(_by): _strike())
	_nodes.append(smooth)
	_while_busy(parent.add_child.bind(smooth))


func _strike() -> void:
	if not _is_busy and _chance(0.1):
		_while_busy(_operate.bind(false))


func _while_busy(work: Callable) -> void:
	var was_busy := _is_busy
	_is_busy = true
	work.call()
	_is_busy = was_busy


func _rearrange(node: Node) -> void:
	var other = _pick(_nodes + [self])
	match _random.randi_range(0, 3):
		0:
			_while_busy(node.free)
		1:
			node.queue_free()
		_:
			if node.get_parent():
				_while_busy(node.get_parent().remove_child.bind(node))
			if _chance(0.8) and other != node and not node.is_ancestor_of(other):
				_while_busy(other.add_child.bind(node))


func _disturb(node: Node) -> void:
	match _random.randi_range(0, 7) if node else 0:
		0:
			get_tree().paused = _chance(0.2)
		1:
			Engine.time_scale = _pick([0.0, 0.5, 1.0, 1.0, 1.0, 4.0])
		2:
			Engine.physics_ticks_per_second = _pick([30, 60, 60, 400])
		3:
			node.visible = _chance(0.7)
		4:
			node.process_mode = _pick([PROCESS_MODE_INHERIT, PROCESS_MODE_PAUSABLE, 3, 4])
		5:
			get_tree().physics_interpolation = _chance(0.3)
		6:
			node.reset_physics_interpolation()


func _configure(smooth: Variant) -> void:
	if not smooth:
		return
	var property: Dictionary = _pick(ClassDB.class_get_property_list(smooth.get_class(), true))
	var values := {
		TYPE_BOOL: _chance(0.7 if property.name == "enabled" else 0.3),
		TYPE_INT: _random.randi_range(-1, 8) if _chance(0.5) else _random.randi_range(0, 2),
		TYPE_FLOAT: _number(),
		TYPE_VECTOR2: _vector(),
		TYPE_VECTOR3: _vector(),
		TYPE_OBJECT: _pick(_nodes) if _chance(0.7) else null,
	}
	if property.type in values:
		smooth.set(property.name, values[property.type])


func _call(smooth: Variant) -> void:
	if not smooth:
		return
	var call: Array = _pick(
		[
			["snap_to_target"],
			["get_velocity"],
			["teleport_to", _transform()],
			["push_state", _transform()],
			["warp", _transform()],
			["warp_all", _pick(_nodes + [self, null]), _transform()],
			["teleport_through", _transform(), _transform()],
			["correct", _transform(), _pick([0.0, 0.01, NAN])],
			["start_from", _pick(_nodes + [self, null])],
			["snap_node", _pick(_nodes + [self, null])],
			["get_drawn_transform", _pick(_nodes + [self, null])],
		]
	)
	smooth.callv(call[0], call.slice(1))


func _check_finite() -> void:
	# A headless engine never draws. Like a minimised window, this leaves some frames out.
	if _chance(0.9):
		RenderingServer.frame_pre_draw.emit()
	for node in _nodes.filter(is_instance_valid).filter(_is_smooth):
		check(node.get_velocity().is_finite(), "a finite velocity")
		# With no picture yet, a node is wherever its parent is.
		var is_placed: bool = node.is_inside_tree() and node.top_level
		check(node.transform.is_finite() or not is_placed, "a finite picture")
		var parent = node.get_parent()
		if node.is_inside_tree() and parent in _nodes and _is_sane(parent.global_transform):
			check(node.global_transform.is_finite(), "a finite pose")


## With the settings that keep a node off its target undone, but not its history.
func _settle() -> void:
	_is_busy = true
	get_tree().paused = false
	Engine.time_scale = 1.0
	Engine.physics_ticks_per_second = 60
	await frames(2)
	_nodes = _nodes.filter(is_instance_valid)
	for node in _nodes:
		node.process_mode = PROCESS_MODE_INHERIT
		if _is_smooth(node):
			var calm := {manual = false, followed_channels = 7, pixel_snap = false, max_speed = 0}
			calm.merge({offset = _dim.vec(0, 0), dead_zone = _dim.vec(0, 0), damping_ratio = 1})
			calm.merge(
				{position_smooth_time = _dim.vec(1, 1, 1) / 200, rotation_smooth_time = 0.005}
			)
			# A freed target reads as null, but is remembered.
			calm.target = node.target
			for property: String in calm:
				node.set(property, calm[property])
		else:
			node.transform = _nudge()
	await play(40, _nothing, RenderingServer.frame_pre_draw.emit)
	for node in _nodes.filter(_is_smooth):
		var root = _root_target(node)
		# A Smooth2D's transform is relative to its parent's, and no finer than that.
		var parent = node.get_parent()
		var is_coarse: bool = root and parent is Node2D and not _is_sane(parent.global_transform)
		if root and not is_coarse:
			check_near(picture(node), _place_of(root), 0.01, "settled")
	_is_busy = false


func _place_of(node: Node) -> Variant:
	return picture(node) if _is_smooth(node) else node.global_transform


## The node's target, unless that depends on a node which has none, or on the node itself.
func _root_target(smooth: Variant) -> Variant:
	var target = _followed(smooth)
	var node = smooth
	for _step in POPULATION * 2:
		if node not in _nodes or not node.is_inside_tree():
			return target if node in [self, _view] and target != node else null
		node = _followed(node) if _is_smooth(node) else node.get_parent()
	return null


func _followed(smooth: Variant) -> Variant:
	var target = smooth.target if smooth.target else smooth.get_parent()
	return target if target in _nodes and not smooth.is_ancestor_of(target) else null


func _is_smooth(node: Node) -> bool:
	return node.get_script() == _script


func _is_sane(transform: Variant) -> bool:
	return difference(transform, _dim.identity) < 1e6


func _pick(choices: Array) -> Variant:
	return choices[_random.randi() % choices.size()] if choices else null


func _chance(probability: float) -> bool:
	return _random.randf() < probability


func _number() -> float:
	return _pick(NUMBERS) if _chance(0.15) else _random.randf_range(0, 3)


func _vector() -> Variant:
	return _dim.vec(_number(), _number(), _number())


func _nudge() -> Variant:
	var nudge = _dim.xform(_dim.vec(_random.randf(), _random.randf()), _random.randf())
	return nudge.rotated_local(Vector3.RIGHT, _random.randf()) if _dim.is_3d else nudge


func _transform() -> Variant:
	var scale = _vector() * _pick([1, 1, -1]) if _chance(0.3) else null
	return _dim.xform(_vector() * 10, _random.randf() * TAU, scale) * _nudge()
