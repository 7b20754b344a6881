@tool
extends EditorTestCase

const SETTING := "physics/common/physics_jitter_fix"


func test_the_setting_changes_only_on_consent() -> void:
	ProjectSettings.set_setting(SETTING, 0.5)
	await enable_plugin_anew()
	check(SETTING in dialog_text(), "the offer names the setting")
	check_eq(ProjectSettings.get_setting(SETTING), 0.5, "while the offer stands")
	dialog().get_cancel_button().pressed.emit()
	await frames(2)
	check_eq(ProjectSettings.get_setting(SETTING), 0.5, "after declining")
	check("whole game" in dialog_text(), "the next offer")

	await enable_plugin_anew()
	dialog().get_ok_button().pressed.emit()
	await frames(2)
	check_eq(ProjectSettings.get_setting(SETTING), 0.0, "after accepting")
	check("physics_jitter_fix=0.0" in FileAccess.get_file_as_string("res://project.godot"), "saved")


func test_it_is_not_offered_when_it_is_zero() -> void:
	ProjectSettings.set_setting(SETTING, 0.0)
	await enable_plugin_anew()
	check(SETTING not in dialog_text(), dialog_text())
