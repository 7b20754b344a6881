extends Node
## Bodies with one visual each, smoothed in one of several ways. Some of them move and turn.

enum Way { NONE, BUILT_IN, SCRIPT, SMOOTH, SYNC }

const Follower2D := preload("follower_2d.gd")
const Follower3D := preload("follower_3d.gd")
const TICKS_PER_SNAPSHOT := 3

var _movers_2d: Array[Node2D] = []
var _movers_3d: Array[Node3D] = []
var _receivers: Array[SmoothSync3D] = []
var _clock := SmoothClock.new()
var _mesh := BoxMesh.new()
var _texture := ImageTexture.create_from_image(Image.create_empty(4, 4, false, Image.FORMAT_RGB8))
var _tick := 0


func _init(way: Way, is_3d: bool, count: int, moving: int) -> void:
	_clock.manual = true
	for index in count:
		# The movers are spread among the rest, as they would be in a game.
		var moves := index * moving % count < moving
		add_child(_body_3d(way, moves) if is_3d else _body_2d(way, moves))


func _physics_process(delta: float) -> void:
	_tick += 1
	var time := _tick * delta
	var turn_2d := Transform2D(time, Vector2(time, 0))
	for index in _movers_2d.size():
		_movers_2d[index].transform = turn_2d.translated(Vector2(index % 100, index * 0.1) * 2)
	var turn := Basis(Vector3(0.6, 0.8, 0), time)
	for index in _movers_3d.size():
		_movers_3d[index].transform = Transform3D(turn, Vector3(index, time, 0))
	if _tick % TICKS_PER_SNAPSHOT == 0:
		for index in _receivers.size():
			_receivers[index].push_snapshot(time, Transform3D(turn, Vector3(index, time, 0)))


func _process(delta: float) -> void:
	_clock.advance(delta)


func _body_2d(way: Way, moves: bool) -> Node:
	var body := Node2D.new()
	var sprite := Sprite2D.new()
	sprite.texture = _texture
	if moves:
		_movers_2d.append(body)
	match way:
		Way.SCRIPT:
			return _nest([body, Follower2D.new(), sprite])
		Way.SMOOTH:
			return _nest([body, Smooth2D.new(), sprite])
	return _nest([body, sprite])


func _body_3d(way: Way, moves: bool) -> Node:
	var body := Node3D.new()
	var visual := MeshInstance3D.new()
	visual.mesh = _mesh
	if way == Way.SYNC:
		var receiver := SmoothSync3D.new()
		receiver.replicate = false
		receiver.clock = _clock
		body.add_child(receiver)
		_receivers.append(receiver)
	elif moves:
		_movers_3d.append(body)
	match way:
		Way.SCRIPT:
			return _nest([body, Follower3D.new(), visual])
		Way.SMOOTH:
			return _nest([body, Smooth3D.new(), visual])
	return _nest([body, visual])


func _nest(nodes: Array[Node]) -> Node:
	for index in range(1, nodes.size()):
		nodes[index - 1].add_child(nodes[index])
	return nodes[0]
