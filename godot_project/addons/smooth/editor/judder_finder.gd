@tool
extends EditorDebuggerPlugin
## The editor's side of "Find Judder": starts a run, and collects what its audit finds.

## The game has stopped.
signal finished(findings: PackedStringArray)

const AuditedRun := preload("audited_run.gd")

## By the debugger's session, for the runs that are ours.
var _findings := {}


func run(scene_path: String) -> void:
	# The game inherits it, so nothing has to be written to a file.
	OS.set_environment(AuditedRun.SCENE, scene_path)
	var folder := (get_script() as Script).resource_path.get_base_dir()
	EditorInterface.play_custom_scene(folder.path_join("audited_run.tscn"))


func _has_capture(capture: String) -> bool:
	return capture == AuditedRun.FOUND.get_slice(":", 0)


func _capture(message: String, data: Array, session_id: int) -> bool:
	if message == AuditedRun.STARTED:
		_findings[session_id] = []
	elif message == AuditedRun.FOUND:
		_findings.get_or_add(session_id, []).append(data[0])
	return message in [AuditedRun.STARTED, AuditedRun.FOUND]


func _setup_session(session_id: int) -> void:
	get_session(session_id).stopped.connect(_finish.bind(session_id))


func _finish(session_id: int) -> void:
	if session_id in _findings:
		var findings := PackedStringArray(_findings[session_id])
		_findings.erase(session_id)
		finished.emit(findings)
