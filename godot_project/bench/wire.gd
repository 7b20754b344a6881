extends MultiplayerPeerExtension
## A connection with nobody at its other end. It counts or keeps what is sent, and hands over what
## it is given.

## The engine's commands. A synchronizer sends nothing until a client has confirmed its path.
const SIMPLIFY_PATH := 1
const CONFIRM_PATH := 2
const PATH_ID := 34

var bytes := 0
var keeps := false
var kept: Array[PackedByteArray] = []

var _id: int
var _target := 0
## Each is a sender and a packet, the next last.
var _arrivals: Array[Array] = []


func _init(id: int) -> void:
	_id = id


func receive(sender: int, packets: Array) -> void:
	for index in range(packets.size() - 1, -1, -1):
		_arrivals.append([sender, packets[index]])


func _put_packet_script(packet: PackedByteArray) -> Error:
	bytes += packet.size()
	if keeps:
		kept.append(packet)
	if packet[0] == SIMPLIFY_PATH:
		var reply := PackedByteArray([CONFIRM_PATH, 1]) + packet.slice(PATH_ID, PATH_ID + 4)
		_arrivals.append([_target, reply])
	return OK


func _get_available_packet_count() -> int:
	return _arrivals.size()


func _get_packet_peer() -> int:
	return _arrivals[-1][0]


func _get_packet_script() -> PackedByteArray:
	return _arrivals.pop_back()[1]


func _set_target_peer(peer: int) -> void:
	_target = peer


func _get_packet_mode() -> TransferMode:
	return TRANSFER_MODE_RELIABLE


func _get_connection_status() -> ConnectionStatus:
	return CONNECTION_CONNECTED


func _get_unique_id() -> int:
	return _id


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
