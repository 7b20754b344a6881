@tool
extends EditorTestCase
## The plugin in a project whose addon has no library for this platform.

const MISSING := "is missing from res://addons/smooth/bin"


func test_enabling_says_that_the_library_is_missing() -> void:
	check(not ClassDB.class_exists(&"Smooth3D"), "the library is absent")
	expect_error(MISSING)
	await enable_plugin_anew()
	check(MISSING in dialog_text(), "the dialog gives the cause")
	check(OS.get_name() in dialog_text(), "the dialog names the platform")


func test_the_action_says_so_too() -> void:
	await choose(INSERT)
	check(MISSING in dialog_text())
