extends Node
## A server's frame time with SmoothSync3D, against that with MultiplayerSynchronizer.

const Server := preload("server.gd")
## At 144 frames a second, this many hold exactly five updates.
const CYCLE := 36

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


## Microseconds a frame, and the bytes of one body in one update to one client.
func _measure(way: Server.Way, clients: int) -> Vector2:
	const CYCLES := 5
	var server := Server.new(way, clients)
	add_child(server)
	await _frames(CYCLE)
	server.sink.bytes = 0
	var times := []
	for _cycle in CYCLES:
		var start := Time.get_ticks_usec()
		await _frames(CYCLE)
		times.append(float(Time.get_ticks_usec() - start) / CYCLE)
	var bytes := server.sink.bytes / (5.0 * CYCLES * Server.COUNT * clients)
	server.free()
	return Vector2(_median.call(times), bytes)


func _frames(count: int) -> void:
	for _frame in count:
		await get_tree().process_frame
