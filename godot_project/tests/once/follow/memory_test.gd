extends FollowCase
## What a crowd of Smooth nodes takes on the library's heap, which counts every byte.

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


func _bytes() -> float:
	return Performance.get_custom_monitor("smooth/memory_bytes")
