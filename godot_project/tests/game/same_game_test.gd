extends FollowCase
## Smoothing never changes the game: one small game is played without Smooth, with inserted nodes
## and in place, side by side, and has to end in the same state.

const SmallGame := preload("small_game.gd")


func test_the_whole_game_setting_changes_no_state(dim: Dim) -> void:
	var states := []
	for is_on: bool in [false, true]:
		ProjectSettings.set_setting(WholeGameCase.SETTING, is_on)
		await frames(2)
		var game := SmallGame.new(dim, SmallGame.Placement.NONE)
		await ticks()
		add_child(game)
		await ticks(120)
		states.append(game.state())
		check_eq(drawn(game.muzzle) != game.muzzle.global_transform, is_on, "it is smoothed")
		game.free()
	ProjectSettings.set_setting(WholeGameCase.SETTING, false)
	_check_same(states[1], states[0])


func test_it_ends_in_the_same_state(dim: Dim) -> void:
	var games := []
	for placement in SmallGame.Placement.values():
		games.append(SmallGame.new(dim, placement))
		add_child(games[-1])
	var lags := []
	var look := func():
		var pair: Array = games.slice(1).map(func(game): return drawn(game.muzzle).origin)
		check_near(pair[0], pair[1], 0.001, "both placements draw the same")
		lags.append(pair[1].distance_to(games[0].muzzle.global_position))
	await play(120, _nothing, look)
	check(lags.max() > 0.1, "the muzzle is drawn behind its body")

	var plain: Dictionary = games[0].state()
	check(plain.shots.size() == 4 and plain.touches > 0, "it shoots, and touches the crate")
	check(plain.ray_hits in range(10, 110), "the ray meets the wall part of the time")
	check(not dim.is_3d or plain.arm_total < 118 * 8.0, "the wall pushes the arm in")
	for game in games.slice(1):
		_check_same(game.state(), plain)


func _check_same(state: Dictionary, plain: Dictionary) -> void:
	for key: String in plain:
		if plain[key] is Array:
			check_eq(state[key].size(), plain[key].size(), key)
			for index in plain[key].size():
				check_near(state[key][index], plain[key][index], 1e-5, key)
		else:
			check_near(state[key], plain[key], 1e-5, key)
