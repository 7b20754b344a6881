extends Node
## Carries packets between peers 1 and 2, late, out of order or not at all.

@export_range(0, 300, 1, "suffix:ms") var latency := 40.0
## The mean of a random extra delay.
@export_range(0, 100, 1, "suffix:ms") var jitter := 15.0
@export_range(0, 50, 1, "suffix:%") var loss := 3.0

var _now := 0.0
var _random := RandomNumberGenerator.new()
## For each peer, in the order of arrival.
var _in_flight: Dictionary[int, Array] = {1: [], 2: []}
var _last_reliable: Dictionary[int, float] = {1: 0.0, 2: 0.0}


class Packet:
	var due: float
	var mode: MultiplayerPeer.TransferMode
	var bytes: PackedByteArray


func _init() -> void:
	_random.seed = 1


func _process(delta: float) -> void:
	_now += delta


func send(to: int, mode: MultiplayerPeer.TransferMode, bytes: PackedByteArray) -> void:
	var packet := Packet.new()
	packet.mode = mode
	packet.bytes = bytes
	packet.due = _now + (latency - jitter * log(_random.randf_range(0.001, 1.0))) / 1000.0
	var lost := _random.randf() < loss / 100.0
	if mode == MultiplayerPeer.TRANSFER_MODE_RELIABLE:
		# It is sent again after a round trip, and holds up the reliable ones behind it.
		packet.due = maxf(
			packet.due + (2.0 * latency / 1000.0 if lost else 0.0), _last_reliable[to]
		)
		_last_reliable[to] = packet.due
	elif lost:
		return
	var queue := _in_flight[to]
	queue.insert(queue.bsearch_custom(packet, _is_earlier, false), packet)


## The first packet that has arrived, or null.
func next_for(peer: int) -> Packet:
	var queue := _in_flight[peer]
	return queue[0] if queue and queue[0].due <= _now else null


func take_for(peer: int) -> Packet:
	return _in_flight[peer].pop_front()


func _is_earlier(a: Packet, b: Packet) -> bool:
	return a.due < b.due
