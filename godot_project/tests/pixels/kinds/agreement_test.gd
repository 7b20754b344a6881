extends FollowCase
## For each kind of node, Smooth is as even as the built-in interpolation, and keeps it on its body
## as well as no smoothing does. A body walks along a strip, with the node beneath a marker.

const Table := preload("table.gd")
const Exhibits := preload("exhibits.gd")
const WAYS := ["plain", "inserted", "in place"]
const SIZE := Vector2i(256, 32)
## The rows of pixels that the marker and the node are in.
const ROWS := [4, 22]
## In pixels a tick. Every frame then shows a whole number of pixels.
const SPEED := 12
const WARM_UP := 4
const TICKS := 10
## Mobile shares all that is tested here with Forward+, so a few rows will do.
const IN_MOBILE := ["Camera3D", "Decal", "GridMap", "MeshInstance3D", "OmniLight3D", "Sprite2D"]


class Listener:
	extends Node3D
	## What a Doppler tracker goes by: the last place that it is told of in each tick.
	var told := {}

	func _notification(what: int) -> void:
		if what == NOTIFICATION_TRANSFORM_CHANGED:
			told[Engine.get_physics_frames()] = global_position


func test_every_class_has_a_row_or_a_reason() -> void:
	check_eq(Table.classes().filter(func(it: String) -> bool: return not Table.entry_of(it)), [])
	check(Table.classes().size() > 200, "the engine lists its classes")
	check_eq(Table.entry_of("Smooth2D"), "", "a new kind has no entry")


func test_what_is_seen(dim: Dim) -> void:
	var method := RenderingServer.get_current_rendering_method()
	for name: String in _classes_of(dim):
		var has_no_decals := name == "Decal" and method == "gl_compatibility"
		if has_no_decals or (method == "mobile" and name not in IN_MOBILE):
			continue
		for exhibit: String in Table.SEEN.get(Table.entry_of(name), []):
			# The kinds of control differ only in what they paint.
			var is_repeated := name not in Table.SEEN and exhibit.begins_with("painted")
			if not is_repeated or (exhibit == "painted" and method == "gl_compatibility"):
				await _compare(dim, name, exhibit)


func test_what_is_heard(dim: Dim) -> void:
	for name: String in Table.HEARD + ["Camera3D"]:
		if name.ends_with(dim.suffix):
			var plain: Array = (await _listen(dim, name, false))[0]
			for built_in: bool in [false, true]:
				var heard := await _listen(dim, name, built_in)
				for way in WAYS.size():
					check_eq(heard[way], plain, "%s, %s, built-in %s" % [name, WAYS[way], built_in])


func _classes_of(dim: Dim) -> Array:
	var base := "Node3D" if dim.is_3d else "CanvasItem"
	return Table.classes().filter(
		func(it: String) -> bool: return ClassDB.is_parent_class(it, base)
	)


func _compare(dim: Dim, name: String, exhibit: String) -> void:
	var films := await _film(dim, name, exhibit, false) + await _film(dim, name, exhibit, true)
	var offset: float = films[0][0].y - films[0][0].x
	var judders := films.map(_judder)
	var slips := films.map(
		func(film: Array) -> float:
			return film.map(func(it: Vector2) -> float: return absf(it.y - it.x - offset)).max()
	)
	var title := "%s, %s" % [name, exhibit]
	if not check(is_finite(offset) and judders[0] >= SPEED - 1, title + " is seen to judder"):
		return
	# The edge of a light is uneven by a pixel, however it is moved.
	var noise: float = judders[3] if judders[3] <= 2 else 0.0
	for index: int in [1, 2, 4, 5]:
		var way := "%s, %s, built-in %s" % [title, WAYS[index % 3], index > 3]
		if way in Table.UNBLENDED:
			check_eq(judders[index], judders[0], way + ": as without smoothing")
		else:
			check_near(judders[index], 0, noise, way + ": judder")
			check_near(slips[index], 0, noise, way + ": off its body")


## How much the node's steps from frame to frame differ.
func _judder(film: Array) -> float:
	var steps := range(1, film.size()).map(
		func(at: int) -> float: return film[at].y - film[at - 1].y
	)
	return INF if steps.any(is_nan) else steps.max() - steps.min()


## For each way, the right edges of the marker and of the node in each frame.
func _film(dim: Dim, name: String, exhibit: String, built_in: bool) -> Array:
	get_tree().physics_interpolation = built_in
	tick = 0
	var movers := []
	var views := WAYS.map(func(way: String) -> Node: return _stage(dim, name, exhibit, way, movers))
	var films := [[], [], []]
	var look := func() -> void:
		for index in views.size() if tick > WARM_UP else 0:
			var image: Image = views[index].get_texture().get_image()
			films[index].append(Vector2(_edge(image, ROWS[0]), _edge(image, ROWS[1])))
	RenderingServer.frame_post_draw.connect(look)
	await play(TICKS, _walk.bind(movers), _nothing)
	await RenderingServer.frame_post_draw
	RenderingServer.frame_post_draw.disconnect(look)
	for view: Node in views:
		view.free()
	return films


func _stage(dim: Dim, name: String, exhibit: String, way: String, movers: Array) -> SubViewport:
	var exhibits := Exhibits.new()
	exhibits.dim = dim
	exhibits.carrier = _body(dim, way, movers)
	exhibits.stage = movers[-1].get_parent()
	var carrier := exhibits.carrier
	var node: Node = ClassDB.instantiate(name)
	exhibits.call(exhibit, node)
	exhibits.carrier.add_child(node)
	if exhibits.is_camera:
		carrier = add(dim, "Node", exhibits.stage)
		carrier.position = movers[-1].position + dim.vec(SIZE.x * 0.4, 0)
		exhibits.holder(carrier)
	var marker := exhibits.holder(carrier)
	marker.position.y = (ROWS[1] - ROWS[0]) * (1 if dim.is_3d else -1)
	if exhibits.moves_itself:
		movers.pop_back()
		movers.append_array([node, marker])
	return exhibits.stage.get_parent()


## Adds a view with a body in it to the test, and the body to [param movers]. Returns what the
## body's visuals go beneath.
func _body(dim: Dim, way: String, movers: Array) -> Node:
	var view := SubViewport.new()
	view.size = SIZE
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(view)
	var stage: Node = add(dim, "Node", view)
	if dim.is_3d:
		var lens: Camera3D = add(dim, "Camera", stage)
		lens.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
		lens.set_orthogonal(SIZE.y, 1, 100)
		lens.position = Vector3(SIZE.x / 2.0, -SIZE.y / 2.0, 10)
	var body: Node = dim.make("Node")
	body.position = dim.vec(20, -ROWS[1] if dim.is_3d else ROWS[1])
	stage.add_child(body)
	movers.append(body)
	if way == "in place":
		smooth_under(dim, stage, {in_place = true})
	return smooth_under(dim, body) if way == "inserted" else body


func _walk(movers: Array) -> void:
	for mover: Node in movers:
		mover.position.x += SPEED


func _edge(image: Image, row: int) -> float:
	var background := image.get_pixel(SIZE.x - 1, row)
	for x in range(SIZE.x - 1, 0, -1):
		if difference(image.get_pixel(x, row), background) > 0.2:
			return x
	return NAN


## For each way, what the mixer goes by in each tick: the node's place, and the places that it was
## told of.
func _listen(dim: Dim, name: String, built_in: bool) -> Array:
	get_tree().physics_interpolation = built_in
	tick = 0
	var movers := []
	var nodes := []
	for way: String in WAYS:
		nodes.append(ClassDB.instantiate(name))
		if dim.is_3d:
			nodes[-1].set_script(Listener)
			nodes[-1].doppler_tracking = Camera3D.DOPPLER_TRACKING_PHYSICS_STEP
		_body(dim, way, movers).add_child(nodes[-1])
	var heard := [[], [], []]
	var on_tick := func() -> void:
		for index in nodes.size() if tick > WARM_UP else 0:
			var told: Dictionary = nodes[index].told if dim.is_3d else {}
			var last := range(-2, 1).map(
				func(it): return told.get(Engine.get_physics_frames() + it)
			)
			heard[index].append([nodes[index].global_position, last])
		_walk(movers)
	await play(TICKS, on_tick, _nothing)
	for body: Node in movers:
		body.get_viewport().free()
	return heard.map(func(all: Array) -> Array: return all.slice(0, TICKS - WARM_UP))
