extends DemoCase


func _ready() -> void:
	# A headless window is tiny.
	get_window().content_scale_size = Vector2i(1152, 648)
	get_window().content_scale_mode = Window.CONTENT_SCALE_MODE_CANVAS_ITEMS


func _exit_tree() -> void:
	get_window().content_scale_mode = Window.CONTENT_SCALE_MODE_DISABLED


func test_rocks_cross_the_edges_at_an_even_pace() -> void:
	var field: Node2D = open("wrap/wrap").get_node("Field")
	var size := field.get_viewport_rect().size
	await play(1.0)
	var places := {}
	for rock in field.find_children("Rock*", "", false):
		places[rock] = rock.get_node("Smooth2D").global_position
	var wrapped := {}
	var time := 0.0
	while time < 5.0:
		var delta := await drawn()
		time += delta
		for rock: RigidBody2D in places:
			var step: Vector2 = rock.get_node("Smooth2D").global_position - places[rock]
			var shift := (step / size).round() * size
			check_near(step - shift, rock.linear_velocity * delta, 0.01, "one frame's way")
			places[rock] += step
			if shift != Vector2.ZERO:
				wrapped[rock] = true
	check_eq(wrapped.size(), 5, "rocks that wrapped")


func test_the_ship_flies_until_a_key_takes_over() -> void:
	var ship: CharacterBody2D = open("wrap/wrap").get_node("Field/Ship")
	await play(2.0)
	check(ship.velocity.length() > 250.0, "flies by itself")
	var heading := ship.rotation
	await hold(KEY_A, 0.5)
	check(angle_difference(heading, ship.rotation) < -1.0, "turns left")
	await play(4.0)
	check(ship.velocity.length() < 10.0, "drifts to a stop")
