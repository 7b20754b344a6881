extends TestCase
## Seeded random operations on a server and a client, after which both must agree.
##
## [code]--operations=N[/code] makes it longer.

const KINDS := ["Node", "CharacterBody", "AnimatableBody", "RigidBody"]
const BODIES := 6

var _random := RandomNumberGenerator.new()
var _dim: Dim
var _worlds: TwoWorlds
var _pairs := []
var _may_warp := false


func test_any_mix_of_operations_ends_in_agreement(dim: Dim) -> void:
	_random.seed = 11
	_dim = dim
	_worlds = TwoWorlds.new(dim, self)
	for index in BODIES:
		_pairs.append([_make(index, 0), _make(index, 1)])
	for batch in argument("operations", "800").to_int() / 100:
		_may_warp = batch % 4 == 3
		for _operation in 100:
			_operate(_random.randi() % BODIES, _random.randi() % 2)
			if _random.randf() < 0.3:
				await frames()
				await ticks(int(_random.randf() < 0.3))
				check(_pairs.all(func(pair): return pair[0].transform.is_finite()))
		await _check_agreement()


func _check_agreement() -> void:
	await frames()
	_pause(false)
	_worlds.ends[0].losing = false
	_worlds.ends[1].losing = false
	for pair: Array in _pairs:
		for body: Node in pair:
			body.get_node("Sync").replicate = true
			body.set_multiplayer_authority(pair[0].get_multiplayer_authority())
			if body.is_class("RigidBody" + _dim.suffix):
				body.linear_damp = 1000.0
				body.angular_damp = 1000.0
	# A change of authority is eased over for up to 2.5 seconds, once its snapshots are played.
	await _worlds.watch(3.5)
	for pair: Array in _pairs:
		check_near(pair[1].transform, pair[0].transform, 0.01, pair[0].name)
		check_near(pair[1].get_node("Smooth").global_transform, pair[1].global_transform, 0.01)


func _make(index: int, side: int) -> Node:
	var parent: Node = _worlds.client if side else _worlds.server
	var body := _worlds.add_body("Body%d" % index, KINDS[index % KINDS.size()], parent)
	var smooth: Node = _dim.make("Smooth")
	smooth.name = "Smooth"
	body.add_child(smooth)
	body.set("collision_layer", 0)
	return body


func _operate(index: int, side: int) -> void:
	var body: Node = _pairs[index][side]
	var sync: Node = body.get_node("Sync")
	var place: Variant = _dim.xform(_dim.vec(_number(50), _number(50), _number(50)), _number(3))
	var by: Variant = place if _may_warp else _dim.identity
	var operations: Array[Callable] = [
		func(): body.transform = place,
		func(): body.position.x += 0.1,
		func(): sync.teleport(),
		func(): body.get_node("Smooth").warp(by),
		func(): body.get_node("Smooth").snap_to_target(),
		func(): body.get_node("Smooth").warp_all(body.get_parent(), by),
		func(): body.set_multiplayer_authority(1 + _random.randi() % 3 / 2),
		func(): sync.replicate = _random.randf() < 0.7,
		func(): sync.send_rate = _random.randf_range(8, 90),
		func(): sync.send_velocity = not sync.send_velocity,
		func(): sync.max_extrapolation = maxf(0.0, _number(0.5)),
		func(): sync.clock = SmoothClock.new() if _random.randf() < 0.5 else null,
		func(): sync.clock.reset(),
		func(): sync.clock.min_delay = maxf(0.0, _number(0.3)),
		func(): sync.clock.call_at(sync.clock.sender_time + _number(0.2), sync.teleport),
		func(): check(sync.sample(_number(100)).is_finite() and sync.state.size() <= 95),
		func(): check(sync.get_playback_velocity().is_finite()),
		func(): _worlds.ends[side].losing = _random.randf() < 0.3,
		_pause.bind(_random.randf() < 0.2),
		_add_again.bind(body),
		_add_again.bind(sync),
		_replace.bind(index, side),
	]
	operations[_random.randi() % operations.size()].call()


func _pause(paused: bool) -> void:
	# Godot Physics prints an error when it is resumed in the middle of a tick.
	if not Engine.is_in_physics_frame():
		get_tree().paused = paused


func _add_again(node: Node) -> void:
	var parent := node.get_parent()
	parent.remove_child(node)
	parent.add_child(node)


func _replace(index: int, side: int) -> void:
	_pairs[index][side].free()
	_pairs[index][side] = _make(index, side)


func _number(extent: float) -> float:
	return _random.randf_range(-extent, extent)
