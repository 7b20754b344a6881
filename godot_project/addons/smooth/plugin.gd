@tool
extends EditorPlugin
## Smooth's help in the editor.
##
## These scripts name no class of the library as an identifier: they must also parse when it is
## missing, in order to say so.

const ContextMenu := preload("editor/context_menu.gd")
const InPlace := preload("editor/in_place.gd")
const Insertion := preload("editor/insertion.gd")
const JudderFinder := preload("editor/judder_finder.gd")
const Library := preload("editor/library.gd")
const PathInspector := preload("editor/path_inspector.gd")
const WholeGame := preload("editor/whole_game.gd")

const INSERT := "Insert Smooth Node"
const IN_PLACE := "Smooth in Place"
const FIND_JUDDER := "Find Judder"
## Each action's key in the command palette.
const COMMANDS := {
	INSERT: "smooth/insert_node", IN_PLACE: "smooth/in_place", FIND_JUDDER: "smooth/find_judder"
}
const JITTER_FIX := "physics/common/physics_jitter_fix"
const MAIN_SCENE := "application/run/main_scene"
const MAX_NOTES_SHOWN := 6
const NODE_CLASSES := [
	"Smooth2D",
	"Smooth3D",
	"SmoothPixelView",
	"SmoothProperties",
	"SmoothSkeleton3D",
	"SmoothSync2D",
	"SmoothSync3D"
]

var _context_menu: ContextMenu
var _dialog: AcceptDialog
var _judder_finder := JudderFinder.new()
var _path_inspector := PathInspector.new()
var _whole_game := WholeGame.new()


func _enter_tree() -> void:
	_context_menu = ContextMenu.new(self)
	_whole_game.add_to(self, _toggle_whole_game)
	_add_action(INSERT, _insert, Insertion.applies_to)
	_add_action(IN_PLACE, _smooth_in_place, InPlace.applies_to)
	_add_action(FIND_JUDDER, _find_judder)
	add_debugger_plugin(_judder_finder)
	get_undo_redo().history_changed.connect(_refresh_warnings)
	get_undo_redo().version_changed.connect(_refresh_warnings)
	add_inspector_plugin(_path_inspector)
	if not Library.is_loaded():
		push_error(Library.explain_absence(_folder()))


func _exit_tree() -> void:
	_whole_game.remove_from(self)
	for title: String in COMMANDS:
		remove_tool_menu_item(title)
		EditorInterface.get_command_palette().remove_command(COMMANDS[title])
	get_undo_redo().history_changed.disconnect(_refresh_warnings)
	get_undo_redo().version_changed.disconnect(_refresh_warnings)
	remove_debugger_plugin(_judder_finder)
	remove_inspector_plugin(_path_inspector)
	_context_menu.remove_from(self)
	_context_menu = null
	_close_dialog()


func _enable_plugin() -> void:
	if not Library.is_loaded():
		_show(AcceptDialog.new(), Library.explain_absence(_folder()))
	elif ProjectSettings.get_setting(JITTER_FIX) != 0.0:
		_offer_exact_timing()
	else:
		_offer_whole_game()


## With [param applies_to], the action needs a scene, and is in the context menu of the nodes that
## pass it too.
func _add_action(title: String, action: Callable, applies_to := Callable()) -> void:
	var guarded := _run.bind(action, applies_to.is_valid())
	add_tool_menu_item(title, guarded)
	EditorInterface.get_command_palette().add_command(title, COMMANDS[title], guarded)
	if applies_to.is_valid():
		_context_menu.offer(title, guarded, applies_to)


func _run(action: Callable, needs_scene: bool) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if not Library.is_loaded():
		_show(AcceptDialog.new(), Library.explain_absence(_folder()))
	elif root == null and needs_scene:
		_show(AcceptDialog.new(), "Open a scene first.")
	else:
		action.call(root)


## Some warnings are about other nodes, whose edits our nodes never hear of.
func _refresh_warnings() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root:
		for type: String in NODE_CLASSES:
			for node in root.find_children("*", type):
				node.update_configuration_warnings()


func _offer_exact_timing() -> void:
	var offer := ConfirmationDialog.new()
	offer.ok_button_text = "Set to 0"
	offer.cancel_button_text = "Keep"
	offer.confirmed.connect(_turn_off_jitter_fix)
	for answered: Signal in [offer.confirmed, offer.canceled]:
		answered.connect(_offer_whole_game, CONNECT_DEFERRED)
	var text := (
		"This project's Physics Jitter Fix is %s. It bends the engine's clock to line ticks up "
		+ "with frames, which makes smoothed motion slightly uneven.\n\nSet %s to 0?"
	)
	_show(offer, text % [ProjectSettings.get_setting(JITTER_FIX), JITTER_FIX])


func _turn_off_jitter_fix() -> void:
	ProjectSettings.set_setting(JITTER_FIX, 0.0)
	ProjectSettings.save()


func _offer_whole_game() -> void:
	if WholeGame.is_on():
		return
	var offer := ConfirmationDialog.new()
	offer.ok_button_text = "Turn On"
	offer.cancel_button_text = "Not Now"
	offer.confirmed.connect(WholeGame.turn.bind(true))
	var text := (
		"Smooth the whole game? Everything that moves is then drawn smoothly, with no change to "
		+ "your scenes or scripts.\n\nYou can switch this at any time, with Project > Tools > %s."
	)
	_show(offer, text % WholeGame.TITLE)


func _toggle_whole_game() -> void:
	if Library.is_loaded():
		WholeGame.turn(not WholeGame.is_on())
	else:
		_show(AcceptDialog.new(), Library.explain_absence(_folder()))


func _insert(root: Node) -> void:
	var selected := EditorInterface.get_selection().get_selected_nodes()
	if not selected.any(Insertion.applies_to):
		_show(AcceptDialog.new(), "Select one or more physics bodies, areas or skeletons first.")
		return
	var insertion := Insertion.new(root, selected)
	insertion.commit(get_undo_redo(), INSERT)
	_report(insertion.notes)


func _smooth_in_place(root: Node) -> void:
	var action := InPlace.new(root, EditorInterface.get_selection().get_selected_nodes())
	action.commit(get_undo_redo(), IN_PLACE)
	_report(action.notes)


func _find_judder(root: Node) -> void:
	if ProjectSettings.get_setting(MAIN_SCENE):
		_judder_finder.run("")
	elif root and root.scene_file_path:
		_judder_finder.run(root.scene_file_path)
	else:
		_show(AcceptDialog.new(), "Open a scene that has been saved first.")


## The notes are printed too: they are a list of things to do, and the dialog must close first.
func _report(notes: PackedStringArray) -> void:
	if notes.is_empty():
		return
	print("Smooth: ", "\nSmooth: ".join(notes))
	var shown := notes.slice(0, MAX_NOTES_SHOWN)
	if notes.size() > shown.size():
		shown.append("The Output panel lists all %d notes." % notes.size())
	_show(AcceptDialog.new(), "\n\n".join(shown))


func _show(dialog: AcceptDialog, text: String) -> void:
	_close_dialog()
	_dialog = dialog
	dialog.title = "Smooth"
	dialog.dialog_text = text
	dialog.dialog_autowrap = true
	var width := roundi(560 * EditorInterface.get_editor_scale())
	dialog.get_label().custom_minimum_size.x = width
	EditorInterface.popup_dialog_centered(dialog)


func _close_dialog() -> void:
	if is_instance_valid(_dialog):
		_dialog.hide()
		_dialog.queue_free()
	_dialog = null


func _folder() -> String:
	return (get_script() as Script).resource_path.get_base_dir()
