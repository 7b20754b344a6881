extends FollowCase
## Targets that the Smooth node itself moves, and those that only seem so.


func test_the_node_itself_or_its_descendant_is_refused(dim: Dim) -> void:
	for link in ["target", "relative_to"]:
		for depth in 2:
			var smooth = smooth_under(dim, add(dim))
			expect_error(link + ": it cannot be this node or one beneath it")
			smooth.set(link, add(dim, "Node", smooth) if depth else smooth)
			check_eq(smooth.get(link), null)


func test_a_target_that_is_moved_beneath_the_node(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, self, {target = body, offset = dim.vec(1, 0)})
	await ticks(3)
	expect_error("is itself moved by this node")
	body.reparent(smooth)
	await play(10, _nothing, func(): check_near(smooth.global_position.x, 1.0))


func test_a_node_that_enters_the_tree_with_its_target_beneath_it(dim: Dim) -> void:
	for in_place in [false, true]:
		for was_a_part in [false, true]:
			var body = add(dim, "Node", smooth_under(dim, add(dim)) if was_a_part else self)
			var smooth = smooth_under(dim, self, {target = body, in_place = in_place})
			await ticks(3)
			remove_child(smooth)
			body.reparent(smooth, false)
			expect_error("is itself moved by this node")
			add_child(smooth)
			smooth.snap_to_target()
			await play(10, _nothing, func(): check_near(drawn(body), dim.identity))


func test_a_part_of_the_old_target_is_no_circle(dim: Dim) -> void:
	var body = add(dim)
	var part = add(dim, "Node", body)
	var smooth = smooth_under(dim, self, {target = body, in_place = true})
	await ticks(3)
	smooth.target = part
	body.position.x = 4
	part.position.x = 1
	smooth.snap_to_target()
	await play(10, _nothing, func(): check_near(picture(smooth).origin.x, 5.0))


func test_two_nodes_that_follow_each_other(dim: Dim) -> void:
	var first = smooth_under(dim, add(dim), {offset = dim.vec(1, 0)})
	var second = smooth_under(dim, self, {target = first, offset = dim.vec(1, 0)})
	await ticks(3)
	expect_error("is itself moved by this node")
	first.target = second
	await play(10, _nothing, func(): check_near(second.global_position.x, 2.0))
	first.snap_to_target()
	first.warp(dim.identity)


func test_two_nodes_that_swap_roles_in_either_order(dim: Dim) -> void:
	for order in [[0, 1], [1, 0]]:
		var body = add(dim)
		var first = smooth_under(dim, self, {target = body, offset = dim.vec(1, 0)})
		var second = smooth_under(dim, self, {target = first, offset = dim.vec(2, 0)})
		await ticks(3)
		for index in order:
			[first, second][index].target = [second, body][index]
		await ticks(3)
		check_near(first.global_position.x, 3.0)
		check_near(second.global_position.x, 2.0)


func test_a_refused_target_is_followed_once_the_circle_is_gone(dim: Dim) -> void:
	var body = add(dim)
	var first = smooth_under(dim, self, {target = body, offset = dim.vec(1, 0)})
	var second = smooth_under(dim, self, {target = first, offset = dim.vec(2, 0)})
	await ticks(3)
	expect_error("is itself moved by this node")
	first.target = second
	await ticks(3)
	second.target = body
	await ticks(3)
	check_near(first.global_position.x, 3.0)


## Drawing in place hides this circle, and refusing to draw brings it back.
func test_a_circle_through_a_manual_node_in_place(dim: Dim) -> void:
	var body = add(dim)
	var part = add(dim, "Node", body)
	smooth_under(dim, body, {in_place = true, manual = true})
	var smooth = smooth_under(dim, self, {target = part})
	await ticks(3)
	expect_error("is itself moved by this node")
	body.reparent(smooth)
	await play(10, _nothing, func(): check_near(drawn(part), dim.identity))
