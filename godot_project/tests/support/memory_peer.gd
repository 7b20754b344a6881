class_name MemoryPeer
extends MultiplayerPeerExtension
## One end of a connection between two multiplayer APIs of this process. It runs on engine time, so
## a test at a fixed frame rate is deterministic.

## Seconds that a packet takes.
var latency := 0.03
## Unreliable packets are lost while this is on.
var losing := false
var packets_sent := 0

var _id: int
var _other: WeakRef
var _greeted := false
var _mode := TRANSFER_MODE_RELIABLE
## Arrival time, mode and bytes.
var _inbox: Array[Array] = []


## A server's end and that of client 2.
static func pair() -> Array[MemoryPeer]:
	var ends: Array[MemoryPeer] = [MemoryPeer.new(), MemoryPeer.new()]
	for index in 2:
		ends[index]._id = index + 1
		ends[index]._other = weakref(ends[1 - index])
	return ends


static func now() -> float:
	var tick := Engine.get_physics_frames() + Engine.get_physics_interpolation_fraction()
	return tick / Engine.physics_ticks_per_second


func _poll() -> void:
	if not _greeted:
		_greeted = true
		peer_connected.emit(3 - _id)


func _put_packet_script(bytes: PackedByteArray) -> Error:
	packets_sent += 1
	var other: MemoryPeer = _other.get_ref()
	if other and not (losing and _mode != TRANSFER_MODE_RELIABLE):
		var sent := float(Engine.get_physics_frames()) / Engine.physics_ticks_per_second
		other._inbox.append([sent + latency, _mode, bytes])
	return OK


func _get_available_packet_count() -> int:
	return 1 if _inbox and _inbox[0][0] <= now() else 0


func _get_packet_script() -> PackedByteArray:
	return _inbox.pop_front()[2]


func _get_packet_mode() -> TransferMode:
	return _inbox[0][1]


func _get_packet_peer() -> int:
	return 3 - _id


func _get_packet_channel() -> int:
	return 0


func _get_unique_id() -> int:
	return _id


func _get_connection_status() -> ConnectionStatus:
	return CONNECTION_CONNECTED


func _set_transfer_mode(mode: TransferMode) -> void:
	_mode = mode


func _set_transfer_channel(_channel: int) -> void:
	pass


func _set_target_peer(_peer: int) -> void:
	pass


func _is_server_relay_supported() -> bool:
	return true
