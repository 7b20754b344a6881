@tool
extends EditorDebuggerPlugin
## The editor's side of "Find Judder": starts a run, and gives what its audit finds to a tab.
##
## [constant AUDIT] goes to the game with the rows of the last run. [constant REPORT] comes back
## four times a second, with all rows, the seconds that were watched, the number of nodes, and the
## number of those that have moved.

const JudderTab := preload("judder_tab.gd")

const AUDIT := "smooth:audit"
const REPORT := "smooth:report"

## By the debugger's session.
var _tabs: Dictionary = {}
## Whether the game that is running, or about to, was started by us.
var _is_ours := false


## An empty [param scene_path] stands for the project's main scene.
func run(scene_path: String) -> void:
	EditorInterface.stop_playing_scene()
	if scene_path:
		EditorInterface.play_custom_scene(scene_path)
	else:
		EditorInterface.play_main_scene()
	_is_ours = EditorInterface.is_playing_scene()


func _has_capture(capture: String) -> bool:
	return capture == REPORT.get_slice(":", 0)


func _capture(message: String, data: Array, session_id: int) -> bool:
	if message == REPORT:
		_tabs[session_id].show_report.callv(data)
	return message == REPORT


func _setup_session(session_id: int) -> void:
	var tab := JudderTab.new()
	tab.run_requested.connect(run)
	_tabs[session_id] = tab
	var session := get_session(session_id)
	session.add_session_tab(tab)
	session.started.connect(_start.bind(session_id))
	session.stopped.connect(_stop)


func _start(session_id: int) -> void:
	if _is_ours:
		var tab: JudderTab = _tabs[session_id]
		get_session(session_id).send_message(AUDIT, tab.begin_run())
		tab.come_forward.call_deferred()


func _stop() -> void:
	_is_ours = false
