@tool
extends EditorPlugin
## Starts the runner inside the editor, once that has scanned the project.
##
## It polls because an editor that cannot load an extension reloads all scripts after each scan,
## which would cancel an [code]await[/code].

var _quiet_frames := 0


func _process(_delta: float) -> void:
	var is_scanning := EditorInterface.get_resource_filesystem().is_scanning()
	_quiet_frames = 0 if is_scanning else _quiet_frames + 1
	if _quiet_frames == 100:
		set_process(false)
		add_child(load("res://tests/runner.gd").new())
