extends FollowCase
## What turns too fast for two poses to tell is drawn by its real spin, with no setting.


func test_a_rigid_body_at_half_a_turn_a_tick_and_beyond(dim: Dim) -> void:
	for degrees in [180, -180, 250]:
		var body = add(dim, "RigidBody")
		var rate := deg_to_rad(degrees)
		body.angular_velocity = dim.spin(rate * 60)
		var smooth = smooth_under(dim, body)
		var start := tick
		var look := func():
			if tick > start + 2:
				var behind := rate * (Engine.get_physics_interpolation_fraction() - 1)
				var expected = dim.xform(dim.vec(0, 0), behind) * body.transform
				check_near(picture(smooth), expected, 0.001, "%d degrees" % degrees)
		await play(15, _nothing, look)


func test_a_vehicles_wheels_turn_forwards_at_any_speed() -> void:
	var dim := Dim.new(true)
	var ground = add(dim, "StaticBody")
	ground.get_child(0).shape = BoxShape3D.new()
	ground.get_child(0).shape.size = Vector3(100, 2, 2000)
	ground.position.y = -1
	var car := _car(dim)
	var wheels := car.get_children().slice(1)
	# One wheel has a Smooth node of its own, and all are parts of one that draws the car in place.
	var tyres := [smooth_under(dim, wheels[0]), add(dim, "Node", wheels[1])]
	smooth_under(dim, car, {in_place = true})
	var alone := _car(dim)
	alone.position.x = 10
	tyres.append(smooth_under(dim, alone.get_child(1)))
	await play(120, _nothing, _nothing)
	for degrees in [57, 200, 400]:
		var rate := deg_to_rad(degrees)
		var drive := func():
			for body: VehicleBody3D in [car, alone]:
				body.linear_velocity = Vector3(0, 0, rate * 0.3 * 60)
		await play(10, drive, _nothing)
		var last := [shown_tick()] + tyres.map(func(tyre): return drawn(tyre).basis)
		var look := func():
			var turn := Basis(Vector3.RIGHT, rate * (shown_tick() - last[0]))
			last[0] = shown_tick()
			for index in tyres.size():
				var what := "tyre %d at %d degrees" % [index, degrees]
				check_near(drawn(tyres[index]).basis, turn * last[index + 1], 0.01, what)
				last[index + 1] = drawn(tyres[index]).basis
		await play(15, drive, look)


func _car(dim: Dim) -> VehicleBody3D:
	var car: VehicleBody3D = add(dim, "VehicleBody")
	car.gravity_scale = 1
	car.collision_mask = 1
	car.position.y = 0.5
	car.get_child(0).position.y = 0.6
	for corner in [Vector3(1, 0, 1), Vector3(-1, 0, 1), Vector3(1, 0, -1), Vector3(-1, 0, -1)]:
		var wheel := VehicleWheel3D.new()
		wheel.position = corner
		wheel.wheel_radius = 0.3
		wheel.suspension_stiffness = 50
		car.add_child(wheel)
	return car
