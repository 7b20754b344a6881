extends Node3D
## A server's frame time with SmoothSync3D against that with MultiplayerSynchronizer, a client's
## against that of inserted Smooth nodes, and the memory of both.

const Client := preload("client.gd")
const Crowd := preload("crowd.gd")
const Server := preload("server.gd")
## At 144 frames a second, this many hold exactly five updates.
const CYCLE := 36
const CYCLES := 5
const SENT := 1000
const PLAYED := 5000
## A body keeps a second of snapshots, and has them all after this many frames.
const FILLING := 8 * CYCLE

var _median: Callable
var _rounds: int


func _init(median: Callable, rounds: int) -> void:
	_median = median
	_rounds = rounds


func sending() -> void:
	for clients: int in [1, 16]:
		var rows: Array[Array] = []
		for _round in _rounds:
			var row := []
			for way: Server.Way in Server.Way.values():
				row.append(await _measure(way, clients))
			rows.append(row)
		print("3D, a server with 1,000 moving, clients: %d" % clients)
		for way: Server.Way in Server.Way.values():
			var time: float = _median.call(rows.map(func(row: Array) -> float: return row[way].x))
			var ratios := rows.map(func(row: Array) -> float: return row[-1].x / row[way].x)
			var figures := [
				Server.Way.keys()[way].to_lower(), time, rows[0][way].y, _median.call(ratios)
			]
			print("  %-12s %8.1f us a frame  %5.1f bytes a body   sync / this = %.2f" % figures)


func receiving() -> void:
	# The monitor comes with the first node.
	add_child(Smooth3D.new())
	await _frames(1)
	var before := _memory()
	var server := Server.new(Server.Way.SYNC, 1, PLAYED)
	server.wire.keeps = true
	add_child(server)
	var recording: Array[Array] = []
	while recording.size() < FILLING:
		await get_tree().physics_frame
		recording.append(server.wire.kept.duplicate())
		server.wire.kept.clear()
	var sizes := [(_memory() - before) / PLAYED, 0.0]
	server.free()
	var times: Array[Vector2] = []
	for _round in _rounds:
		var crowd := Crowd.new(Crowd.Setup.new(true, PLAYED))
		add_child(crowd)
		await _frames(FILLING)
		var inserted := await _time()
		crowd.free()
		await _frames(CYCLE)
		before = _memory()
		var client := Client.new(PLAYED, recording)
		add_child(client)
		await _frames(FILLING)
		times.append(Vector2(inserted, await _time()))
		sizes[1] = (_memory() - before) / PLAYED
		if client.played() < 3:
			push_error("The client has not kept up with the server.")
		client.free()
	var figures := [
		_median.call(times.map(func(time: Vector2) -> float: return time.y)),
		_median.call(times.map(func(time: Vector2) -> float: return time.y / time.x)),
	]
	print("3D, a client with 5,000 moving")
	print("  %.1f us a frame, %.2f times that of as many inserted nodes" % figures)
	print("  bytes of memory for a body: %.0f on the server, %.0f on the client" % sizes)


## Microseconds a frame, and the bytes of one body in one update to one client.
func _measure(way: Server.Way, clients: int) -> Vector2:
	var server := Server.new(way, clients, SENT)
	add_child(server)
	await _frames(CYCLE)
	server.wire.bytes = 0
	var time := await _time()
	var bytes := server.wire.bytes / (5.0 * CYCLES * SENT * clients)
	server.free()
	return Vector2(time, bytes)


func _time() -> float:
	var times := []
	for _cycle in CYCLES:
		var start := Time.get_ticks_usec()
		await _frames(CYCLE)
		times.append(float(Time.get_ticks_usec() - start) / CYCLE)
	return _median.call(times)


func _memory() -> float:
	return Performance.get_custom_monitor("smooth/memory_bytes")


func _frames(count: int) -> void:
	for _frame in count:
		await get_tree().process_frame
