extends TestCase
## Who gets snapshots, on a server with the clients 2 and 3.

var _worlds: TwoWorlds
var _bodies: Array


func test_nothing_beneath_a_hidden_body_is_sent(dim: Dim) -> void:
	_start(dim)
	var shown := _add_synchronizers(_bodies, 1, [2])
	_add_synchronizers(_bodies, 2, [0])
	var heads := _worlds.add_pair("Head", "Node", _bodies)
	var hats := _worlds.add_pair("Hat", "Node", heads)
	_add_synchronizers(hats, 1, [0])
	await _check_seen_by([_bodies, heads, hats], [2])
	shown[0].set_visibility_for(3, true)
	await _check_seen_by([_bodies, heads, hats], [2, 3])
	shown[0].set_visibility_for(2, false)
	await _check_seen_by([_bodies, heads, hats], [3])


func test_a_clients_input_synchronizer_hides_nothing(dim: Dim) -> void:
	_start(dim)
	_add_synchronizers(_bodies, 2, [1])
	await _check_seen_by([_bodies], [2, 3])


func test_a_synchronizer_that_comes_or_goes_counts_at_once(dim: Dim) -> void:
	_start(dim)
	await _check_seen_by([_bodies], [2, 3])
	var hiding := _add_synchronizers(_bodies, 1, [])
	await _check_seen_by([_bodies], [])
	hiding[0].free()
	await _check_seen_by([_bodies], [2, 3])


func test_a_source_overrules_a_public_name_tag(dim: Dim) -> void:
	_start(dim)
	var motion := _add_synchronizers(_bodies, 1, [3])
	_add_synchronizers(_bodies, 1, [0])
	var heads := _worlds.add_pair("Head", "Node", _bodies)
	await _check_seen_by([_bodies, heads], [2, 3])
	_bodies[0].get_node("Sync").visibility_source = motion[0]
	await _check_seen_by([_bodies, heads], [3])


func test_the_server_decides_who_sees_a_clients_body(dim: Dim) -> void:
	_start(dim)
	for body: Node in _bodies:
		body.set_multiplayer_authority(2)
	var shown := _add_synchronizers(_bodies, 1, [2])
	await _check_seen_by([_bodies], [1])
	check_eq(_smooth_packets(3), 0, "not even at the start")
	shown[0].set_visibility_for(3, true)
	await _check_seen_by([_bodies], [1, 3])
	shown[0].set_visibility_for(3, false)
	await _check_seen_by([_bodies], [1])
	shown[0].public_visibility = true
	_bodies.append(_worlds.add_body("Body", "Node", _worlds.add_client()))
	_bodies[3].set_multiplayer_authority(2)
	_add_synchronizers([_bodies[3]], 1, [])
	await _check_seen_by([_bodies], [1, 3, 4])


func test_a_hidden_body_gets_no_warning_but_another_path_gets_one(dim: Dim) -> void:
	_start(dim)
	_add_synchronizers(_bodies, 1, [])
	await _worlds.watch(5.0)
	_worlds.add_body("A", "Node", _worlds.server)
	_worlds.add_body("A", "Node", _worlds.sides[2])
	for title: String in ["A2", "A3"]:
		_worlds.add_body(title, "Node", _worlds.client)
	expect_warning('peer 1 sends "A", which is not here')
	await _worlds.watch(8.0)


func _start(dim: Dim) -> void:
	_worlds = TwoWorlds.new(dim, self)
	_worlds.add_client()
	_worlds.spoil_links()
	_bodies = _worlds.add_pair("Body")
	for side in _worlds.sides:
		side.set_meta("packets", 0)
		var count := func(_peer, _bytes): side.set_meta("packets", side.get_meta("packets") + 1)
		side.multiplayer.peer_packet.connect(count)


func _smooth_packets(peer: int) -> int:
	return _worlds.sides[peer - 1].get_meta("packets")


func _add_synchronizers(bodies: Array, authority: int, viewers: Array) -> Array:
	var add := func(body: Node) -> Node:
		var synchronizer := MultiplayerSynchronizer.new()
		synchronizer.replication_config = SceneReplicationConfig.new()
		synchronizer.public_visibility = false
		for viewer: int in viewers:
			synchronizer.set_visibility_for(viewer, true)
		synchronizer.set_multiplayer_authority(authority)
		body.add_child(synchronizer, true)
		return synchronizer
	return bodies.map(add)


## Moves each group's body on its authority. The viewers follow, and the others get no packet.
func _check_seen_by(groups: Array, viewers: Array) -> void:
	await _worlds.watch(1.0)
	var authority: int = groups[0][0].get_multiplayer_authority()
	var peers := range(1, groups[0].size() + 1).filter(func(peer): return peer != authority)
	var before := [0, _smooth_packets(1), _smooth_packets(2), _smooth_packets(3)]
	for group: Array in groups:
		group[authority - 1].position.x += 1
	await _worlds.watch(1.2)
	for peer: int in peers:
		for group: Array in groups:
			var follows: bool = group[peer - 1].position == group[authority - 1].position
			check_eq(follows, peer in viewers, "peer %d: %s" % [peer, group[0].name])
		if peer not in viewers:
			check_eq(_smooth_packets(peer), before[peer], "peer %d's packets" % peer)
