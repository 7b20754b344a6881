extends TestCase
## A main loop's script runs in a tick before any signal. Only a game of its own can have one.


func test_its_moves_are_the_ticks_and_those_before_it_are_not() -> void:
	var output := []
	var arguments := ["--headless", "--fixed-fps", "40", "--quit-after", "200"]
	arguments += ["--path", ProjectSettings.globalize_path("res://")]
	arguments += ["--script", "res://tests/once/follow/early_game.gd"]
	OS.execute(OS.get_executable_path(), arguments, output)
	var errors: PackedFloat64Array = output[0].get_slice("errors ", 1).split_floats(" ")
	if check_eq(errors.size(), 2, output[0]):
		check_near(errors[0], 0.0, 1e-4, "the step")
		check_near(errors[1], 0.0, 1e-5, "the turn")
