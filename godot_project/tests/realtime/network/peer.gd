extends SceneTree
## One process of a session over ENet: the server or a client, with a game in 2D and one in 3D.
##
## It talks to the test through files in [code]--folder[/code]. When the test leaves a file "stop"
## there, it reports what it has seen. It quits at "quit", or by itself if that never comes.

const Game := preload("game.gd")
const LOOPBACK := "127.0.0.1"
const LIFETIME := 90.0

var _role := TestCase.argument("role")
var _folder := TestCase.argument("folder")
var _games: Array[Game] = []
var _log := Complaints.new()
var _status := ""


class Complaints:
	extends Logger
	var lines: Array[String] = []

	func _log_error(
		_function: String,
		file: String,
		line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		lines.append("%s:%d: %s %s" % [file, line, code, rationale])


func _initialize() -> void:
	OS.add_logger(_log)
	var serving := _role.ends_with("server")
	Engine.physics_ticks_per_second = 32 if serving else 60
	Engine.max_fps = 90
	for is_3d: bool in [false, true]:
		_games.append(Game.new(Dim.new(is_3d), _role))
		root.add_child(_games[-1])
	if serving:
		var peer := ENetMultiplayerPeer.new()
		peer.set_bind_ip(LOOPBACK)
		peer.create_server(0)
		get_multiplayer().multiplayer_peer = peer
		_write(_role + ".port", peer.host.get_local_port())
	else:
		_connect(TestCase.argument("port").to_int())


func _process(_delta: float) -> bool:
	var status: String = _games[0].status()
	if status != _status and status == _games[1].status():
		_status = status
		_write("%s.%s" % [_role, status], true)
	if _role == "early" and _exists("new_server.port"):
		var port: int = str_to_var(FileAccess.get_file_as_string(_path("new_server.port")))
		DirAccess.remove_absolute(_path("new_server.port"))
		_connect(port)
	if multiplayer_poll and _exists("stop"):
		# The engine's synchronizers would complain of a server that is the first to quit.
		multiplayer_poll = false
		var seen := _games.map(func(game: Game) -> Dictionary: return game.report())
		_write(_role + ".report", {games = seen, complaints = _log.lines})
	return _exists("quit") or Time.get_ticks_msec() > 1000 * LIFETIME


func _finalize() -> void:
	OS.remove_logger(_log)


func _connect(port: int) -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.create_client(LOOPBACK, port)
	get_multiplayer().multiplayer_peer = peer


func _path(file: String) -> String:
	return _folder.path_join(file)


func _exists(file: String) -> bool:
	return FileAccess.file_exists(_path(file))


## The file appears whole or not at all.
func _write(file: String, value: Variant) -> void:
	FileAccess.open(_path(file + ".part"), FileAccess.WRITE).store_string(var_to_str(value))
	DirAccess.rename_absolute(_path(file + ".part"), _path(file))
