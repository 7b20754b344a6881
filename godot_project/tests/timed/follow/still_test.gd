extends FollowCase
## In a large level most nodes are read in turns. What is likely to move is still blended from its
## very first step, and the rest soon after.

const CROWD := 3000

var _level: Variant
var _props: Variant


func test_what_is_likely_to_move_is_blended_from_its_first_step(dim: Dim) -> void:
	_build(dim)
	var script := GDScript.new()
	script.source_code = "extends Node"
	script.reload()
	var scripted = dim.make("Node")
	scripted.set_script(script)
	var beneath = dim.make("Node")
	scripted.add_child(beneath)
	var opted_in = dim.make("Node")
	opted_in.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_ON
	var likely := [scripted, opted_in, dim.make("CharacterBody"), dim.make("Node")]
	likely.map(_props.add_child)
	_animate(likely[-1])
	add_child(_level)
	await ticks(4)
	var small_and_new = add(dim, "Node", _props)
	await ticks(2)
	await _check_blends(likely + [beneath, small_and_new])


func test_any_other_node_is_found_and_then_stays_known(dim: Dim) -> void:
	_build(dim)
	add_child(_level)
	await ticks(4)
	var prop = _props.get_child(CROWD / 2)
	var on_its_way := func():
		var lag: float = prop.position.x - drawn(prop).origin.x
		check(lag > -0.001 and lag < 1.001, "never worse than without")
	await play(7, func(): prop.position.x += 1, _nothing)
	await play(3, func(): prop.position.x += 1, on_its_way)
	await ticks(12)
	await _check_blends([prop])


func test_the_first_step_of_a_body_that_wakes_is_blended(dim: Dim) -> void:
	var level = add(dim)
	smooth_under(dim, level, {in_place = true, live_moves = true})
	var body = add(dim, "RigidBody", level)
	await play(8, _nothing, _nothing)
	var start := tick + 1
	var push := func(): body.linear_velocity = dim.vec(Engine.physics_ticks_per_second, 0)
	var look := func(): check_near(drawn(body).origin.x, maxf(shown_tick() - start, 0))
	await play(4, push, look)


func _build(dim: Dim) -> void:
	_level = dim.make("Node")
	_props = dim.make("Node")
	_level.add_child(_props)
	for _index in CROWD:
		_props.add_child(dim.make("Node"))
	smooth_under(dim, _level, {in_place = true})


func _animate(node: Node) -> void:
	var animation := Animation.new()
	var path := "%s:position" % _level.get_path_to(node)
	animation.track_set_path(animation.add_track(Animation.TYPE_VALUE), path)
	var library := AnimationLibrary.new()
	library.add_animation("open", animation)
	var player := AnimationPlayer.new()
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	player.add_animation_library("", library)
	_level.add_child(player)


## Asking where a node is drawn has it read in each tick, so nothing asks before it has moved.
func _check_blends(nodes: Array) -> void:
	var start := tick
	var places := nodes.map(func(node): return node.position.y)
	var rise := func(): nodes.map(func(node): node.position.y += 1)
	var look := func():
		for index in nodes.size():
			var node: Node = nodes[index]
			var climb: float = drawn(node).origin.y - drawn(node.get_parent()).origin.y
			check_near(climb, places[index] + shown_tick() - start, 0.001, "node %d" % index)
	await play(2, rise, look)
