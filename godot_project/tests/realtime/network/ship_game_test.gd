extends "relayed_case.gd"
## The ship demo's game over real ENet on loopback, through a relay that delays, drops and reorders.

const SEA := preload("res://demos/ships/sea.tscn")
const SECONDS := 14.0


func test_a_predicted_player_boards_shoots_and_agrees_with_the_server() -> void:
	Engine.max_fps = 100
	Engine.physics_ticks_per_second = 32
	var relay := start_relay()
	var seas := peers.map(_add_sea)
	var players := seas.map(func(sea): return sea.get_node("Player"))
	var rivals := seas.map(func(sea): return sea.get_node("Rival"))
	var shots := []
	var errors := []
	players[0].shot_judged.connect(shots.append)
	players[1].sync.corrected.connect(func(by): errors.append(by.origin.length()))
	var aims := {}
	var seen := {boardings = 0, steps = [], aim_errors = [], lags = [], animations = {}}
	var was := [false, players[1].look.global_position]
	var age := 0.0
	while age < SECONDS:
		await get_tree().create_timer(0.0).timeout
		age += get_process_delta_time()
		aims[rivals[0].sync.clock.sender_time] = rivals[0].gun.rotation.y
		var now := [players[0].aboard, players[1].look.global_position]
		seen.boardings += int(now[0] != was[0])
		if age > 2.0:
			# On a busy machine a long frame holds a long step.
			if get_process_delta_time() < 0.015:
				seen.steps.append(now[1].distance_to(was[1]))
			var aim := _at(aims, rivals[1].sync.get_playback_time())
			seen.aim_errors.append(absf(angle_difference(aim, rivals[1].gun.rotation.y)))
			seen.lags.append(rivals[0].position.distance_to(rivals[1].position))
			seen.animations[rivals[1].animation] = true
		was = now
	check(relay.dropped > 20 and relay.held > 20, "the relay did its harm")
	check(seen.boardings >= 4, "the player boards and leaves: %d" % seen.boardings)
	check(errors.filter(func(error): return error > 0.3).size() >= 2, "gusts are corrected")
	# A gust that was not hidden would add 0.5 to a frame's step.
	check_near(seen.steps.max(), 0.0, 0.4, "the drawn player's longest step")
	check(shots.size() >= 10 and shots.count(false) <= 1, "shots at the drawn rival: %s" % [shots])
	check(_median(seen.lags) > rivals[0].RADIUS, "which is drawn where it no longer is")
	check_near(_median(seen.aim_errors), 0.0, 0.003, "the rival's aim")
	check(seen.animations.has(&"run") and seen.animations.has(&"hit"))
	await _check_agreement(players)


## With no key held the player stands, and the next gust is still to come.
func _check_agreement(players: Array) -> void:
	players[1]._steered = true
	var gaps := []
	for _look in 25:
		await get_tree().create_timer(0.1).timeout
		gaps.append(players[0].spot.distance_to(players[1].spot))
	check_near(_median(gaps), 0.0, 0.002, "the player's spot on both peers")


func _add_sea(peer: MultiplayerPeer) -> Node:
	var sea := SEA.instantiate()
	add_side(peer).add_child(sea)
	return sea


func _at(angles: Dictionary, time: float) -> float:
	var times := angles.keys()
	var next := clampi(times.bsearch(time), 1, times.size() - 1)
	var share := inverse_lerp(times[next - 1], times[next], time)
	return lerp_angle(angles[times[next - 1]], angles[times[next]], share)


func _median(values: Array) -> float:
	values.sort()
	return values[values.size() >> 1]
