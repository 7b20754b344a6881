extends DemoCase
## Plays the manual's recipes as they are printed, and holds them to what their pages promise.

const TICK_RATE := 16
const SPEED := 3.0
## The suite runs at 144 frames a second.
const STEP := SPEED / 144.0
const MOUSE := Vector2(5.0, 0.0)
const TURN := -0.015


func _ready() -> void:
	Engine.physics_ticks_per_second = TICK_RATE


func test_mouse_look() -> void:
	var body := _recipe("camera-recipes", "Mouse look", CharacterBody3D.new())
	var camera := _branch(body, ["Smooth3D", "Camera3D"])
	add_child(body)
	_walk(body)
	await _check_looking(body, camera, camera)


func test_mouse_look_on_a_rigid_body() -> void:
	var body := _recipe("camera-recipes", "Mouse look on a rigid body", RigidBody3D.new())
	var camera := _branch(body, ["Smooth3D", "Head", "Camera3D"])
	_drift(body, Dim.new(true))
	await _check_looking(body, camera, camera)


func test_turning_a_rigid_body_in_frames_stops_it() -> void:
	var body := _drift(RigidBody3D.new(), Dim.new(true))
	for frame in 144:
		await drawn()
		body.rotate_y(TURN)
	check(body.position.x < 0.1 * SPEED, "it got to %s" % body.position)


func test_a_spring_arm() -> void:
	var body := _recipe("camera-recipes", "Third person, on a spring arm", CharacterBody3D.new())
	var camera := _branch(body, ["Smooth3D", "Pivot", "SpringArm3D", "Camera3D"])
	add_child(body)
	_walk(body)
	await _check_looking(body, body.pivot, camera)


func test_a_spring_arm_that_backs_into_a_wall() -> void:
	var body := _recipe("camera-recipes", "Third person, on a spring arm", CharacterBody3D.new())
	var camera := _branch(body, ["Smooth3D", "Pivot", "SpringArm3D", "Camera3D"])
	var wall: CollisionShape3D = _branch(self, ["StaticBody3D", "CollisionShape3D"])
	wall.shape = WorldBoundaryShape3D.new()
	wall.shape.plane = Plane(Vector3.LEFT, -6.0)
	body.rotation.y = PI / 2
	add_child(body)
	_walk(body)
	await play(0.9)
	for frame in 100:
		await drawn()
		check_near(Smooth3D.get_drawn_transform(camera).origin.x, 6.0, 1e-4, "at the wall")


func test_a_script_that_follows_a_body_in_place() -> void:
	var camera := _recipe("finished-game", "Scripts that follow a body", Camera3D.new())
	camera.player = _in_place_scene()
	add_child(camera)
	await play(0.5)
	for frame in 30:
		var before: float = camera.position.x
		await drawn()
		check_near(camera.position.x - before, STEP, 1e-4, "the step")


func test_a_shot_leaves_the_muzzle_that_is_seen() -> void:
	var body := _recipe("shots-and-stairs", "Shooting from a moving gun", CharacterBody3D.new())
	var muzzle := _branch(body, ["Smooth3D", "Gun", "Muzzle"])
	var model := Node3D.new()
	_branch(model, ["Smooth3D"]).owner = model
	body.shot_scene = PackedScene.new()
	body.shot_scene.pack(model)
	model.free()
	add_child(body)
	_walk(body)
	await ticks(4)
	body.shoot()
	var shot := get_child(-1)
	for frame in 8:
		await drawn()
		check_near(shot.get_node("Smooth3D").global_position, muzzle.global_position, 1e-5)


func test_a_step_fades_as_the_page_says() -> void:
	var body := _recipe("shots-and-stairs", "Stairs", CharacterBody3D.new())
	var smooth := _branch(body, ["Smooth3D"])
	add_child(body)
	await ticks(3)
	body.step_up(1.0)
	await frames(15)
	check_near(1.0 - smooth.global_position.y, 0.37, 0.03, "after the smooth time")
	await frames(29)
	check_near(1.0 - smooth.global_position.y, 0.05, 0.005, "after three times as long")


func test_a_rigid_body_2d_loses_a_write_unless_it_was_read() -> void:
	for is_smoothed: bool in [false, true]:
		for reads: bool in [false, true]:
			var body := _drift(RigidBody2D.new(), Dim.new(false))
			if is_smoothed:
				_branch(body, ["Smooth2D"])
			await ticks(4)
			if reads:
				body.global_position += Vector2(500, 0)
			else:
				body.global_position = Vector2(500, 0)
			await ticks(3)
			check_eq(body.position.x > 500.0, reads, "smoothed %s, read %s" % [is_smoothed, reads])
			body.free()


## Gives [param host] the first example under a heading.
func _recipe(page: String, heading: String, host: Node) -> Node:
	var section := Manual.read("docs/%s.md" % page).get_slice("\n## %s\n" % heading, 1)
	var script := GDScript.new()
	script.source_code = section.get_slice("```gdscript\n", 1).get_slice("```", 0)
	check_eq(script.reload(), OK, heading)
	host.set_script(script)
	return host


## Adds each node beneath the one before, and returns the last. A name of no class is a Node3D.
func _branch(parent: Node, titles: Array[String]) -> Node:
	for title in titles:
		var child: Node = ClassDB.instantiate(title if ClassDB.class_exists(title) else "Node3D")
		child.name = title
		parent.add_child(child)
		parent = child
	return parent


func _walk(body: Node3D) -> void:
	get_tree().physics_frame.connect(body.global_translate.bind(Vector3.RIGHT * SPEED / TICK_RATE))


func _drift(body: Node, dim: Dim) -> Node:
	var shape: Node = dim.make("CollisionShape")
	shape.shape = SphereShape3D.new() if dim.is_3d else CircleShape2D.new()
	body.add_child(shape)
	body.gravity_scale = 0.0
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.linear_velocity = dim.vec(SPEED, 0)
	add_child(body)
	return body


## Returns a body that walks, in a scene that one node draws in place.
func _in_place_scene() -> Node3D:
	var level := _branch(self, ["Level"])
	var smooth := Smooth3D.new()
	smooth.in_place = true
	level.add_child(smooth)
	var body := _branch(level, ["CharacterBody3D"])
	_walk(body)
	return body


## While the mouse moves, [param mover] goes on evenly, and [param camera] turns with no lag.
func _check_looking(body: Node, mover: Node, camera: Node) -> void:
	var event := InputEventMouseMotion.new()
	event.screen_relative = MOUSE
	for built_in: bool in [false, true]:
		get_tree().physics_interpolation = built_in
		await play(0.5)
		for frame in 40:
			var place := Smooth3D.get_drawn_transform(mover).origin
			var facing := Smooth3D.get_drawn_transform(camera).basis
			body._unhandled_input(event)
			await drawn()
			check_near(Smooth3D.get_drawn_transform(mover).origin.x - place.x, STEP, 1e-4, "step")
			var turned := facing.rotated(Vector3.UP, TURN)
			check_near(Smooth3D.get_drawn_transform(camera).basis, turned, 1e-4, "turn")
