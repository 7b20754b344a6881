extends TestCase
## A client walks on by itself, and the server applies the same inputs a moment later.

const STEP := 0.05

var _worlds: TwoWorlds
var _bodies: Array
var _syncs: Array
var _corrections := []
## How far the server lets the body go.
var _wall := INF
var _is_walking := true


func test_an_honest_prediction_is_never_moved(dim: Dim) -> void:
	_start(dim)
	for sync: Node in _syncs:
		sync.precision = 0.1
	await _worlds.watch(3.0)
	check(_bodies[0].position.x > 8.0)
	check_eq(_corrections, [])


func test_an_error_is_mended_once_and_with_no_pop(dim: Dim) -> void:
	_start(dim)
	var look: Node = dim.make("Smooth")
	_bodies[1].add_child(look)
	await _worlds.watch(1.0)
	_bodies[0].position.y += 1.0
	var seen := await _worlds.watch(2.0, func() -> float: return look.global_position.y)
	if check_eq(_corrections.size(), 1):
		check_near(_corrections[0], dim.shift(0, 1), 1e-5)
	check_near(seen[-1][1], 1.0, 1e-4)
	for index in range(1, seen.size()):
		var most := 1.0 - exp((seen[index - 1][0] - seen[index][0]) / 0.1)
		check(seen[index][1] - seen[index - 1][1] <= most + 1e-4, "it fades")


func test_a_body_that_rests_at_a_wall_on_the_server(dim: Dim) -> void:
	_start(dim)
	_wall = 1.0
	await _worlds.watch(3.0)
	check(_bodies[1].position.x < 2.5, "it is held back, at %s" % _bodies[1].position)
	_is_walking = false
	await _worlds.watch(1.0)
	check_near(_bodies[1].position, dim.vec(1, 0), 1e-4)


func test_a_teleport_on_the_server_is_a_cut(dim: Dim) -> void:
	_start(dim)
	var look: Node = dim.make("Smooth")
	_bodies[1].add_child(look)
	await _worlds.watch(1.0)
	_bodies[0].position.y = 50.0
	_syncs[0].teleport()
	for frame in await _worlds.watch(1.0, func() -> float: return look.global_position.y):
		check(frame[1] in [0.0, 50.0], "drawn at %s" % frame[1])
	check_eq(look.global_position.y, 50.0)


func test_without_numbers_snapshots_go_on_through_a_rest(dim: Dim) -> void:
	_start(dim)
	_worlds.each_tick = func(_delta: float) -> void: pass
	await _worlds.watch(1.0)
	var heard := []
	_syncs[1].snapshot_received.connect(func(time, _at): heard.append(time))
	_bodies[1].position.x = 5
	await _worlds.watch(1.0)
	check(heard.size() > 5)
	check_eq([_corrections, _bodies[1].position.x], [[], 5.0])


func _start(dim: Dim) -> void:
	_worlds = TwoWorlds.new(dim, self)
	_worlds.spoil_links()
	_bodies = _worlds.add_pair("Player", "CharacterBody")
	_syncs = _bodies.map(func(body): return body.get_node("Sync"))
	for sync: Node in _syncs:
		sync.predicted_by = 2
	_syncs[1].corrected.connect(_corrections.append)
	var inputs := []
	_worlds.each_tick = func(_delta: float) -> void:
		_syncs[1].input_number += 1
		inputs.append(STEP if _is_walking else 0.0)
		_bodies[1].position.x += inputs[-1]
		if inputs.size() > 6:
			_syncs[0].input_number += 1
			_bodies[0].position.x = minf(_bodies[0].position.x + inputs.pop_front(), _wall)
