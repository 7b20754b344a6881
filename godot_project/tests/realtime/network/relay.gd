extends Node
## Forwards UDP between clients and a server on loopback, and delays, drops and reorders it by seed.

const LOOPBACK := "127.0.0.1"
const JITTER := 0.02
const LOSS := 0.05
## This share of the packets is held long enough to be overtaken by the next snapshot.
const STRAGGLERS := 0.05
const STRAGGLE := 0.1

## One way, in seconds.
var latency := 0.03
var dropped := 0
var held := 0

var _random := RandomNumberGenerator.new()
var _front := UDPServer.new()
var _server_port: int
## Pairs of sockets: toward a client, and toward the server on its behalf.
var _routes: Array[Array] = []
## Due time, socket and bytes.
var _in_flight: Array[Array] = []


func _init(server_port: int, random_seed: int) -> void:
	_server_port = server_port
	_random.seed = random_seed
	_front.listen(0, LOOPBACK)


func _process(_delta: float) -> void:
	_front.poll()
	while _front.is_connection_available():
		var back := PacketPeerUDP.new()
		back.bind(0, LOOPBACK)
		back.set_dest_address(LOOPBACK, _server_port)
		_routes.append([_front.take_connection(), back])
	var now := Time.get_ticks_usec() / 1e6
	for route in _routes:
		_take(route[0], route[1], now)
		_take(route[1], route[0], now)
	_in_flight.sort_custom(func(a: Array, b: Array) -> bool: return a[0] < b[0])
	while _in_flight and _in_flight[0][0] <= now:
		var packet: Array = _in_flight.pop_front()
		packet[1].put_packet(packet[2])


func port() -> int:
	return _front.get_local_port()


func _take(from: PacketPeerUDP, to: PacketPeerUDP, now: float) -> void:
	while from.get_available_packet_count() > 0:
		var bytes := from.get_packet()
		var due := now + latency + JITTER * _random.randf()
		if _random.randf() < STRAGGLERS:
			due += STRAGGLE
			held += 1
		if _random.randf() < LOSS:
			dropped += 1
		else:
			_in_flight.append([due, to, bytes])
