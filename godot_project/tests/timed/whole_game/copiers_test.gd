extends WholeGameCase
## What scripts move in frames: after a body, or by itself.

## In ticks. It is enough for each of the frame rates.
const LEARNING := 150


func test_a_camera_that_copies_a_body_stays_on_it_and_turns_at_once(dim: Dim) -> void:
	var body: Node = add(dim)
	var pivot: Node = add(dim)
	var lens: Node = add(dim, "Marker", pivot)
	var rng := RandomNumberGenerator.new()
	rng.seed = 1
	var move := func() -> void: body.position.x += 0.1 * unit(dim)
	var copy := func() -> void: pivot.transform = dim.xform(body.position, rng.randf())
	await play(LEARNING, move, _nothing, copy)
	var look := func() -> void:
		var expected: Variant = dim.xform(drawn(body).origin, dim.angle_of(pivot.transform))
		check_near(drawn(lens), expected, 1e-4 * unit(dim))
		check_eq(pivot.position, body.position, "the game's own place")
	await play(30, move, look, copy)


func test_a_nameplate_follows_a_body_through_a_respawn() -> void:
	var dim := Dim.new(false)
	var body: Node = add(dim)
	var plate := Label.new()
	add_child(plate)
	var move := func() -> void: body.position.x += -600 if tick == LEARNING + 40 else 4
	var copy := func() -> void: plate.position = body.position
	await play(LEARNING, move, _nothing, copy)
	# In a frame with further ticks, the jump hides the step that is still being blended.
	var look := func() -> void:
		var has_jumped := tick >= LEARNING + 40 and tick < LEARNING + 41 + _ticks_in_a_frame()
		check_near(drawn(plate).origin, drawn(body).origin, 4.0 if has_jumped else 0.01)
	await play(60, move, look, copy)


func test_what_moves_by_itself_shows_at_once(dim: Dim) -> void:
	var body: Node = add(dim)
	var bird: Node = add(dim)
	var fly := func() -> void: bird.position.x += 6 * unit(dim) * get_process_delta_time()
	var move := func() -> void: body.position.x += 0.1 * unit(dim)
	await play(LEARNING, move, func() -> void: check_eq(drawn(bird), bird.transform), fly)


func _ticks_in_a_frame() -> int:
	return ceili(get_process_delta_time() * Engine.physics_ticks_per_second)
