class_name MemoryPeer
extends MultiplayerPeerExtension
## One peer of a server and its clients in this process. It runs on engine time, so a test at a
## fixed frame rate is deterministic.

## Seconds that a packet takes, and the most that are added at random.
var latency := 0.03
var jitter := 0.0
## The share of unreliable packets that is lost. All are while [member losing] is on.
var loss := 0.0
var losing := false
var packets_sent := 0
var bytes_received := 0

var _id: int
var _links: Dictionary[int, WeakRef] = {}
var _ungreeted: Array[int] = []
var _mode := TRANSFER_MODE_RELIABLE
var _target := 0
var _random := RandomNumberGenerator.new()
## When the last reliable packet arrives; none overtakes it.
var _last_reliable := 0.0
## Arrival time, mode, bytes and sender.
var _inbox: Array[Array] = []


## A server's end and that of client 2.
static func pair() -> Array[MemoryPeer]:
	var server := MemoryPeer.new()
	server._id = 1
	server._random.seed = 1
	return [server, server.add_client()]


static func now() -> float:
	var tick := Engine.get_physics_frames() + Engine.get_physics_interpolation_fraction()
	return tick / Engine.physics_ticks_per_second


## On the server: connects the client with the next id, over a link like its own.
func add_client() -> MemoryPeer:
	var client := MemoryPeer.new()
	client._id = _links.size() + 2
	client._random.seed = client._id
	for setting: String in ["latency", "jitter", "loss"]:
		client.set(setting, get(setting))
	for ends: Array in [[self, client], [client, self]]:
		ends[0]._links[ends[1]._id] = weakref(ends[1])
		ends[0]._ungreeted.append(ends[1]._id)
	return client


func _poll() -> void:
	while _ungreeted:
		peer_connected.emit(_ungreeted.pop_front())


func _put_packet_script(bytes: PackedByteArray) -> Error:
	packets_sent += 1
	var other: MemoryPeer = _links[_target].get_ref()
	var sent := float(Engine.get_physics_frames()) / Engine.physics_ticks_per_second
	var arrives := sent + latency + jitter * _random.randf()
	if _mode == TRANSFER_MODE_RELIABLE:
		arrives = maxf(arrives, _last_reliable)
		_last_reliable = arrives
	elif losing or _random.randf() < loss:
		return OK
	if other:
		other.bytes_received += bytes.size()
		var place := other._inbox.size()
		while place > 0 and other._inbox[place - 1][0] > arrives:
			place -= 1
		other._inbox.insert(place, [arrives, _mode, bytes, _id])
	return OK


func _get_available_packet_count() -> int:
	return 1 if _inbox and _inbox[0][0] <= now() else 0


func _get_packet_script() -> PackedByteArray:
	return _inbox.pop_front()[2]


func _get_packet_mode() -> TransferMode:
	return _inbox[0][1]


func _get_packet_peer() -> int:
	return _inbox[0][3]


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


func _set_target_peer(peer: int) -> void:
	_target = peer


func _is_server_relay_supported() -> bool:
	return true
