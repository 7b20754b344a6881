extends TestCase
## The base of the suites with a server and a client in one tree, on real ENet through a relay.

const Relay := preload("relay.gd")

var peers: Array[ENetMultiplayerPeer] = [ENetMultiplayerPeer.new(), ENetMultiplayerPeer.new()]

var _branches: Array[NodePath] = []


func _exit_tree() -> void:
	for index in _branches.size():
		peers[index].close()
		get_tree().set_multiplayer(null, _branches[index])


## Starts the server, and has the client connect to it.
func start_relay() -> Relay:
	peers[0].set_bind_ip(Relay.LOOPBACK)
	peers[0].create_server(0)
	var relay := Relay.new(peers[0].host.get_local_port(), 3)
	add_child(relay)
	peers[1].create_client(Relay.LOOPBACK, relay.port())
	return relay


## A world with a multiplayer API of its own.
func add_side(peer: MultiplayerPeer) -> SubViewport:
	var side := SubViewport.new()
	side.own_world_3d = true
	add_child(side, true)
	var api := SceneMultiplayer.new()
	api.multiplayer_peer = peer
	_branches.append(side.get_path())
	get_tree().set_multiplayer(api, side.get_path())
	return side
