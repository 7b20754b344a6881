@tool
extends RefCounted
## Offers the insert action in the scene tree's menu when a body is selected. Godot 4.3 has no
## such menus, and there this does nothing.

const Insertion := preload("insertion.gd")

## The editor parses every script file, so one that extended this would be an error in 4.3.
const BASE := &"EditorContextMenuPlugin"
const HOOK := """@tool
extends %s
signal opening
func _popup_menu(_paths: PackedStringArray) -> void:
	opening.emit()
"""

var _title: String
var _action: Callable
var _hook: RefCounted


func _init(plugin: EditorPlugin, title: String, action: Callable) -> void:
	_title = title
	_action = action
	if ClassDB.class_exists(BASE):
		var script := GDScript.new()
		script.source_code = HOOK % BASE
		script.reload()
		_hook = script.new()
		_hook.connect(&"opening", _add_items)
		var slot := ClassDB.class_get_integer_constant(BASE, &"CONTEXT_SLOT_SCENE_TREE")
		plugin.call(&"add_context_menu_plugin", slot, _hook)


func remove_from(plugin: EditorPlugin) -> void:
	if _hook:
		plugin.call(&"remove_context_menu_plugin", _hook)


func _add_items() -> void:
	if EditorInterface.get_selection().get_selected_nodes().any(Insertion.applies_to):
		_hook.call(&"add_context_menu_item", _title, _action.unbind(1))
