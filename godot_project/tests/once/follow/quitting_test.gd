extends TestCase
## A game may change scene and quit at any moment, with jumps pending.

const GAME := "res://tests/once/follow/quitting_game.gd"


func test_quitting_leaves_no_error_and_no_leak() -> void:
	for moment in ["entering", "tick", "deferred", "frame", "signal", "scene_change"]:
		var arguments := ["--headless", "--no-header", "--fixed-fps", "144", "--quit-after", "500"]
		arguments += ["--path", ProjectSettings.globalize_path("res://"), "-s", GAME, "--", moment]
		var output := []
		check_eq(OS.execute(OS.get_executable_path(), arguments, output, true), 0, moment)
		check("quitting" in output[0], moment + " was reached")
		check_eq(output[0].replace("quitting", "").strip_edges(), "", moment)
