extends TestCase
## Which values can travel, and [code]state[/code] with the settings that need version 2.

const Carrier := preload("../../timed/network/carrier.gd")


func test_every_kind_of_plain_data_travels(dim: Dim) -> void:
	var typed_array: Array[Vector2i] = [Vector2i.ONE]
	var typed_dictionary: Dictionary[String, float] = {"a": 0.1}
	var values := [1 << 40, 0.1, "größe", ^"/a/b:c", typed_array, typed_dictionary, {1: [[2]]}]
	values += [PackedByteArray([1, 2, 3]), PackedStringArray(["a", "bcde"])]
	for type: int in range(TYPE_MAX):
		if type not in [TYPE_RID, TYPE_OBJECT, TYPE_CALLABLE, TYPE_SIGNAL]:
			var value: Variant = type_convert(null, type)
			if type >= TYPE_ARRAY:
				value.resize(3)
			values.append(value)
	var rigs := _pair(dim, [^".:anything"])
	for value: Variant in values:
		rigs[0].body.anything = value
		await _carry(rigs, 4)
		check_eq(var_to_str(rigs[1].body.anything), var_to_str(value))


func test_anything_else_gets_one_warning(dim: Dim) -> void:
	var deep := []
	for _level in 9:
		deep = [deep]
	var typed: Array[Node] = []
	for case: Array in [
		[self, "not plain data"],
		[[Callable()], "not plain data"],
		[typed, "not plain data"],
		[deep, "too deeply nested"],
		["a".repeat(20_000), "too large"],
		[Vector3(0, NAN, 0), "NaN"],
	]:
		var rigs := _pair(dim, [^".:anything", ^".:health"])
		rigs[0].body.anything = case[0]
		rigs[0].body.health = 3
		expect_warning(case[1])
		await _carry(rigs, 4)
		check_eq([rigs[1].body.anything, rigs[1].body.health], [null, 3])


func test_a_wrong_path_or_another_list_gets_one_warning(dim: Dim) -> void:
	var rigs := _pair(dim, [^".:health"])
	rigs[0].sync.properties.append(^"Nowhere:x")
	rigs[0].body.health = 3
	expect_warning('"Nowhere:x" leads to no node')
	expect_warning("the sender has another list")
	await _carry(rigs, 4)
	check_eq(rigs[1].body.health, 100)


func test_a_step_survives_the_loss_of_its_state(dim: Dim) -> void:
	var rigs := _pair(dim, [^".:animation"])
	await _carry(rigs, 3)
	for animation: StringName in [&"draw", &"shoot"]:
		rigs[0].body.animation = animation
		rigs[0].clock.advance(0.01)
		check_eq(rigs[0].sync.state[0], 2)
	await _carry(rigs, 4)
	check_eq(rigs[1].body.animations, [&"idle", &"draw", &"shoot"])


func test_state_is_of_version_1_only_at_the_defaults(dim: Dim) -> void:
	var rigs := _pair(dim, [])
	check_eq(rigs[0].sync.state[0], 1)
	rigs[0].body.position.x = 1.26
	rigs[0].sync.precision = 0.5
	await _carry(rigs, 1)
	check_eq(rigs[1].sync.state, rigs[0].sync.state, "a receiver passes it on")
	check_eq([rigs[1].sync.state[0], rigs[1].body.position.x], [2, 1.5])
	rigs[0].sync.precision = 0.0
	for index in 2:
		var deck: Node = dim.make("Node")
		deck.name = "Deck"
		deck.position.x = 10 * index
		rigs[index].body.add_sibling(deck)
	rigs[0].sync.relative_to = rigs[0].body.get_node("../Deck")
	await _carry(rigs, 14)
	check_near(rigs[1].body.position.x, 11.26)


func test_bad_settings_are_refused(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	for case: Array in [
		["precision", -1.0, "-1"],
		["precision", NAN, "NaN"],
		["predicted_by", -1, "-1"],
		["input_number", -2, "-2"],
		["relative_to", rig.body, "it moves"]
	]:
		var before: Variant = rig.sync.get(case[0])
		expect_error("%s: %s" % [case[0], case[2]])
		rig.sync.set(case[0], case[1])
		check_eq(rig.sync.get(case[0]), before)


## A sender and a receiver, each under a node of its own.
func _pair(dim: Dim, properties: Array[NodePath]) -> Array:
	var make := func(_index: int) -> SyncRig:
		var holder: Node = dim.make("Node")
		add_child(holder)
		var rig := SyncRig.new(dim, holder)
		rig.body.set_script(Carrier)
		rig.sync.properties = properties.duplicate()
		return rig
	return range(2).map(make)


func _carry(rigs: Array, count: int) -> void:
	for _step in count:
		rigs[0].clock.advance(0.05)
		rigs[1].sync.state = rigs[0].sync.state
		rigs[1].clock.advance(0.05)
		await frames()
	await frames()
