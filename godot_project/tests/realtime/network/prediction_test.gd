extends TestCase
## The manual's predicted player, over real ENet on loopback with 100 ms each way and 5 % loss.

const Relay := preload("relay.gd")

var _branches: Array[NodePath] = []
var _peers: Array[ENetMultiplayerPeer] = [ENetMultiplayerPeer.new(), ENetMultiplayerPeer.new()]


func _exit_tree() -> void:
	Input.action_release(&"ui_right")
	for index in _branches.size():
		_peers[index].close()
		get_tree().set_multiplayer(null, _branches[index])


func test_only_a_wrong_prediction_is_moved_and_soon_agrees() -> void:
	Engine.max_fps = 100
	_peers[0].set_bind_ip(Relay.LOOPBACK)
	_peers[0].create_server(0)
	var relay := Relay.new(_peers[0].host.get_local_port(), 3)
	relay.latency = 0.1
	add_child(relay)
	_peers[1].create_client(Relay.LOOPBACK, relay.port())
	var players := _peers.map(_add_side)
	await players[1].multiplayer.connected_to_server
	for player: Node in players:
		player.sync.predicted_by = _peers[1].get_unique_id()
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


func _add_side(peer: MultiplayerPeer) -> Node:
	var side := SubViewport.new()
	side.own_world_3d = true
	add_child(side, true)
	var api := SceneMultiplayer.new()
	api.multiplayer_peer = peer
	_branches.append(side.get_path())
	get_tree().set_multiplayer(api, side.get_path())
	var page := Manual.read("docs/network-recipes.md").get_slice("\n## A predicted player\n", 1)
	var script := GDScript.new()
	script.source_code = page.get_slice("```gdscript\n", 1).get_slice("```", 0)
	script.reload()
	var player: CharacterBody3D = script.new()
	player.name = "Player"
	player.add_child(SmoothSync3D.new(), true)
	player.add_child(Smooth3D.new(), true)
	side.add_child(player)
	return player
