extends "relayed_case.gd"
## The manual's predicted player, over real ENet on loopback with 100 ms each way and 5 % loss.


func _exit_tree() -> void:
	Input.action_release(&"ui_right")
	super()


func test_only_a_wrong_prediction_is_moved_and_soon_agrees() -> void:
	Engine.max_fps = 100
	var relay := start_relay()
	relay.latency = 0.1
	var players := peers.map(_add_player)
	await players[1].multiplayer.connected_to_server
	for player: Node in players:
		player.sync.predicted_by = peers[1].get_unique_id()
	var corrections := []
	players[1].sync.corrected.connect(corrections.append)
	Input.action_press(&"ui_right")
	await get_tree().create_timer(4.0).timeout
	check(players[0].position.x > 5.0 and relay.dropped > 5, "it walks, and the relay harms")
	check_eq(corrections, [], "an honest prediction")

	players[0].position.y += 0.5
	# The push is part of where the next input leads, and a lost input holds up the rest.
	var input: int = players[0].sync.input_number
	while players[0].sync.input_number == input:
		await ticks()
	var look: Node3D = players[1].get_node("Smooth3D")
	await frames()
	var age := 0.0
	while age < 1.0:
		var before := look.global_position.y
		await get_tree().create_timer(0.0).timeout
		age += get_process_delta_time()
		check(look.global_position.y - before <= 5.0 * get_process_delta_time() + 1e-4, "no pop")
	check_eq(corrections.size(), 1)
	check_near(players[1].position.y, 0.5, 1e-5)
	check_near(look.global_position.y, 0.5, 0.01, "the picture")


func _add_player(peer: MultiplayerPeer) -> Node:
	var page := Manual.read("docs/network-recipes.md").get_slice("\n## A predicted player\n", 1)
	var script := GDScript.new()
	script.source_code = page.get_slice("```gdscript\n", 1).get_slice("```", 0)
	script.reload()
	var player: CharacterBody3D = script.new()
	player.name = "Player"
	player.add_child(SmoothSync3D.new(), true)
	player.add_child(Smooth3D.new(), true)
	add_side(peer).add_child(player)
	return player
