extends "sailor.gd"
## A client's sailor. The client acts on its orders at once, and is corrected where the server
## disagrees. It walks and fires by itself until a key is pressed.

## On the server.
signal shot_judged(hit: bool)

const Sailor := preload("sailor.gd")
## Every so often a gust pushes the sailor. Only the server knows, so the prediction is wrong.
const GUST := Vector3(0.5, 0, 0)
const GUST_PERIOD := 3.0

@export var rival: Sailor

var _age := 0.0
var _steered := false
## On the server: the orders that have come, and are still to be carried out.
var _orders: Array[Array] = []


func _ready() -> void:
	super()
	sync.corrected.connect(_on_corrected)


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
	var toward := rival.position - position
	var aim := atan2(-toward.x, -toward.z)
	if fires or (not _steered and fmod(_age, 0.9) < delta):
		_shoot.rpc_id(1, position, aim, rival.sync.get_playback_time())
		($Look/Gun/Flash as CPUParticles3D).restart()
	sync.input_number += 1
	_order.rpc_id(1, sync.input_number, direction, aim, ferry.sync.get_playback_time())
	step(direction, aim, ferry.transform, delta)
	place()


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
		sync.input_number = order[0]
		step(order[1], order[2], ferry.sync.sample(order[3]), delta)
	place()


func _on_corrected(by: Transform3D) -> void:
	spot += by.origin


@rpc("any_peer", "reliable")
func _order(number: int, direction: Vector3, aim: float, seen_at: float) -> void:
	if multiplayer.get_remote_sender_id() == sync.predicted_by:
		_orders.append([number, direction, aim, seen_at])


@rpc("any_peer", "reliable")
func _shoot(from: Vector3, aim: float, seen_at: float) -> void:
	if multiplayer.get_remote_sender_id() == sync.predicted_by:
		shot_judged.emit(rival.take_shot(from, aim, seen_at))
