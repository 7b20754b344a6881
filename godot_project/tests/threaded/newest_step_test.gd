extends FollowCase
## With the physics on a thread of its own.


func test_newest_step_is_refused_with_one_warning() -> void:
	expect_warning("Run on Separate Thread")
	for dim: Dim in [Dim.new(false), Dim.new(true)]:
		var body = add(dim, "RigidBody")
		body.linear_velocity = dim.vec(60, 0)
		var plain = smooth_under(dim, body)
		var newest = smooth_under(dim, body, {newest_step = true})
		var start := tick
		var look := func() -> void:
			check_eq(picture(newest), picture(plain))
			if tick > start + 3:
				var behind := 1 - Engine.get_physics_interpolation_fraction()
				check_near(picture(newest).origin.x, body.position.x - behind)
		await play(10, _nothing, look)
