@tool
extends RefCounted
## Offers actions in the scene tree's menu when they apply to a selected node. Godot 4.3 has no
## such menus, and there this does nothing.

## The editor parses every script file, so one that extended this would be an error in 4.3.
const BASE := &"EditorContextMenuPlugin"
const HOOK := """@tool
extends %s
signal opening
func _popup_menu(_paths: PackedStringArray) -> void:
	opening.emit()
"""

var _hook: RefCounted


func _init(plugin: EditorPlugin) -> void:
	if ClassDB.class_exists(BASE):
		var script := GDScript.new()
		script.source_code = HOOK % BASE
		script.reload()
		_hook = script.new()
		var slot := ClassDB.class_get_integer_constant(BASE, &"CONTEXT_SLOT_SCENE_TREE")
		plugin.call(&"add_context_menu_plugin", slot, _hook)


## [param applies_to] takes a node.
func offer(title: String, action: Callable, applies_to: Callable) -> void:
	var add_item := func() -> void:
		if EditorInterface.get_selection().get_selected_nodes().any(applies_to):
			_hook.call(&"add_context_menu_item", title, action.unbind(1))
	if _hook:
		_hook.connect(&"opening", add_item)


func remove_from(plugin: EditorPlugin) -> void:
	if _hook:
		plugin.call(&"remove_context_menu_plugin", _hook)
		# The lambdas that it is connected to hold this object.
		_hook = null
