extends FollowCase
## Smooth keeps a physics space of its own, and holds a lock while it reads the game. A game may
## notice neither.

const MONITORS := ["ACTIVE_OBJECTS", "COLLISION_PAIRS", "ISLAND_COUNT"]


## As an on-screen console does, and worse.
class Console:
	extends Logger
	var parent: Node
	var smooth: Node
	var errors := 0

	func _log_error(_function, _file, _line, _code, _rationale, _notify, _type, _traces) -> void:
		errors += 1
		var label := Label.new()
		parent.add_child(label)
		label.free()
		smooth.live_moves = not smooth.live_moves
		smooth.get_drawn_transform(smooth)
		smooth.snap_node(parent)


func test_the_physics_monitors_count_nothing_of_ours_at_rest(dim: Dim) -> void:
	var body = add(dim, "Area")
	var smooth = smooth_under(dim, body)
	var properties := SmoothProperties.new()
	properties.properties = [^".:position"]
	add(dim).add_child(properties)
	var check_none_active := func(): check_eq(_monitors(dim)[0], 0)
	for _round in 2:
		await play(6, func(): body.position.x += 1, check_none_active)
		await play(6, _nothing, check_none_active)
		await play(4, _nothing, func(): check_eq(_monitors(dim), [0, 0, 0]))
	await play(5, func(): body.position.x += 1, _nothing)
	smooth.free()
	await ticks(3)
	await play(4, _nothing, func(): check_eq(_monitors(dim), [0, 0, 0]))


func test_a_logger_may_do_anything_about_an_error_of_the_renderer() -> void:
	var dim := Dim.new(true)
	var console := Console.new()
	var body = add(dim)
	console.parent = add(dim)
	console.smooth = smooth_under(dim, body, {in_place = true})
	var mesh := MeshInstance3D.new()
	body.add_child(mesh)
	var draw := func(): RenderingServer.frame_pre_draw.emit()
	await play(4, func(): body.position.x += 1, draw)
	# From here on the renderer refuses each picture of the mesh.
	mark("allow", "is null")
	mark("allow", "invalid ID")
	RenderingServer.free_rid(mesh.get_instance())
	var counts := [0]
	OS.add_logger(console)
	await play(
		4,
		func(): body.position.x += 1,
		func():
			var before := console.errors
			draw.call()
			counts[0] += console.errors - before
	)
	OS.remove_logger(console)
	check(counts[0] >= 4, "%d errors came from drawing" % counts[0])
	body.free()


## The space is made once in a game, so this takes a game of its own.
func test_the_order_of_worlds_stays_and_none_gets_a_space() -> void:
	var output := []
	var arguments := [
		"--headless", "--no-header", "--path", ProjectSettings.globalize_path("res://")
	]
	arguments += ["--script", "res://tests/once/follow/worlds_game.gd"]
	check_eq(OS.execute(OS.get_executable_path(), arguments, output, true), 0)
	check_eq(output[0].strip_edges(), "3D: in order, first, 1 new\n2D: in order, first, 1 new")


func _monitors(dim: Dim) -> Array:
	var read := func(monitor: String) -> int:
		var constant := "PHYSICS_%s_%s" % [dim.suffix, monitor]
		return Performance.get_monitor(ClassDB.class_get_integer_constant("Performance", constant))
	return MONITORS.map(read)
