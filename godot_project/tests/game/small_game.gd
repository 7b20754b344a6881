extends SubViewport
## A world of its own, in which a player walks, turns and shoots, casts a ray, pulls a crate to its
## hand and is followed by a spring arm, while a rocket steers by its nozzle.

enum Placement { NONE, INSERTED, IN_PLACE }

const ROCKET := """extends RigidBody%s
var nozzle
func _integrate_forces(state):
	var arm = nozzle.global_position - global_position
	state.apply_force(-arm * 3 + (nozzle.global_transform * (arm * 0.1) - global_position), arm)
"""

var muzzle: Node

var _dim: Dim
var _placement: Placement
var _tick := 0
var _player: Node
var _model: Node
var _hand: Node
var _ray: Node
var _arm: SpringArm3D
var _crate: Node
var _rocket: Node
var _shots := []
var _totals := {ray_hits = 0, ray_total = 0.0, arm_total = 0.0, touches = 0}
var _touched_at := []


func _init(dim: Dim, placement: Placement) -> void:
	_dim = dim
	_placement = placement
	own_world_3d = true
	if placement == Placement.IN_PLACE:
		_add("Smooth", self).in_place = true
	_body("StaticBody", dim.vec(7, 4), 3.0)
	_crate = _body("RigidBody", dim.vec(0, 4), 0.4)
	_crate.collision_layer = 2
	_holder(_crate)
	_add_player()
	_add_rocket()


func _physics_process(delta: float) -> void:
	_tick += 1
	_player.velocity = _dim.vec(12 * cos(_tick * 0.05), 9 * sin(_tick * 0.08))
	_player.move_and_slide()
	_player.transform = _dim.xform(_player.position, _tick * 0.04)
	_model.transform = _dim.xform(_dim.vec(0, 0), sin(_tick * 0.2))
	_crate.linear_velocity = (_hand.global_position - _crate.global_position) * 0.3 / delta
	if _tick % 30 == 5:
		var shot = _body("RigidBody", muzzle.global_position, 0.1)
		shot.collision_layer = 0
		shot.linear_velocity = (muzzle.global_position - _player.global_position) * 8
		_holder(shot)
		_shots.append(shot)
	if _ray.is_colliding():
		_totals.ray_hits += 1
		_totals.ray_total += _ray.get_collision_point().distance_to(_ray.global_position)
	if _arm:
		_totals.arm_total += _arm.get_hit_length()


func state() -> Dictionary:
	var places := {shots = _shots.map(func(shot): return shot.global_transform)}
	places.bodies = [_player, _crate, _rocket].map(func(body): return body.global_transform)
	places.touched_at = _touched_at
	return places.merged(_totals)


func _add_player() -> void:
	_player = _body("CharacterBody", _dim.vec(0, 0), 0.5)
	_player.collision_layer = 0
	var holder = _holder(_player)
	_model = _add("Node", holder)
	muzzle = _add("Marker", _model, _dim.vec(1, 0))
	_hand = _add("Area", _model, _dim.vec(0, 2))
	_hand.collision_mask = 2
	_add_shape(_hand, 0.2)
	_hand.body_entered.connect(_on_touch)
	_ray = _add("RayCast", _model)
	_ray.target_position = _dim.vec(8, 0)
	if _dim.is_3d:
		_arm = _add("SpringArm", holder)
		_arm.spring_length = 8
		_arm.rotation.y = PI / 2


func _add_rocket() -> void:
	var script := GDScript.new()
	script.source_code = ROCKET % _dim.suffix
	script.reload()
	_rocket = _body("RigidBody", _dim.vec(-1, -20), 0.5)
	_rocket.set_script(script)
	_rocket.linear_velocity = _dim.vec(-10, 0)
	_rocket.nozzle = _add("Marker", _holder(_rocket), _dim.vec(-1, 0.2))


func _on_touch(_body_touched: Node) -> void:
	_totals.touches += 1
	_touched_at.append(_hand.global_position)


## What a body's visuals and markers are put under.
func _holder(body: Node) -> Node:
	return _add("Smooth" if _placement == Placement.INSERTED else "Node", body)


func _body(kind: String, place: Variant, radius: float) -> Variant:
	var body = _add(kind, self, place)
	_add_shape(body, radius)
	if kind == "RigidBody":
		body.gravity_scale = 0
	return body


func _add_shape(parent: Node, radius: float) -> void:
	var shape = SphereShape3D.new() if _dim.is_3d else CircleShape2D.new()
	shape.radius = radius
	_add("CollisionShape", parent).shape = shape


func _add(kind: String, parent: Node, place: Variant = null) -> Variant:
	var node = _dim.make(kind)
	if place != null:
		node.position = place
	parent.add_child(node)
	return node
