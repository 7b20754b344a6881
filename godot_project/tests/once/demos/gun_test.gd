extends DemoCase
## Watches each shot in the tick that fires it, against the muzzle as that is drawn.

enum { NONE, BUILT_IN, SMOOTH }


func test_only_a_started_shot_leaves_the_muzzle() -> void:
	var demo := open("gun/gun")
	var gaps := await _widest_gaps(demo)
	# At its fastest the gun moves 49 pixels a tick.
	check_near(gaps.Left, 47.0, 3.0, "without start_from")
	check_near(gaps.Right, 0.0, 0.001, "with it")


func test_the_call_does_not_change_where_shots_are() -> void:
	var demo := open("gun/gun")
	await play(2.0)
	var places := {"Left": [], "Right": []}
	for shot: Node2D in get_tree().get_nodes_in_group("shots"):
		places[shot.get_parent().name].append(shot.position)
	check(places.Left.size() >= 2, "shots are in the air")
	for index: int in places.Left.size():
		check_near(places.Right[index], places.Left[index], 0.001, "a shot")
	check(demo.get_node("Left").get_child_count() < 7, "spent shots are freed")


func test_without_smoothing_gun_and_shot_leap_together() -> void:
	var gallery := open("gallery")
	gallery.get_node("%Method").current_tab = NONE
	gallery.get_node("%Demos").current_tab = gallery.DEMOS.find("gun")
	var gaps := await _widest_gaps(gallery.get_node("Stage/Gun"))
	check_near(Vector2(gaps.Left, gaps.Right), Vector2.ZERO, 0.001, "the gaps")


func test_the_engine_blends_the_gun_when_it_has_its_turn() -> void:
	var gallery := open("gallery")
	gallery.get_node("%Method").current_tab = BUILT_IN
	gallery.get_node("%Demos").current_tab = gallery.DEMOS.find("gun")
	await play(1.0)
	var visuals := gallery.find_children("Hull", "", true, false)
	visuals.append_array(gallery.find_children("Bolt", "", true, false))
	check(visuals.size() > 2, "guns and shots")
	for visual in visuals:
		check(visual.is_physics_interpolated_and_enabled(), str(visual.get_path()))


func _widest_gaps(demo: Node) -> Dictionary:
	var gaps := {}
	await play(1.0)
	for frame in 720:
		await drawn()
		for shot: Node2D in get_tree().get_nodes_in_group("shots"):
			var side := String(shot.get_parent().name)
			var muzzle: Node2D = demo.get_node(side + "/Cannon/Smooth2D/Muzzle")
			if is_equal_approx(shot.position.y, muzzle.position.y):
				var place := Smooth2D.get_drawn_transform(shot.get_node("Smooth2D")).origin
				var gap := place.distance_to(Smooth2D.get_drawn_transform(muzzle).origin)
				gaps[side] = maxf(gaps.get(side, 0.0), gap)
	return gaps
