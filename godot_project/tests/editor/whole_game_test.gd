@tool
extends EditorTestCase

const SETTING := "smooth/whole_game/enabled"
const ITEM := "Smooth the Whole Game"


func _enter_tree() -> void:
	ProjectSettings.set_setting("physics/common/physics_jitter_fix", 0.0)


func test_it_is_offered_and_changes_only_on_consent() -> void:
	await enable_plugin_anew()
	check("whole game" in dialog_text(), dialog_text())
	dialog().get_cancel_button().pressed.emit()
	await frames(2)
	check_eq([ProjectSettings.get_setting(SETTING), dialog(), _is_checked()], [false, null, false])

	await enable_plugin_anew()
	dialog().get_ok_button().pressed.emit()
	await frames(2)
	check(_is_saved() and _is_checked(), "after accepting")
	await enable_plugin_anew()
	check_eq(dialog(), null, "there is nothing left to offer")
	await choose(ITEM)


func test_the_menu_item_switches_it_with_no_scene_open() -> void:
	for expected: bool in [true, false]:
		await choose(ITEM)
		check_eq(ProjectSettings.get_setting(SETTING), expected)
		check_eq([_is_saved(), _is_checked()], [expected, expected])


func test_it_does_not_act_in_the_editor() -> void:
	await choose(ITEM)
	check(not Performance.has_custom_monitor("smooth/nodes_3d"), "nothing has started")
	await choose(ITEM)


func _is_saved() -> bool:
	return "whole_game/enabled=true" in FileAccess.get_file_as_string("res://project.godot")


func _is_checked() -> bool:
	for menu: PopupMenu in get_tree().root.find_children("*", "PopupMenu", true, false):
		for index in menu.item_count:
			if menu.get_item_text(index) == ITEM:
				return menu.is_item_checkable(index) and menu.is_item_checked(index)
	return false
