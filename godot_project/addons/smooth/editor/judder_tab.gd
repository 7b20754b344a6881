@tool
extends VBoxContainer
## The "Smooth" tab of the debugger: a list of findings, and the advice and plot of the chosen one.

## An empty [param scene_path] stands for the main scene.
signal run_requested(scene_path: String)

enum Column { NODE, SCENE, SCRIPT, CAUSE, COUNT, PIXELS }

const Plot := preload("judder_plot.gd")
const Rows := preload("judder_rows.gd")

const TITLES := ["Node", "Scene", "Script", "Cause", "Count", "Pixels"]
const WIDTHS := [3, 3, 3, 3, 1, 1]
const EARLIER := {
	Rows.State.NOT_SEEN:
	["not seen yet", "This juddered in the last run, and has not moved since."],
	Rows.State.GONE: ["gone", "This juddered in the last run, and has not in this one."],
}

var _rows := Rows.new()
var _status := Label.new()
var _list := Tree.new()
var _advice := RichTextLabel.new()
var _plot := Plot.new()
## The key of the row whose advice and plot are shown.
var _chosen := ""


func _init() -> void:
	name = "Smooth"
	var bar := HBoxContainer.new()
	add_child(bar)
	_status.text = "Run the game from here, and play. Whatever judders is listed."
	_status.size_flags_horizontal = SIZE_EXPAND_FILL
	_status.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	bar.add_child(_status)
	_add_button(bar, "Find Judder in Project", run_requested.emit.bind(""))
	_add_button(bar, "In Current Scene", _run_open_scene)

	var split := HSplitContainer.new()
	split.size_flags_vertical = SIZE_EXPAND_FILL
	add_child(split)
	_set_up_list()
	split.add_child(_list)
	var details := VBoxContainer.new()
	details.size_flags_horizontal = SIZE_EXPAND_FILL
	split.add_child(details)
	_advice.fit_content = true
	_advice.selection_enabled = true
	details.add_child(_advice)
	_plot.size_flags_vertical = SIZE_EXPAND_FILL
	_plot.custom_minimum_size.y = 90 * EditorInterface.get_editor_scale()
	details.add_child(_plot)


## Returns the rows that the game should plot again.
func begin_run() -> Array:
	var earlier := _rows.begin_run()
	_status.text = "Waiting for the game."
	_fill()
	return earlier


func come_forward() -> void:
	var node: Node = self
	while node:
		if node.has_method(&"make_visible"):
			node.call(&"make_visible")
			return
		if node.get_parent() is TabContainer:
			node.call(&"show")
		node = node.get_parent()


func show_report(rows: Array, seconds: float, nodes: int, movers: int) -> void:
	_rows.take(rows)
	var count := _rows.count_found()
	var found := "%d finding%s" % [count, "" if count == 1 else "s"] if count else "No judder"
	_status.text = "%s in %d s. Watching %d nodes; %d have moved." % [found, seconds, nodes, movers]
	_fill()


func _add_button(bar: Control, text: String, action: Callable) -> void:
	var button := Button.new()
	button.text = text
	button.pressed.connect(action)
	bar.add_child(button)


func _run_open_scene() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root and root.scene_file_path:
		run_requested.emit(root.scene_file_path)
	else:
		_status.text = "Open a scene that has been saved first."


func _set_up_list() -> void:
	_list.size_flags_horizontal = SIZE_EXPAND_FILL
	_list.size_flags_stretch_ratio = 1.4
	_list.select_mode = Tree.SELECT_ROW
	_list.allow_reselect = true
	_list.hide_root = true
	_list.hide_folding = true
	_list.column_titles_visible = true
	_list.columns = TITLES.size()
	for column in TITLES.size():
		_list.set_column_title(column, TITLES[column])
		_list.set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_LEFT)
		_list.set_column_expand_ratio(column, WIDTHS[column])
	_list.create_item()
	_list.item_selected.connect(func() -> void: _choose(_list.get_selected().get_metadata(0)))
	_list.item_activated.connect(_open.bind(Column.NODE))
	_list.item_mouse_selected.connect(
		func(at: Vector2, _button: int) -> void: _open(_list.get_column_at_position(at))
	)


## Items are used again, so that a click or a tooltip outlasts a report.
func _fill() -> void:
	var rows := _rows.worst_first()
	var root := _list.get_root()
	while root.get_child_count() > rows.size():
		root.get_child(-1).free()
	if _rows.find(_chosen).is_empty():
		_chosen = Rows.key_of(rows[0]) if rows else ""
	for index in rows.size():
		var item := root.get_child(index) if index < root.get_child_count() else root.create_child()
		_write(item, rows[index])
		if Rows.key_of(rows[index]) == _chosen and _list.get_selected() != item:
			item.select(0)
	_choose(_chosen)


func _write(item: TreeItem, row: Dictionary) -> void:
	var is_found: bool = row.state == Rows.State.FOUND
	var texts: Array[String] = [
		row.path if row.path != "." else "(root)",
		row.scene.get_file(),
		row.script.get_file(),
		row.cause if is_found else EARLIER[row.state][0],
		str(row.count) if is_found else "",
		"%.1f" % row.pixels if is_found else "",
	]
	item.set_metadata(0, Rows.key_of(row))
	for column in texts.size():
		item.set_text(column, texts[column])
		if is_found:
			item.clear_custom_color(column)
		else:
			item.set_custom_color(column, get_theme_color(&"font_readonly_color", &"Editor"))
	item.set_tooltip_text(Column.SCENE, row.scene)
	item.set_tooltip_text(Column.SCRIPT, row.script)


func _choose(key: String) -> void:
	_chosen = key
	var row := _rows.find(key)
	var advice := ""
	if row:
		advice = row.advice if row.state == Rows.State.FOUND else EARLIER[row.state][1]
	if _advice.text != advice:
		_advice.text = advice
	var steps: PackedFloat32Array = row.get("steps", PackedFloat32Array())
	_plot.show_steps(
		steps, row.get("ticks", PackedByteArray()), row.get("state") != Rows.State.GONE
	)


func _open(column: int) -> void:
	var row := _rows.find(_chosen)
	if row.is_empty():
		return
	if (column == Column.SCRIPT or not row.scene) and ResourceLoader.exists(row.script):
		EditorInterface.edit_script(load(row.script))
		EditorInterface.set_main_screen_editor("Script")
	elif ResourceLoader.exists(row.scene):
		EditorInterface.open_scene_from_path(row.scene)
		_select(row.path)


## A node that a script has added is not in the scene, so its nearest ancestor stands in.
func _select(path: String) -> void:
	var node := EditorInterface.get_edited_scene_root()
	for part in path.split("/"):
		if not node.has_node(part):
			break
		node = node.get_node(part)
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)
