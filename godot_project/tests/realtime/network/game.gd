extends Node
## The same small game on every peer. The server directs it, and each peer notes what it sees.
##
## Whatever moves steadily has its x at SPEED times its sender's clock, so that a receiver can tell
## where it should be however busy the machine is.

const SPEED := 15.0
const TELEPORT := 1000.0

var _dim: Dim
var _role: String
var _spawner := MultiplayerSpawner.new()
var _status := "started"
var _revealed := false
var _lane := 0.0
var _seen := {errors = {}, lanes = {}, rates = [], shots = {}, spy_too_soon = false}


func _init(dim: Dim, role: String) -> void:
	_dim = dim
	_role = role
	name = "Game" + dim.suffix
	_spawner.name = "Spawner"
	_spawner.spawn_path = ^".."
	_spawner.spawn_function = _make
	add_child(_spawner)
	add_child(_make(["Statue", "Node", 1]))


func _ready() -> void:
	if _role.ends_with("server"):
		$Statue.position = _dim.vec(7, 8 if _role == "server" else -8)
		multiplayer.peer_connected.connect(_direct, CONNECT_ONE_SHOT)
	elif _role == "late":
		# It claims a body that is not its own.
		$Statue.set_multiplayer_authority(multiplayer.get_unique_id())
	multiplayer.connected_to_server.connect(_start_watching)


func _physics_process(_delta: float) -> void:
	for title: String in ["Ship", "Avatar", "Statue" if _role == "late" else "Ship"]:
		var body := get_node_or_null(title)
		if body and _is_mine(body):
			body.position = _dim.vec(SPEED * _clock(body).sender_time, _lane)


func _process(_delta: float) -> void:
	for title: String in ["Ship", "Avatar"]:
		var body := get_node_or_null(title)
		if body and not _is_mine(body) and body.position.x > 0:
			var error: float = body.position.x - SPEED * body.get_node("Sync").get_playback_time()
			_seen.errors.get_or_add(title, []).append(absf(error))
			_seen.lanes.get_or_add(title, {})[body.position.y] = true
			_seen.rates.append(_clock(body).rate)
	for body in get_children():
		if body.name.begins_with("Shot") and body.position.x > 0:
			_seen.shots[body.name] = true
	if _role == "late" and has_node("Spy") and not _revealed:
		_seen.spy_too_soon = true
	if _role == "early" and _status == "started" and _seen.errors.get("Ship", []).size() > 90:
		_status = "watching" if $Statue.position.y > 0 else "rejoined"


func status() -> String:
	return _status


func report() -> Dictionary:
	for title: String in ["Crate", "Spy", "Statue", "Ball"]:
		var body := get_node_or_null(title)
		_seen[title] = body.transform if body else null
	_seen.frozen = $Ball.freeze if has_node("Ball") else null
	# The process must quit cleanly with a call still waiting, even one that holds its own clock.
	var clock := _clock($Statue)
	clock.call_at(1e9, func(): clock.reset())
	return _seen


func _start_watching() -> void:
	_status = "started"
	_seen.errors = {}


## The server's part, from the moment that the first client has joined.
func _direct(early: int) -> void:
	_spawner.spawn(["Ship", "Node", 1])
	if _role == "new_server":
		return
	_spawner.spawn(["Avatar", "CharacterBody", early])
	_spawner.spawn(["Spy", "Node", 1, early]).position = _dim.vec(-4, 4)
	var crate := _spawner.spawn(["Crate", "Node", 1])
	var slide := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	slide.tween_property(
		crate, "transform", _dim.xform(_dim.vec(3.3, 1), 2, _dim.vec(1, 2, 3)), 0.5
	)
	await _wait(1.0)
	_status = "resting"
	await multiplayer.peer_connected
	_spawner.spawn(["Ball", "RigidBody", 1]).linear_velocity = _dim.vec(SPEED, 0)
	for index in 20:
		var shot := _spawner.spawn(["Shot%d" % index, "RigidBody", 1])
		shot.linear_velocity = _dim.vec(80, 0)
		get_tree().create_timer(1.0).timeout.connect(shot.queue_free)
		await _wait(0.1)
	_lane = TELEPORT
	$Ship/Sync.teleport()
	$Ship.position.y = _lane
	_hand_over.rpc(early)
	await _wait(3.0)
	_finish.rpc()


@rpc("call_local")
func _hand_over(peer: int) -> void:
	_status = "handed_over"
	$Ball.set_multiplayer_authority(peer)
	_revealed = true


@rpc("call_local")
func _finish() -> void:
	await _wait(1.0)
	_status = "finished"


## Takes a name, a kind, the authority and perhaps the only peer that may see the body at first.
func _make(data: Array) -> Node:
	var body: Node = _dim.make(data[1])
	body.name = data[0]
	var sync: Node = _dim.make("SmoothSync")
	sync.name = "Sync"
	sync.send_rate = 16.0
	body.add_child(sync)
	if data[1] == "RigidBody":
		body.gravity_scale = 0.0
		body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	if data.size() > 3:
		var synchronizer := MultiplayerSynchronizer.new()
		synchronizer.name = "Visibility"
		synchronizer.replication_config = SceneReplicationConfig.new()
		synchronizer.add_visibility_filter(func(peer): return _revealed or peer == data[3])
		body.add_child(synchronizer)
	body.set_multiplayer_authority(data[2])
	return body


func _is_mine(body: Node) -> bool:
	var status := multiplayer.multiplayer_peer.get_connection_status()
	return status == MultiplayerPeer.CONNECTION_CONNECTED and body.is_multiplayer_authority()


func _clock(body: Node) -> SmoothClock:
	return body.get_node("Sync").clock


func _wait(seconds: float) -> void:
	await get_tree().create_timer(seconds).timeout
