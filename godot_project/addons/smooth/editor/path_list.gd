@tool
extends EditorProperty
## Edits a list of property paths: a row for each, and a button that picks one in two dialogs.

## A resource is offered too, as the way to its own properties.
const BLENDED: PackedInt32Array = [
	TYPE_FLOAT,
	TYPE_VECTOR2,
	TYPE_VECTOR3,
	TYPE_VECTOR4,
	TYPE_COLOR,
	TYPE_QUATERNION,
	TYPE_BASIS,
	TYPE_TRANSFORM2D,
	TYPE_TRANSFORM3D,
	TYPE_RECT2,
	TYPE_AABB,
	TYPE_PACKED_FLOAT32_ARRAY,
	TYPE_PACKED_FLOAT64_ARRAY,
	TYPE_PACKED_VECTOR2_ARRAY,
	TYPE_PACKED_VECTOR3_ARRAY,
	TYPE_PACKED_VECTOR4_ARRAY,
	TYPE_PACKED_COLOR_ARRAY,
	TYPE_OBJECT,
]

var _add := Button.new()
var _rows := VBoxContainer.new()


func _init() -> void:
	_add.text = "Add Property..."
	_add.icon = _icon(&"Add")
	_add.clip_text = true
	_add.pressed.connect(_pick_node)
	add_child(_add)
	add_focusable(_add)
	add_child(_rows)
	set_bottom_editor(_rows)


func _update_property() -> void:
	var paths := _paths()
	while _rows.get_child_count() > paths.size():
		var last := _rows.get_child(-1)
		_rows.remove_child(last)
		last.queue_free()
	while _rows.get_child_count() < paths.size():
		_rows.add_child(_make_row(_rows.get_child_count()))
	for index in paths.size():
		(_rows.get_child(index).get_child(0) as LineEdit).text = paths[index]


func _make_row(index: int) -> Control:
	var text := LineEdit.new()
	text.size_flags_horizontal = SIZE_EXPAND_FILL
	text.text_submitted.connect(_retype.bind(index, text).unbind(1))
	text.focus_exited.connect(_retype.bind(index, text))
	var remove := Button.new()
	remove.icon = _icon(&"Remove")
	remove.tooltip_text = "Remove"
	remove.flat = true
	remove.pressed.connect(_remove.bind(index))
	var row := HBoxContainer.new()
	row.add_child(text)
	row.add_child(remove)
	return row


func _retype(index: int, text: LineEdit) -> void:
	var paths := _paths()
	if index < paths.size() and paths[index] != NodePath(text.text):
		paths[index] = NodePath(text.text)
		emit_changed(get_edited_property(), paths)


func _remove(index: int) -> void:
	var paths := _paths()
	paths.remove_at(index)
	emit_changed(get_edited_property(), paths)


func _pick_node() -> void:
	EditorInterface.popup_node_selector(_on_node_picked)


func _on_node_picked(path: NodePath) -> void:
	if not path.is_empty():
		var node := EditorInterface.get_edited_scene_root().get_node(path)
		_pick_property(node, (get_edited_object() as Node).get_parent().get_path_to(node))


func _pick_property(holder: Object, path: String) -> void:
	# A SmoothSync node also sends what cannot be blended.
	var types := BLENDED if get_edited_object().is_class("SmoothProperties") else PackedInt32Array()
	EditorInterface.popup_property_selector(holder, _on_property_picked.bind(holder, path), types)


func _on_property_picked(picked: NodePath, holder: Object, path: String) -> void:
	if picked.is_empty():
		return
	var property := picked.get_concatenated_subnames()
	path += ":" + property
	var paths := _paths()
	if holder.get(property) is Object:
		_pick_property(holder.get(property), path)
	elif NodePath(path) not in paths:
		paths.append(NodePath(path))
		emit_changed(get_edited_property(), paths)


## A copy, so that undo still has the old list.
func _paths() -> Array[NodePath]:
	var paths: Array[NodePath] = []
	if get_edited_object():
		paths.assign(get_edited_object().get(get_edited_property()))
	return paths


func _icon(title: StringName) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(title, &"EditorIcons")
