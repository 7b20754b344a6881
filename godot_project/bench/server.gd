extends Node3D
## A server that sends moving bodies 20 times a second to clients that only count the bytes.

enum Way { NONE, SYNCHRONIZER, SYNC }

const Wire := preload("wire.gd")
const TICKS_PER_UPDATE := 3

var wire := Wire.new(1)

var _api := SceneMultiplayer.new()
var _bodies: Array[Node3D] = []
var _tick := 0


func _init(way: Way, clients: int, count: int) -> void:
	_api.multiplayer_peer = wire
	for client in clients:
		wire.peer_connected.emit(client + 2)
	var config := SceneReplicationConfig.new()
	config.add_property(^".:position")
	config.add_property(^".:rotation")
	for index in count:
		var body := Node3D.new()
		body.name = str(index)
		if way == Way.SYNC:
			body.add_child(SmoothSync3D.new())
		elif way == Way.SYNCHRONIZER:
			var synchronizer := MultiplayerSynchronizer.new()
			synchronizer.replication_config = config
			body.add_child(synchronizer)
		_bodies.append(body)
		add_child(body)


## A synchronizer's interval goes by the wall clock, so its rate is set by when the API is polled.
func _enter_tree() -> void:
	get_tree().multiplayer_poll = false
	get_tree().set_multiplayer(_api, get_path())


func _exit_tree() -> void:
	get_tree().multiplayer_poll = true
	get_tree().set_multiplayer(null, get_path())


func _physics_process(delta: float) -> void:
	_tick += 1
	var time := _tick * delta
	var turn := Basis(Vector3(0.6, 0.8, 0), time)
	for index in _bodies.size():
		_bodies[index].transform = Transform3D(turn, Vector3(index, time, 0))
	if _tick % TICKS_PER_UPDATE == 0:
		_api.poll()
