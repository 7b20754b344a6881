extends FollowCase
## With newest_step, a frame shows the way from where a body's node is to where it will be in the
## next tick.

## One unit a tick.
const SPEED := 60.0
const NEWEST := {newest_step = true}

## By node: its transform in each tick, and the tick, the fraction and the picture of each frame.
var _ticks := {}
var _frames := {}


func test_it_sets_off_and_stops_with_a_character(dim: Dim) -> void:
	var walker = add(dim, "CharacterBody")
	var ball = add(dim, "RigidBody")
	ball.can_sleep = true
	var smooths := [smooth_under(dim, walker), smooth_under(dim, ball, NEWEST)]
	await play(45, _nothing, _nothing)
	check(ball.sleeping)
	var start := tick + 3
	var move := func() -> void:
		if tick == start:
			ball.apply_central_impulse(dim.vec(SPEED, 0))
		if tick == start + 10:
			ball.linear_velocity = dim.vec(0, 0)
		if tick >= start and tick < start + 10:
			walker.position.x += 1
	await play(70, move, func(): check_near(picture(smooths[1]), picture(smooths[0]), 1e-4))
	check(ball.sleeping and ball.position.x > 9.9)
	check_eq(picture(smooths[1]), ball.global_transform, "at rest")


func test_parts_lead_also_when_jointed_and_nested(dim: Dim) -> void:
	var level = add(dim)
	level.transform = dim.xform(dim.vec(5, 7), 0.3)
	smooth_under(dim, level, NEWEST.merged({in_place = true}))
	var upper = add(dim, "RigidBody", level)
	var lower = add(dim, "RigidBody", upper)
	lower.position = dim.vec(2, 0)
	lower.top_level = true
	var joint = dim.make("PinJoint")
	joint.position = dim.vec(1, 0)
	level.add_child(joint)
	joint.node_a = upper.get_path()
	joint.node_b = lower.get_path()
	var lamp = add(dim, "Node", upper)
	lamp.position = dim.vec(0, 1)
	var move := func() -> void:
		if tick == 3:
			upper.apply_central_impulse(dim.vec(20, 30))
	var look := func(): check_near(drawn(lamp), drawn(upper) * lamp.transform, 1e-4)
	await _film(25, {upper: upper, lower: lower}, move, look)
	_check_lead(upper, 1e-4)
	_check_lead(lower, 1e-4)


func test_a_vehicles_wheels_stay_on_it() -> void:
	var dim := Dim.new(true)
	var ground = _slab(dim, "StaticBody")
	var car = add(dim, "VehicleBody")
	car.position.y = 1.3
	car.mass = 40
	var smooth = smooth_under(dim, car, NEWEST)
	var wheels := []
	for corner in 4:
		var wheel := VehicleWheel3D.new()
		wheel.position = Vector3(corner % 2 - 0.5, -0.3, corner / 2 - 0.5) * 2
		wheel.wheel_friction_slip = 0
		car.add_child(wheel)
		wheels.append([wheel.position, smooth_under(dim, wheel)])
	var move := func() -> void:
		if tick == 4:
			car.linear_velocity = Vector3(0, 0, 20)
	var look := func() -> void:
		# The built-in brings wheels in from the origin in the first tick.
		for wheel: Array in wheels.filter(func(_it): return tick > 1):
			var place: Vector3 = picture(smooth).affine_inverse() * picture(wheel[1]).origin
			check_near(Vector2(place.x, place.z), Vector2(wheel[0].x, wheel[0].z), 1e-3)
	await _film(20, {car: smooth}, move, look)
	_check_lead(car, 1e-4)
	check(car.position.z > 4 and ground.is_inside_tree())


func test_no_jump_streaks(dim: Dim) -> void:
	for way: String in ["node", "server", "frame", "unannounced"]:
		var ball = add(dim, "RigidBody")
		ball.linear_velocity = dim.vec(SPEED, 0)
		var smooth = smooth_under(dim, ball, NEWEST.merged({find_jumps = way == "unannounced"}))
		var jump := func() -> void:
			var to: Variant = dim.shift(1000)
			if way in ["server", "unannounced"]:
				set_server_transform(dim, ball, to)
			else:
				# In 2D the engine loses a write that no read has come before.
				ball.global_position += to.origin - ball.global_position
			if way != "unannounced":
				smooth.teleport_to(to)
		var places := []
		var look := func(): places.append(picture(smooth).origin.x)
		await play(5, _nothing, look)
		var next := tick + 1
		if way == "frame":
			jump.call()
		await play(12, func(): (jump if tick == next and way != "frame" else _nothing).call(), look)
		check(places.all(func(x): return x < 20 or x >= 1000), way)
		check_eq(places, _sorted(places), way + ": never backwards")
		var fraction := Engine.get_physics_interpolation_fraction()
		check_near(places[-1], ball.position.x + fraction, 1e-3, way + ": it leads again")
		check_eq(jumps_of(smooth).size(), 1, way)


func test_a_warp_leaves_the_motion_unbroken(dim: Dim) -> void:
	var ball = add(dim, "RigidBody")
	ball.linear_velocity = dim.vec(SPEED, 0)
	var smooth = smooth_under(dim, ball, NEWEST)
	var move := func() -> void:
		if tick == 6:
			ball.global_position.x -= 100
			smooth.warp(dim.shift(-100))
	var offsets := []
	await play(2, _nothing, _nothing)
	await play(
		15, move, func(): offsets.append(fposmod(picture(smooth).origin.x + 50, 100) - shown_tick())
	)
	check_near(offsets.min(), offsets.max(), 1e-3)


func test_a_pause_holds_it_and_it_goes_on_from_there(dim: Dim) -> void:
	var ball = add(dim, "RigidBody")
	ball.linear_velocity = dim.vec(SPEED, 0)
	var smooth = smooth_under(dim, ball, NEWEST)
	var places := []
	var look := func() -> void:
		if get_tree().paused:
			check_near(picture(smooth).origin.x, places[-1], 1e-4)
		else:
			places.append(picture(smooth).origin.x)
		get_tree().paused = tick >= 12 and tick < 30
	await play(2, _nothing, _nothing)
	await play(60, _nothing, look)
	_check_speed(places, 0.5)
	check_near(places[-1], ball.position.x + Engine.get_physics_interpolation_fraction(), 1e-3)


func test_a_character_stays_on_it_and_leaves_without_a_pop(dim: Dim) -> void:
	var raft = _slab(dim, "RigidBody")
	raft.mass = 1000
	var rider = add(dim, "CharacterBody")
	rider.collision_layer = 0
	rider.collision_mask = 1
	rider.up_direction = dim.vec(0, 1)
	rider.position.y = 1.5
	var smooths := [smooth_under(dim, raft, NEWEST), smooth_under(dim, rider)]
	var move := func() -> void:
		if tick < 70:
			rider.velocity = dim.vec(0, -20)
			rider.move_and_slide()
		else:
			rider.position += dim.vec(0.5, 0.1)
			rider.velocity = dim.vec(0, 1)
			rider.platform_floor_layers = 0
			rider.move_and_slide()
		if tick == 40:
			raft.linear_velocity = dim.vec(SPEED / 2, 0)
	await play(30, move, _nothing)
	check(rider.is_on_floor())
	var apart := func(): return picture(smooths[1]).origin.x - picture(smooths[0]).origin.x
	await play(25, move, func(): check_near(apart.call(), 0, 1e-3))
	check(raft.position.x > 6)
	var places := []
	await play(45, move, func(): places.append(2 * picture(smooths[1]).origin.x))
	_check_speed(places, 0.2)
	var behind := 0.5 * (1 - Engine.get_physics_interpolation_fraction())
	check_near(places[-1] / 2, rider.position.x - behind, 1e-3, "it has no lead left")


func test_it_can_be_switched_off(dim: Dim) -> void:
	var ball = add(dim, "RigidBody")
	ball.linear_velocity = dim.vec(SPEED, 0)
	var smooth = smooth_under(dim, ball, NEWEST)
	var places := []
	await play(4, _nothing, _nothing)
	var switch := func(): smooth.newest_step = tick < 10
	await play(30, switch, func(): places.append(picture(smooth).origin.x))
	_check_speed(places, 0.2)
	check_near(places[-1], ball.position.x - 1 + Engine.get_physics_interpolation_fraction(), 1e-3)


## Plays, and notes each body of [param seen] with the node that its picture is read from.
func _film(count: int, seen: Dictionary, move: Callable, look: Callable) -> void:
	var on_tick := func() -> void:
		for body: Node in seen:
			_ticks.get_or_add(body, {})[tick] = body.global_transform
		move.call()
	var on_frame := func() -> void:
		for body: Node in seen:
			var frame := [tick, Engine.get_physics_interpolation_fraction(), drawn(seen[body])]
			_frames.get_or_add(body, []).append(frame)
		look.call()
	await play(count, on_tick, on_frame)


func _check_lead(body: Node, tolerance: float) -> void:
	var path: Dictionary = _ticks[body]
	check(path[1].origin.distance_to(path[tick].origin) > 1, "it has moved")
	for frame: Array in _frames[body].filter(func(it): return it[0] > 1 and it[0] < tick):
		var expected = path[frame[0]].origin.lerp(path[frame[0] + 1].origin, frame[1])
		check_near(frame[2].origin, expected, tolerance)


## Each frame has moved by [constant SPEED], give or take this share.
func _check_speed(places: Array, share: float) -> void:
	var step := SPEED * get_process_delta_time()
	for index in range(1, places.size()):
		check_near(places[index] - places[index - 1], step, share * step, "frame %d" % index)


func _slab(dim: Dim, kind: String) -> Variant:
	var slab = add(dim, kind)
	var collider = slab.get_child(0)
	collider.shape = BoxShape3D.new() if dim.is_3d else RectangleShape2D.new()
	collider.shape.size = dim.vec(40, 1, 40)
	return slab


func _sorted(list: Array) -> Array:
	var copy := list.duplicate()
	copy.sort()
	return copy
