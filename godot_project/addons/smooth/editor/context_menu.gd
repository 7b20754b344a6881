@tool
extends EditorContextMenuPlugin
## Offers the insert action in the scene tree's menu when a body is selected.

const Insertion := preload("insertion.gd")

var _title: String
var _action: Callable


func _init(plugin: EditorPlugin, title: String, action: Callable) -> void:
	_title = title
	_action = action
	plugin.add_context_menu_plugin(CONTEXT_SLOT_SCENE_TREE, self)


func remove_from(plugin: EditorPlugin) -> void:
	plugin.remove_context_menu_plugin(self)


func _popup_menu(_paths: PackedStringArray) -> void:
	if EditorInterface.get_selection().get_selected_nodes().any(Insertion.is_body):
		add_context_menu_item(_title, _action.unbind(1))
