extends Node3D
## A client that is given a server's packets again, tick by tick, and plays its bodies back.

const Wire := preload("wire.gd")

var _api := SceneMultiplayer.new()
var _wire := Wire.new(2)
var _mesh := BoxMesh.new()
## The packets of each tick.
var _recording: Array[Array]
var _tick := 0


func _init(count: int, recording: Array[Array]) -> void:
	_recording = recording
	_api.multiplayer_peer = _wire
	_wire.peer_connected.emit(1)
	for index in count:
		var body := Node3D.new()
		body.name = str(index)
		body.add_child(SmoothSync3D.new())
		var visual := MeshInstance3D.new()
		visual.mesh = _mesh
		body.add_child(visual)
		add_child(body)


func _enter_tree() -> void:
	get_tree().set_multiplayer(_api, get_path())


func _exit_tree() -> void:
	get_tree().set_multiplayer(null, get_path())


func _physics_process(_delta: float) -> void:
	_wire.receive(1, _recording[_tick])
	_tick += 1


## How many seconds of the server's the bodies have been played for. They rise by 1 m in each.
func played() -> float:
	return (get_child(-1) as Node3D).position.y
