extends Node
## Bodies with one visual each, smoothed in one of several ways. Some of them move and turn.

enum Way { NONE, BUILT_IN, SCRIPT, INSERTED, IN_PLACE, ONE_NODE, WHOLE_GAME, SYNC }

const Follower2D := preload("follower_2d.gd")
const Follower3D := preload("follower_3d.gd")
const WHOLE_GAME := "smooth/whole_game/enabled"
const TICKS_PER_SNAPSHOT := 3

var _setup: Setup
var _deck: Node
var _movers_2d: Array[Node2D] = []
var _movers_3d: Array[Node3D] = []
var _receivers_2d: Array[SmoothSync2D] = []
var _receivers_3d: Array[SmoothSync3D] = []
var _clock := SmoothClock.new()
var _mesh := BoxMesh.new()
var _texture := ImageTexture.create_from_image(Image.create_empty(4, 4, false, Image.FORMAT_RGB8))
var _tick := 0
var _spawned := 0


class Setup:
	const CHANGEABLE := [
		"way", "moving", "spawns", "has_visuals", "has_lights", "settings", "link", "state"
	]

	var way := Way.INSERTED
	var is_3d: bool
	var count: int
	var moving: int
	## How many movers are freed, and as many spawned, in each second.
	var spawns := 0
	var has_visuals := true
	## In 2D, whether the visuals are lights.
	var has_lights := false
	## Set on every Smooth node.
	var settings := {}
	## "target" moves each Smooth node off its body, and "relative_to" names a moving deck.
	var link := &""
	## "hidden", "disabled", "paused", "in frames" for moves that are made there, "interpolated" for
	## the project's interpolation, "rigid" for rigid bodies in free flight, or "watched" for a
	## camera, and "audited" for a SmoothAudit too.
	var state := ""

	func _init(three_dimensional: bool, bodies: int) -> void:
		is_3d = three_dimensional
		count = bodies
		moving = bodies

	## A copy with these changes.
	func with(changes: Dictionary) -> Setup:
		var copy := Setup.new(is_3d, count)
		for property: String in CHANGEABLE:
			copy.set(property, changes.get(property, get(property)))
		return copy


func _init(setup: Setup) -> void:
	_setup = setup
	_clock.manual = true
	process_mode = PROCESS_MODE_DISABLED if setup.state == "disabled" else PROCESS_MODE_PAUSABLE
	_deck = Node3D.new() if setup.is_3d else Node2D.new()
	add_child(_deck)
	if setup.link == &"relative_to":
		_deck.add_child(_smooth(false))
	for index in setup.count:
		# The movers are spread among the rest, as they would be in a game.
		_add_body(index * setup.moving % setup.count < setup.moving)
	if setup.way == Way.ONE_NODE:
		var smooth := _smooth(true)
		smooth.set("find_jumps", true)
		add_child(smooth)
	if setup.state in ["watched", "audited"]:
		var camera := Camera3D.new()
		camera.position = Vector3(50, 0, 50)
		add_child(camera)
	if setup.state == "audited":
		add_child(SmoothAudit.new())


func _enter_tree() -> void:
	get_tree().paused = _setup.state == "paused"
	ProjectSettings.set_setting(WHOLE_GAME, _setup.way == Way.WHOLE_GAME)


func _exit_tree() -> void:
	get_tree().paused = false
	ProjectSettings.set_setting(WHOLE_GAME, false)


func _physics_process(delta: float) -> void:
	if _setup.state != "in frames":
		_move(delta)


func _process(delta: float) -> void:
	_clock.advance(delta)
	if _setup.state == "in frames":
		_move(delta)


func _move(delta: float) -> void:
	_tick += 1
	var time := _tick * delta
	while _spawned < _setup.spawns * time:
		_respawn()
	var turn_2d := Transform2D(time, Vector2(time, 0))
	for index in _movers_2d.size():
		_movers_2d[index].transform = turn_2d.translated(Vector2(index % 100, index * 0.1) * 2)
	var turn := Basis(Vector3(0.6, 0.8, 0), time)
	_deck.set_indexed(^"position:y", time)
	for index in _movers_3d.size():
		_movers_3d[index].transform = Transform3D(turn, Vector3(index, time, 0))
	if _tick % TICKS_PER_SNAPSHOT == 0:
		for index in _receivers_2d.size():
			_receivers_2d[index].push_snapshot(time, turn_2d.translated(Vector2(index, 0)))
		for index in _receivers_3d.size():
			_receivers_3d[index].push_snapshot(time, Transform3D(turn, Vector3(index, time, 0)))


## The oldest mover goes, and a new one takes its place in the list.
func _respawn() -> void:
	var movers: Array = _movers_3d
	if not _setup.is_3d:
		movers = _movers_2d
	var index := _spawned % movers.size()
	var oldest: Node = movers[index]
	oldest.queue_free()
	_add_body(true)
	movers[index] = movers.pop_back()
	_spawned += 1


func _add_body(moves: bool) -> void:
	var body: Node
	if _setup.state == "rigid":
		body = _rigid_body()
		moves = false
	else:
		body = Node3D.new() if _setup.is_3d else Node2D.new()
	body.set("visible", _setup.state != "hidden")
	add_child(body)
	var way := _setup.way
	if way == Way.SYNC:
		body.add_child(_receiver())
	elif moves and _setup.is_3d:
		_movers_3d.append(body)
	elif moves:
		_movers_2d.append(body)

	var holder := body
	match way:
		Way.SCRIPT:
			holder = Follower3D.new() if _setup.is_3d else Follower2D.new()
			body.add_child(holder)
		Way.INSERTED, Way.IN_PLACE:
			var smooth := _smooth(way == Way.IN_PLACE)
			if _setup.link:
				smooth.set(_setup.link, body if _setup.link == &"target" else _deck)
			(self if _setup.link == &"target" else body).add_child(smooth)
			if way == Way.INSERTED:
				holder = smooth
	if _setup.has_visuals:
		holder.add_child(_visual())


## It has no shape, so that the physics takes as little of the time as it can.
func _rigid_body() -> Node:
	var body: Node = RigidBody3D.new() if _setup.is_3d else RigidBody2D.new()
	body.set("can_sleep", false)
	body.set_indexed(^"linear_velocity:x", 5.0)
	body.set_indexed(^"angular_velocity:y" if _setup.is_3d else ^"angular_velocity", 1.0)
	return body


func _smooth(in_place: bool) -> Node:
	var smooth: Node = Smooth3D.new() if _setup.is_3d else Smooth2D.new()
	smooth.set("in_place", in_place)
	for property: String in _setup.settings:
		smooth.set(property, _setup.settings[property])
	return smooth


func _receiver() -> Node:
	var receiver: Node = SmoothSync3D.new() if _setup.is_3d else SmoothSync2D.new()
	receiver.set("replicate", false)
	receiver.set("clock", _clock)
	var receivers: Array = _receivers_3d
	if not _setup.is_3d:
		receivers = _receivers_2d
	receivers.append(receiver)
	return receiver


func _visual() -> Node:
	if _setup.is_3d:
		var instance := MeshInstance3D.new()
		instance.mesh = _mesh
		return instance
	if _setup.has_lights:
		var light := PointLight2D.new()
		light.texture = _texture
		return light
	var sprite := Sprite2D.new()
	sprite.texture = _texture
	return sprite
