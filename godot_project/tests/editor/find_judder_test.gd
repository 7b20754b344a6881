@tool
extends EditorTestCase
## "Find Judder" runs a real game, whose findings come back to the editor.

const RUN_ARGUMENTS := "editor/run/main_run_args"
const PATIENCE_MS := 40000
const GAME := """extends Node3D
func _physics_process(_delta: float) -> void:
	$Crate.position.x += 0.1
	# A thread sends the findings, and drops those that still wait when the game ends.
	OS.delay_msec(10)
	if Engine.get_physics_frames() > 90 and get_tree().current_scene == self:
		get_tree().quit()
"""


func test_it_names_what_judders_until_that_is_smoothed() -> void:
	var level: Node = add(null, Node3D.new(), "Level")
	add(level, MeshInstance3D.new(), "Crate")
	FileAccess.open("res://juddering.gd", FileAccess.WRITE).store_string(GAME)
	level.set_script(load("res://juddering.gd"))
	await open(store(level))
	save()
	ProjectSettings.set_setting(RUN_ARGUMENTS, "--headless --fixed-fps 60 --quiet")
	# Or the editor would save it a little later, by itself.
	ProjectSettings.save()
	# The editor takes the change in with its next frame.
	await frames(2)
	# The game's own log comes through ours.
	mark("allow", "SmoothAudit: unsmoothed")

	var files := _files()
	var found := await _find_judder()
	check(found.begins_with('MeshInstance3D "/root/Level/Crate" moves in physics ticks'), found)
	check("Use Smooth in Place" in found, "with the cure")
	check_eq(_files(), files, "no file has changed")

	await use_on([], IN_PLACE)
	save()
	check_eq(await _find_judder(), "No judder was found in what you played.")
	ProjectSettings.set_setting(RUN_ARGUMENTS, "")


func test_without_a_scene_it_asks_for_one() -> void:
	await choose("Find Judder")
	check_eq(dialog_text(), "Open a scene first.")
	check(not EditorInterface.is_playing_scene())


func _find_judder() -> String:
	if dialog():
		dialog().hide()
	await choose("Find Judder")
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	while dialog() == null and Time.get_ticks_msec() < deadline:
		await frames(1)
	EditorInterface.stop_playing_scene()
	return dialog_text()


## The scenes and the project's settings, each with a hash of its content.
func _files() -> Dictionary:
	var hashes := {}
	for file in DirAccess.get_files_at("res://"):
		if file.get_extension() in ["tscn", "cfg", "godot"]:
			hashes[file] = FileAccess.get_md5("res://" + file)
	return hashes
