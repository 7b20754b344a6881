extends Node3D
## A server that sends 1,000 moving bodies 20 times a second to clients that only count the bytes.

enum Way { NONE, SYNCHRONIZER, SYNC }

const COUNT := 1000
const TICKS_PER_UPDATE := 3

var sink: Sink

var _api := SceneMultiplayer.new()
var _bodies: Array[Node3D] = []
var _tick := 0


class Sink:
	extends MultiplayerPeerExtension
	## The engine's commands. A synchronizer sends nothing until a client has confirmed its path.
	const SIMPLIFY_PATH := 1
	const CONFIRM_PATH := 2
	const PATH_ID := 34

	var bytes := 0
	var _target := 0
	## Each is a client and a packet.
	var _replies: Array[Array] = []

	func _put_packet_script(packet: PackedByteArray) -> Error:
		bytes += packet.size()
		if packet[0] == SIMPLIFY_PATH:
			var reply := PackedByteArray([CONFIRM_PATH, 1]) + packet.slice(PATH_ID, PATH_ID + 4)
			_replies.append([_target, reply])
		return OK

	func _get_available_packet_count() -> int:
		return _replies.size()

	func _get_packet_peer() -> int:
		return _replies[-1][0]

	func _get_packet_script() -> PackedByteArray:
		return _replies.pop_back()[1]

	func _set_target_peer(peer: int) -> void:
		_target = peer

	func _get_packet_mode() -> TransferMode:
		return TRANSFER_MODE_RELIABLE

	func _get_connection_status() -> ConnectionStatus:
		return CONNECTION_CONNECTED

	func _get_unique_id() -> int:
		return 1

	func _get_packet_channel() -> int:
		return 0

	func _is_server_relay_supported() -> bool:
		return false

	func _set_transfer_mode(_mode: TransferMode) -> void:
		pass

	func _set_transfer_channel(_channel: int) -> void:
		pass

	func _poll() -> void:
		pass


func _init(way: Way, clients: int) -> void:
	sink = Sink.new()
	_api.multiplayer_peer = sink
	for client in clients:
		sink.peer_connected.emit(client + 2)
	var config := SceneReplicationConfig.new()
	config.add_property(^".:position")
	config.add_property(^".:rotation")
	for index in COUNT:
		var body := Node3D.new()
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
