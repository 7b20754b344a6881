extends FollowCase
## The public interface, which games are written against and scenes store.

const CONSTANTS := {
	CHANNEL_TRANSLATION = 1,
	CHANNEL_ORIENTATION = 2,
	CHANNEL_SCALE = 4,
	MODE_INTERPOLATE = 0,
	MODE_EXTRAPOLATE = 1,
	MODE_CURVED = 2,
	DAMPING_NONE = 0,
	DAMPING_EXPONENTIAL = 1,
	DAMPING_SPRING = 2,
}


func test_defaults_and_constants(dim: Dim) -> void:
	var smooth = smooth_under(dim, add(dim))
	var properties := _properties(dim)
	for property: String in properties:
		check_eq(smooth.get(property), properties[property][0], property)
	check_eq([smooth.target, smooth.relative_to], [null, null])
	for constant: String in CONSTANTS:
		check_eq(
			ClassDB.class_get_integer_constant(smooth.get_class(), constant), CONSTANTS[constant]
		)


func test_the_twins_have_the_same_members() -> void:
	for list in ["property", "method", "signal"]:
		var names := ["Smooth2D", "Smooth3D"].map(_members.bind(list))
		check(not names[1].is_empty())
		check_eq(names[0].filter(func(it): return "pixel_" not in it), names[1], list)


func test_a_scene_keeps_every_property(dim: Dim) -> void:
	var root = add(dim)
	var other = add(dim, "Node", root)
	var properties := _properties(dim)
	var smooth = smooth_under(dim, root, {target = other, relative_to = root})
	for property: String in properties:
		smooth.set(property, properties[property][1])
	smooth.push_state(dim.identity)
	await frames(3)
	for node in [other, smooth]:
		node.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	var copy := scene.instantiate()
	for property: String in properties:
		check_eq(copy.get_child(1).get(property), properties[property][1], property)
	check_eq(copy.get_child(1).target, copy.get_child(0))
	check_eq(copy.get_child(1).relative_to, copy)
	check_eq(copy.get_child(1).top_level, false)
	copy.free()


func test_a_bad_value_gets_one_error_and_changes_nothing(dim: Dim) -> void:
	var smooth = smooth_under(dim, add(dim))
	var properties := _properties(dim)
	for property: String in properties:
		var good = properties[property][1]
		smooth.set(property, good)
		for bad in _bad_values(dim, property, good):
			expect_error(property + ": ")
			smooth.set(property, bad)
			check_eq(smooth.get(property), good, "%s after %s" % [property, bad])


func test_a_bad_argument_gets_one_error_and_changes_nothing(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	await ticks(3)
	var flat = dim.xform(dim.vec(5, 5), 0.0, dim.vec(0, 1, 1))
	for call: Array in [
		["teleport_to", dim.shift(NAN)],
		["teleport_to", dim.shift(1e30)],
		["warp", dim.shift(INF)],
		["warp", flat],
		["warp_all", null, dim.identity],
		["warp_all", self, flat],
		["teleport_through", flat, dim.shift(1)],
		["teleport_through", dim.shift(1), dim.shift(NAN)],
		["push_state", dim.shift(1)],
		["correct", flat, 0.1],
		["correct", dim.shift(1), -1.0],
		["start_from", null],
		["start_from", self],
		["snap_node", null],
		["get_drawn_transform", null],
		["get_drawn_transform", self],
	]:
		expect_error(call[0] + ": ")
		smooth.callv(call[0], call.slice(1))
	await play(5, _nothing, func(): check_eq(smooth.global_transform, dim.identity))
	check_eq([body.transform, jumps], [dim.identity, []])


func test_a_mistake_made_every_frame_is_reported_once(dim: Dim) -> void:
	var smooth = smooth_under(dim, add(dim))
	expect_error("max_speed: -1 is refused")
	await play(100, _nothing, func(): smooth.max_speed = -1)


func test_the_monitors_count_nodes_and_time(dim: Dim) -> void:
	var bodies := [add(dim), add(dim)]
	for body in bodies:
		smooth_under(dim, body)
	add(dim, "SmoothSync", bodies[1])
	await play(6, func(): bodies[0].position.x = tick, _nothing)
	var figures := ["nodes_" + dim.suffix.to_lower(), "moving_nodes", "network_nodes"]
	check_eq(figures.map(_monitor), [2.0, 1.0, 1.0])
	check(_monitor("frame_time_usec") > 0)


func test_properties_without_effect_are_hidden(dim: Dim) -> void:
	var smooth = smooth_under(dim, add(dim))
	var is_shown := func(property: String) -> bool:
		var found: Array = smooth.get_property_list().filter(func(it): return it.name == property)
		return found[0].usage & PROPERTY_USAGE_EDITOR != 0
	var optional := ["fraction", "max_speed", "damping_ratio"]
	check_eq(optional.map(is_shown), [false, false, false])
	smooth.damping_mode = Smooth3D.DAMPING_EXPONENTIAL
	check_eq(optional.map(is_shown), [false, true, false])
	smooth.damping_mode = Smooth3D.DAMPING_SPRING
	smooth.manual = true
	check_eq(optional.map(is_shown), [true, true, true])


func _monitor(figure: String) -> float:
	return Performance.get_custom_monitor("smooth/" + figure)


func _members(type: String, list: String) -> Array:
	var members: Array = ClassDB.call("class_get_%s_list" % list, type, true)
	return members.map(func(member: Dictionary): return member.name)


func _bad_values(dim: Dim, property: String, good: Variant) -> Array:
	if good is bool:
		return []
	if good is int:
		return [-1, 8, 1 << 40]
	var numbers := [NAN, INF, -INF, 1e30] + ([] if property == "offset" else [-1.0])
	if property == "fraction":
		numbers.append(1.5)
	return numbers if good is float else numbers.map(func(it): return dim.vec(0, it))


## Each property's default, and another value.
func _properties(dim: Dim) -> Dictionary:
	var properties := {
		enabled = [true, false],
		in_place = [false, true],
		live_moves = [true, false],
		find_jumps = [false, true],
		newest_step = [false, true],
		interpolated_channels = [7, 5],
		followed_channels = [7, 1],
		offset = [dim.vec(0, 0), dim.vec(1, -2, 3)],
		mode = [0, 2],
		teleport_distance = [0.0, 4.0],
		manual = [false, true],
		fraction = [0.0, 0.3],
		damping_mode = [0, 1],
		position_smooth_time = [dim.vec(0.1, 0.1, 0.1), dim.vec(0, 1, 2)],
		rotation_smooth_time = [0.1, 0.7],
		damping_ratio = [1.0, 0.3],
		max_speed = [0.0, 9.0],
		max_distance = [0.0, 2.0],
		dead_zone = [dim.vec(0, 0), dim.vec(3, 2, 1)],
	}
	var pixels := {pixel_snap = [false, true], pixel_grid = [0, 1]}
	return properties if dim.is_3d else properties.merged(pixels)
