@tool
extends RefCounted
## The project setting that smooths the whole game, as a check item in Project > Tools.

const SETTING := "smooth/whole_game/enabled"
const TITLE := "Smooth the Whole Game"

var _menu: PopupMenu


static func is_on() -> bool:
	return ProjectSettings.get_setting(SETTING, false) == true


static func turn(on: bool) -> void:
	ProjectSettings.set_setting(SETTING, on)
	ProjectSettings.save()


## [param toggle] is called when the item is chosen.
func add_to(plugin: EditorPlugin, toggle: Callable) -> void:
	# A plugin is not given the Tools menu, but a submenu becomes its child.
	var submenu := PopupMenu.new()
	plugin.add_tool_submenu_item(TITLE, submenu)
	_menu = submenu.get_parent()
	plugin.remove_tool_menu_item(TITLE)
	plugin.add_tool_menu_item(TITLE, toggle)
	ProjectSettings.settings_changed.connect(_refresh)
	_refresh()


func remove_from(plugin: EditorPlugin) -> void:
	ProjectSettings.settings_changed.disconnect(_refresh)
	plugin.remove_tool_menu_item(TITLE)


func _refresh() -> void:
	for index in _menu.item_count:
		if _menu.get_item_text(index) == TITLE:
			_menu.set_item_as_checkable(index, true)
			_menu.set_item_checked(index, is_on())
