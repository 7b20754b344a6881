extends Node3D
## The game, which is the same scene on the server and on the client.

const Ball := preload("ball.gd")
const Ship := preload("ship.gd")
const BALL := preload("ball.tscn")
const SHIP := preload("ship.tscn")
const COLOURS: Array[Color] = [Color("f2b950"), Color("ef6f6c"), Color("7fd1b9")]

@onready var _ships: MultiplayerSpawner = $ShipSpawner
@onready var _balls: MultiplayerSpawner = $BallSpawner


func _ready() -> void:
	_ships.spawn_function = _make_ship
	_balls.spawn_function = _make_ball
	if multiplayer.is_server():
		for index in COLOURS.size():
			_ships.spawn(index)
		multiplayer.peer_connected.connect(_hand_out_player, CONNECT_ONE_SHOT)


func _hand_out_player(peer: int) -> void:
	_set_player.rpc(peer)


@rpc("call_local", "reliable")
func _set_player(peer: int) -> void:
	($Player/SmoothSync3D as SmoothSync3D).predicted_by = peer


func _make_ship(index: int) -> Ship:
	var ship: Ship = SHIP.instantiate()
	ship.name = "Ship%d" % index
	ship.colour = COLOURS[index]
	ship.orbit = 5.0 + 4.0 * index
	ship.position.x = ship.orbit * (1 if index % 2 == 0 else -1)
	ship.fired.connect(_on_fired)
	return ship


func _on_fired(muzzle: Vector3, velocity: Vector3, time: float) -> void:
	_balls.spawn([muzzle, velocity, time])


func _make_ball(shot: Array) -> Ball:
	var ball: Ball = BALL.instantiate()
	ball.position = shot[0]
	ball.velocity = shot[1]
	ball.fired_at = shot[2]
	return ball
