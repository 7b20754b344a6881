extends Node
## The bytes that a node takes on the library's heap, which counts them itself.

const Crowd := preload("crowd.gd")
const COUNT := 10_000
## Ten ticks, after which whatever can rest does.
const SETTLING := 24


func measure(title: String, is_3d: bool) -> void:
	var first := Crowd.new(Crowd.Setup.new(is_3d, 1))
	add_child(first)
	await _frames(SETTLING)
	var before := _monitor("memory_bytes")
	var few := await _allocations_per_frame()
	print("%s memory, in bytes for each Smooth node" % title)
	var bare := Crowd.Setup.new(is_3d, COUNT).with({has_visuals = false})
	var setups := {
		"moving": bare,
		"resting": bare.with({moving = 0}),
		"paused": bare.with({moving = 0, state = "paused"}),
		"in place": bare.with({way = Crowd.Way.IN_PLACE}),
		"damped": bare.with({settings = {damping_mode = Smooth3D.DAMPING_SPRING}}),
		"with a visual": bare.with({has_visuals = true}),
	}
	var many := 0.0
	for state: String in setups:
		var crowd := Crowd.new(setups[state] as Crowd.Setup)
		add_child(crowd)
		await _frames(1)
		var when_new := (_monitor("memory_bytes") - before) / COUNT
		await _frames(SETTLING)
		var later := (_monitor("memory_bytes") - before) / COUNT
		print("  %-18s %6.0f when new, %6.0f later" % [state, when_new, later])
		many = maxf(many, await _allocations_per_frame())
		crowd.free()
		await _frames(SETTLING)
	var level := Crowd.new(bare.with({way = Crowd.Way.ONE_NODE, moving = 0}))
	add_child(level)
	await _frames(SETTLING)
	print("  %-18s %6.0f" % ["a still part", (_monitor("memory_bytes") - before) / COUNT])
	level.free()
	await _frames(SETTLING)
	print("  %.0f in all stay when they have been freed" % (_monitor("memory_bytes") - before))
	print("  allocations a frame: %.1f with one node, %.1f with 10,000" % [few, many])
	first.free()


func _allocations_per_frame() -> float:
	var before := _monitor("allocations")
	await _frames(SETTLING)
	return (_monitor("allocations") - before) / SETTLING


func _monitor(figure: String) -> float:
	return Performance.get_custom_monitor("smooth/" + figure)


func _frames(count: int) -> void:
	for _frame in count:
		await get_tree().process_frame
