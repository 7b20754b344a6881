extends TestCase
## Real WebSockets on loopback, whose queue drops whatever does not fit.

const Carrier := preload("../../timed/network/carrier.gd")
const LOOPBACK := "127.0.0.1"


func test_a_full_queue_gets_one_warning_and_loses_no_value() -> void:
	var dim := Dim.new(true)
	var worlds := TwoWorlds.new(dim, self)
	var peers := [WebSocketMultiplayerPeer.new(), WebSocketMultiplayerPeer.new()]
	var port := _free_port()
	check_eq(peers[0].create_server(port, LOOPBACK), OK)
	peers[1].create_client("ws://%s:%d" % [LOOPBACK, port])
	for index in 2:
		worlds.sides[index].multiplayer.multiplayer_peer = peers[index]
	var pairs := range(8).map(func(index): return worlds.add_pair("Body%d" % index))
	for body: Node in pairs.reduce(func(all, pair): return all + pair):
		body.set_script(Carrier)
		body.get_node("Sync").properties.append(^".:anything")
	await worlds.watch(0.5)
	# The client stops reading, until the system's buffers are full and then the engine's.
	get_tree().multiplayer_poll = false
	expect_warning("queue to peer")
	# On a busy machine the backlog takes long enough to look like another speed of time.
	mark("allow", "runs faster or slower")
	var socket: WebSocketPeer = peers[0].get_peer(peers[1].get_unique_id())
	var full_for := 0
	for tick in 600:
		await ticks()
		for pair: Array in pairs:
			pair[0].position.x += 0.1
			pair[0].anything = str(tick).rpad(8000)
		worlds.server.multiplayer.poll()
		full_for += int(socket.get_current_outbound_buffered_amount() > 0)
		if full_for > 20:
			break
	get_tree().multiplayer_poll = true
	var agree := func(pair: Array) -> bool:
		return pair[0].position == pair[1].position and pair[0].anything == pair[1].anything
	for _look in 100:
		if not pairs.all(agree):
			await worlds.watch(0.2)
	check(pairs.all(agree))
	for peer: MultiplayerPeer in peers:
		peer.close()


func _free_port() -> int:
	var probe := TCPServer.new()
	probe.listen(0, LOOPBACK)
	var port := probe.get_local_port()
	probe.stop()
	return port
