extends "sailor.gd"
## A client's sailor. The client acts on its orders at once, and corrects itself when the server's
## snapshot for an order differs. It walks and fires by itself until a key is pressed.

## On the server.
signal shot_judged(hit: bool)
## On the client.
signal corrected(error: Vector3)

const Sailor := preload("sailor.gd")
## Every so often a gust pushes the sailor. Only the server knows, so the prediction is wrong.
const GUST := Vector3(0.5, 0, 0)
const GUST_PERIOD := 3.0
## More orders than a round trip holds.
const REMEMBERED := 256

@export var rival: Sailor

var _age := 0.0
var _steered := false
## On the server: the orders that have come, and are still to be carried out.
var _orders: Array[Array] = []
## On the client: where each order led, by its number, and for each server tick its
## order's number and whether the sailor was aboard.
var _number := 0
var _predicted: Dictionary[int, Vector3] = {}
var _carried_out: Dictionary[float, Array] = {}
## The time and transform of the newest snapshot.
var _newest := [0.0, Transform3D.IDENTITY]


func _ready() -> void:
	super()
	sync.snapshot_received.connect(_on_snapshot)


func _physics_process(delta: float) -> void:
	_age += delta
	if is_multiplayer_authority():
		_carry_out_orders(delta)
	elif multiplayer.get_unique_id() == sync.predicted_by and sync.clock.playback_time > 0.0:
		_give_order(delta)


func _give_order(delta: float) -> void:
	var keys := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	var fires := Input.is_action_just_pressed(&"ui_accept")
	_steered = _steered or fires or keys != Vector2.ZERO
	var direction := Vector3(keys.x, 0, keys.y) if _steered else _stroll()
	var was_aboard := aboard
	var toward := rival.position - position
	var aim := atan2(-toward.x, -toward.z)
	if fires or (not _steered and fmod(_age, 0.9) < delta):
		_shoot.rpc_id(1, position, aim, rival.sync.get_playback_time())
		($Look/Gun/Flash as CPUParticles3D).restart()
	_number += 1
	_order.rpc_id(1, _number, direction, aim, ferry.sync.get_playback_time())
	step(direction, aim, ferry.transform, delta)
	place()
	if aboard != was_aboard:
		_predicted.clear()
	_predicted[_number] = spot
	_predicted.erase(_number - REMEMBERED)


## To the middle of the ferry and back to the quay, in turns.
func _stroll() -> Vector3:
	var goal := ferry.position if fmod(_age, 6.0) < 3.0 else Vector3(position.x, position.y, 19.2)
	if absf(goal.x - position.x) > 2.0:
		goal.z = position.z
	return (goal - position).limit_length() if position.distance_to(goal) > 0.3 else Vector3.ZERO


func _carry_out_orders(delta: float) -> void:
	if fmod(_age, GUST_PERIOD) < delta:
		step(GUST.normalized(), gun.rotation.y, ferry.transform, GUST.length() / SPEED)
	# One order a tick keeps the walk even, and a second works off a backlog.
	for _turn in mini(_orders.size(), 2 if _orders.size() > 4 else 1):
		var order: Array = _orders.pop_front()
		_number = order[0]
		step(order[1], order[2], ferry.sync.sample(order[3]), delta)
	place()
	if sync.predicted_by in multiplayer.get_peers():
		_confirm.rpc_id(sync.predicted_by, sync.clock.sender_time, _number, aboard)


func _on_snapshot(time: float, at: Transform3D) -> void:
	_newest = [time, at]
	_reconcile(time, at)


## Runs when both a snapshot and its confirmation are here; either may come first.
func _reconcile(time: float, at: Transform3D) -> void:
	if not _carried_out.has(time):
		return
	var outcome := _carried_out[time]
	_carried_out.erase(time)
	if not _predicted.has(outcome[0]):
		return
	var true_spot := at.origin
	if outcome[1]:
		true_spot = ferry.sync.sample(time).affine_inverse() * at.origin
	if outcome[1] != aboard:
		_start_over(outcome[1], true_spot)
		return
	var error := true_spot - _predicted[outcome[0]]
	if error.length() < 0.001:
		return
	for other in _predicted:
		_predicted[other] += error
	spot += error
	position += error
	look.correct(Transform3D(Basis.IDENTITY, error))
	corrected.emit(error)


## The server disagrees on whether the sailor made it aboard, so no prediction holds.
func _start_over(on_ferry: bool, at: Vector3) -> void:
	var before := position
	_predicted.clear()
	_stand(on_ferry, at)
	place()
	look.correct(Transform3D(Basis.IDENTITY, position - before))


@rpc("any_peer", "reliable")
func _order(number: int, direction: Vector3, aim: float, seen_at: float) -> void:
	if multiplayer.get_remote_sender_id() == sync.predicted_by:
		_orders.append([number, direction, aim, seen_at])


@rpc("reliable")
func _confirm(time: float, number: int, was_aboard: bool) -> void:
	_carried_out[time] = [number, was_aboard]
	if _carried_out.size() > REMEMBERED:
		_carried_out.erase(_carried_out.keys()[0])
	_reconcile(_newest[0], _newest[1])


@rpc("any_peer", "reliable")
func _shoot(from: Vector3, aim: float, seen_at: float) -> void:
	if multiplayer.get_remote_sender_id() == sync.predicted_by:
		shot_judged.emit(rival.take_shot(from, aim, seen_at))
