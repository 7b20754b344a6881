extends DemoCase

const WALL_Z := -6.0
## Both portals are in one wall, so the way through is half a turn about its middle.
const THROUGH := Transform3D(Basis(Vector3.UP, PI), Vector3(0, 0, 2 * WALL_Z))


func test_the_view_goes_through_unbroken() -> void:
	var camera: Camera3D = open("portals/portals").get_node("Player/Smooth3D/Camera3D")
	await play(0.3)
	var crossings := 0
	var time := 0.0
	while time < 14.0:
		var before := camera.global_transform
		var delta := await drawn()
		time += delta
		if camera.global_position.distance_to(before.origin) > 3.0:
			before = THROUGH * before
			crossings += 1
		var speed := camera.global_position.distance_to(before.origin) / delta
		check_near(speed, 4.0, 0.3, "walking pace")
		check(camera.global_basis.z.angle_to(before.basis.z) < 7.0 * delta, "no jerk of the head")
		check(camera.global_position.z > WALL_Z - 0.001, "never behind the wall")
	check(crossings >= 2, "went round and through again")


func test_a_thrown_cube_comes_out_of_the_other_portal() -> void:
	var demo := open("portals/portals")
	var player: CharacterBody3D = demo.get_node("Player")
	player.get_node("Controls").autoplay = false
	player.position = Vector3(2.5, 0, -2)
	player.throw()
	var cube: RigidBody3D = demo.get_node("Cube")
	var time := 0.0
	while time < 0.7:
		time += await drawn()
		check(cube.get_node("Smooth3D").global_position.z > WALL_Z - 0.001, "never behind the wall")
	check_near(cube.get_node("Smooth3D").global_position.x, -2.6, 0.05, "at the orange portal")
	check(cube.linear_velocity.z > 7.0, "flies back into the room")


func test_looking_shows_on_the_same_frame() -> void:
	var player: CharacterBody3D = open("portals/portals").get_node("Player")
	await hold(KEY_S, 0.3)
	check(player.velocity.z > 3.0, "a key takes over")
	for frame in 10:
		await frames()
		player.look(Vector2(0.1, 0.05))
		await drawn()
		var seen: Basis = player.get_node("Smooth3D/Camera3D").global_basis
		check_near(seen, player.get_node("Head").global_basis, 0.001, "the view")
