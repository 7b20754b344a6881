@tool
extends EditorTestCase
## "Find Judder" runs a real game from its menu, and its findings come back to the debugger's tab.

const RUN_ARGUMENTS := "editor/run/main_run_args"
const MAIN_SCENE := "application/run/main_scene"
const AUTOLOAD := "autoload/Levels"
const PATIENCE_MS := 30000
const LEVELS := """extends Node
@onready var menu := get_tree().current_scene.name
func _ready() -> void:
	# As on a 60 Hz screen.
	Engine.max_fps = 60
	await get_tree().create_timer(0.3).timeout
	get_tree().change_scene_to_file("%s")
"""
const LEVEL := """extends Node2D
func _physics_process(_delta: float) -> void:
	for crate in [$A, $B]:
		crate.get_node("Lid").position.x += 8
func _process(delta: float) -> void:
	$Camera.position.x = lerpf($Camera.position.x, $A/Lid.position.x, 30 * delta)
"""


func test_it_lists_what_judders_and_later_shows_it_gone() -> void:
	var crate := _make_game()
	await frames(2)
	var files := _files()
	await choose("Find Judder")
	await _until(func() -> bool: return _rows().size() == 2 and _steps().size() > 50)
	var rows := _rows()
	if not check_eq(rows.size(), 2):
		return _stop()
	check_eq(rows[0], ["Lid", crate.get_file(), "level.gd", "unsmoothed", "2", "8.0"])
	check_eq([rows[1][0], rows[1][3]], ["Camera", "raw_follower"])
	check(_status().begins_with("2 findings in "), _status())
	check(_tab().is_visible_in_tree(), "the tab has come forward")
	check("Smooth the Whole Game" in _find("RichTextLabel").text, "the cure is shown")
	check_eq(_steps().min(), 0.0, "it stands still between ticks")
	check_eq(_files(), files, "no file has changed")
	EditorInterface.stop_playing_scene()

	_find("Tree").item_activated.emit()
	await frames(2)
	check_eq(EditorInterface.get_edited_scene_root().scene_file_path, crate)
	check_eq(EditorInterface.get_selection().get_selected_nodes()[0].name, &"Lid")
	_tab()._open(2)
	check_eq(
		EditorInterface.get_script_editor().get_current_script().resource_path, "res://level.gd"
	)

	await choose("Smooth the Whole Game")
	await choose("Find Judder")
	await _until(func() -> bool: return _rows()[0][3] == "gone" and _rows()[1][3] == "gone")
	await _until(func() -> bool: return _steps().size() == 96)
	check_eq([_rows()[0][3], _rows()[1][3]], ["gone", "gone"])
	check(_status().begins_with("No judder in ") and "3 have moved" in _status(), _status())
	check_near(_steps().min(), _steps().max(), 0.01, "its steps are even")
	await choose("Smooth the Whole Game")
	_stop()


func test_without_any_scene_it_asks_for_one() -> void:
	await choose("Find Judder")
	check_eq(dialog_text(), "Open a scene that has been saved first.")
	check(not EditorInterface.is_playing_scene())


## Returns the path of the scene that the level has two instances of.
func _make_game() -> String:
	var crate: Node = add(null, Node2D.new(), "Crate")
	add(crate, Sprite2D.new(), "Lid")
	var crate_path := store(crate)
	var level: Node = add(null, Node2D.new(), "Level")
	for title: String in ["A", "B"]:
		add(level, load(crate_path).instantiate(), title)
	add(level, Camera2D.new(), "Camera")
	FileAccess.open("res://level.gd", FileAccess.WRITE).store_string(LEVEL)
	level.set_script(load("res://level.gd"))
	FileAccess.open("res://levels.gd", FileAccess.WRITE).store_string(LEVELS % store(level))
	ProjectSettings.set_setting(AUTOLOAD, "*res://levels.gd")
	ProjectSettings.set_setting(MAIN_SCENE, store(add(null, Control.new(), "Menu")))
	ProjectSettings.set_setting(RUN_ARGUMENTS, "--headless --quiet")
	# Or the editor would save it a little later, by itself.
	ProjectSettings.save()
	return crate_path


func _stop() -> void:
	EditorInterface.stop_playing_scene()
	ProjectSettings.set_setting(AUTOLOAD, null)
	ProjectSettings.set_setting(MAIN_SCENE, "")
	ProjectSettings.set_setting(RUN_ARGUMENTS, "")
	ProjectSettings.save()


func _until(holds: Callable) -> void:
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	while not holds.call() and Time.get_ticks_msec() < deadline:
		await frames(1)


func _tab() -> Control:
	return (
		EditorInterface.get_base_control().find_children("Smooth", "VBoxContainer", true, false)[0]
	)


func _find(type: String) -> Variant:
	return _tab().find_children("*", type, true, false)[0]


func _status() -> String:
	return _find("Label").text


func _steps() -> Array:
	return Array(_tab()._plot._steps)


func _rows() -> Array:
	var texts := func(item: TreeItem) -> Array: return range(6).map(item.get_text)
	return _find("Tree").get_root().get_children().map(texts)


## The scenes and the project's settings, each with a hash of its content.
func _files() -> Dictionary:
	var hashes := {}
	for file in DirAccess.get_files_at("res://"):
		if file.get_extension() in ["tscn", "cfg", "godot"]:
			hashes[file] = FileAccess.get_md5("res://" + file)
	return hashes
