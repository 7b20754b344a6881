extends FollowCase
## What a crowd of nodes takes on the library's heap, which counts every byte.

const COUNT := 5000
## gdext's own record of an object.
const BINDING := 296


func test_a_node_takes_at_most_a_kilobyte_and_gives_it_back(dim: Dim) -> void:
	smooth_under(dim, add(dim))
	await ticks(3)
	var before := _bytes()
	var level = add(dim)
	for _index in COUNT:
		add(dim, "Node", level).add_child(dim.make("Smooth"))
	var within_limit := func(state: String):
		var own := (_bytes() - before) / COUNT - BINDING
		check(own > 0 and own <= 1024, "%d bytes when %s" % [own, state])
	within_limit.call("new")
	await play(4, func(): level.position.x += 1, within_limit.bind("moving"))
	await play(4, _nothing, within_limit.bind("coming to rest"))
	get_tree().paused = true
	await play(4, _nothing, within_limit.bind("paused"))
	get_tree().paused = false
	level.free()
	await ticks(3)
	check(_bytes() - before < 8000, "%d bytes stay" % (_bytes() - before))


func test_a_still_node_takes_at_most_a_hundred_bytes(dim: Dim) -> void:
	var level = add(dim)
	smooth_under(dim, level, {in_place = true})
	await ticks(3)
	var before := _bytes()
	var props = dim.make("Node")
	for _index in COUNT * 4:
		props.add_child(dim.make("Sprite"))
	level.add_child(props)
	var within_limit := func(state: String):
		var own := (_bytes() - before) / (COUNT * 4)
		check(own > 0 and own <= 100, "%d bytes when %s" % [own, state])
	var draw := func(): RenderingServer.frame_pre_draw.emit()
	await play(3, _nothing, within_limit.bind("new"))
	await play(2, func(): level.position.x += 1, draw)
	await play(6, _nothing, draw)
	within_limit.call("it has been carried")
	props.free()
	await play(3, _nothing, draw)
	check(_bytes() - before < COUNT * 4, "%d bytes stay" % (_bytes() - before))


func _bytes() -> float:
	return Performance.get_custom_monitor("smooth/memory_bytes")
