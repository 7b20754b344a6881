extends TestCase
## A real server and real clients, as separate processes over ENet on loopback.

const Game := preload("game.gd")
const Relay := preload("relay.gd")
const PATIENCE := 25.0

var _folder := DirAccess.create_temp("smooth")
var _processes := {}


func _init() -> void:
	Engine.max_fps = 250


func _exit_tree() -> void:
	Engine.max_fps = 0
	for pid: int in _processes.values():
		if OS.is_process_running(pid):
			OS.kill(pid)


func test_a_session_on_a_clean_link() -> void:
	_launch("server")
	await _play(await _read("server.port"))


func test_a_session_through_a_bad_relay() -> void:
	_launch("server")
	var relay := Relay.new(await _read("server.port"), 5)
	add_child(relay)
	await _play(relay.port())
	check(relay.dropped > 20 and relay.held > 20, "the relay did its harm")


func test_a_client_outlives_its_server() -> void:
	_launch("server")
	_launch("early", await _read("server.port"))
	await _read("early.watching")
	OS.kill(_processes.server)
	_processes.erase("server")
	_launch("new_server")
	await _read("early.rejoined")
	var reports := await _stop()
	for index in 2:
		var early: Dictionary = reports.early.games[index]
		check_eq(early.Statue, reports.new_server.games[index].Statue, "a body at rest")
		check_near(_quantile(early.errors.Ship, 0.75), 0.0, 0.02, "the new ship")


func _play(port: int) -> void:
	_launch("early", port)
	await _read("server.resting")
	_launch("late", port)
	for role: String in _processes:
		await _read(role + ".finished")
	var reports := await _stop()
	for index in 2:
		var seen := {}
		for role: String in reports:
			seen[role] = reports[role].games[index]
		_check_motion(seen)
		_check_rest(seen)
		_check_handover(seen)


func _check_motion(seen: Dictionary) -> void:
	for case: Array in [
		["early", "Ship"], ["late", "Ship"], ["server", "Avatar"], ["late", "Avatar"]
	]:
		var errors: Array = seen[case[0]].errors.get(case[1], [])
		if check(errors.size() > 100, "%s sees the %s" % case):
			check_near(_quantile(errors, 0.8), 0.0, 0.02, "%s: error of the %s" % case)
	for role: String in ["early", "late"]:
		check_eq(seen[role].lanes.Ship.keys(), [0.0, Game.TELEPORT], role + ": the teleport")
		check(seen[role].rates.min() >= 0.95 and seen[role].rates.max() <= 1.05)
		check(seen[role].shots.size() >= 15, role + " sees short-lived bodies fly")


func _check_rest(seen: Dictionary) -> void:
	for role: String in ["early", "late"]:
		for title: String in ["Crate", "Spy"]:
			check_near(seen[role][title], seen.server[title], 1e-5, "%s: %s" % [role, title])
	check(not seen.late.spy_too_soon, "a hidden body stays hidden")
	check(seen.late.Statue.origin.x > 8, "the impostor moves its statue")
	for role: String in ["server", "early"]:
		check_eq(seen[role].Statue.origin.x, 7.0, role + " ignores the impostor")


func _check_handover(seen: Dictionary) -> void:
	check_eq([seen.server.frozen, seen.early.frozen, seen.late.frozen], [true, false, true])
	check(seen.early.Ball.origin.x > 4 * Game.SPEED, "the ball flies on under its new authority")
	for role: String in ["server", "late"]:
		check_near(seen[role].Ball, seen.early.Ball, Game.SPEED, role + " follows the ball")


func _launch(role: String, port := 0) -> void:
	var script: String = get_script().resource_path.get_base_dir().path_join("peer.gd")
	var arguments := ["--headless", "--quiet", "--path", ProjectSettings.globalize_path("res://")]
	arguments += ["--script", script, "--", "--role=" + role, "--port=%d" % port]
	arguments += ["--folder=" + _folder.get_current_dir()]
	_processes[role] = OS.create_process(OS.get_executable_path(), arguments)


## Ends the session, and returns each process's report.
func _stop() -> Dictionary:
	FileAccess.open(_path("stop"), FileAccess.WRITE)
	var reports := {}
	for role: String in _processes:
		reports[role] = await _read(role + ".report")
		check_eq(reports[role].complaints, [], role + "'s errors and warnings")
	FileAccess.open(_path("quit"), FileAccess.WRITE)
	for role: String in _processes:
		await _until(func(): return not OS.is_process_running(_processes[role]), role + " quits")
		check_eq(OS.get_process_exit_code(_processes[role]), 0, role + "'s exit code")
	return reports


func _read(file: String) -> Variant:
	await _until(func(): return FileAccess.file_exists(_path(file)), file + " appears")
	return str_to_var(FileAccess.get_file_as_string(_path(file)))


func _until(condition: Callable, what: String) -> void:
	var deadline := Time.get_ticks_msec() + 1000 * PATIENCE
	while not condition.call() and not has_failed and Time.get_ticks_msec() < deadline:
		await frames()
	check(condition.call(), what)


func _path(file: String) -> String:
	return _folder.get_current_dir().path_join(file)


func _quantile(values: Array, share: float) -> float:
	values.sort()
	return values[roundi(share * (values.size() - 1))]
