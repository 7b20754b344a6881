extends Node
## What "Find Judder" runs in place of the user's scene. It loads that scene, stays beside it with
## a SmoothAudit, and sends the findings to the editor.

## The environment variable that holds the scene's path.
const SCENE := "SMOOTH_AUDITED_SCENE"
const STARTED := "smooth:started"
const FOUND := "smooth:found"

var _audit: Node
var _sent := 0


func _ready() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	_audit = ClassDB.instantiate(&"SmoothAudit")
	add_child(_audit)
	EngineDebugger.send_message(STARTED, [])
	# A change of scene frees the current one, and this has to outlast them all.
	get_tree().current_scene = null
	get_tree().change_scene_to_file(OS.get_environment(SCENE))


func _process(_delta: float) -> void:
	var findings: Array = _audit.call(&"get_findings")
	for finding: Dictionary in findings.slice(_sent):
		EngineDebugger.send_message(FOUND, [finding.advice])
	_sent = findings.size()
