extends TestCase
## The ship demo keeps the promise of its recipe for projectiles.

const SHOT_SPEED := 27.0


func test_a_cannonball_is_seen_from_the_drawn_muzzle_to_its_impact() -> void:
	var demo: Node = load("res://demos/ships/ships.tscn").instantiate()
	demo.get_node("Link").jitter = 3.0
	demo.get_node("Link").loss = 0.0
	add_child(demo)
	var sea := demo.get_node("Client/Sea")
	var step := SHOT_SPEED * get_process_delta_time()
	var flying := {}
	var landed := 0
	for _frame in 800:
		await get_tree().create_timer(0.0).timeout
		for ball in sea.get_node("Balls").get_children():
			var seen: bool = ball.get_node("Look/Ball").is_visible_in_tree()
			if seen and not flying.has(ball):
				var gaps := sea.find_children("Muzzle", "", true, false).map(
					func(muzzle: Node3D): return muzzle.global_position.distance_to(ball.position)
				)
				check_near(gaps.min(), 0.0, 2 * step, "the gap to the muzzle")
			elif not seen and flying.get(ball, false):
				var impact: Node3D = demo.get_node("Server/Sea/Balls/%s" % ball.name)
				check_near(ball.position, impact.position, step, "the impact")
				landed += 1
			if seen or flying.has(ball):
				flying[ball] = seen
	check(landed >= 6)
