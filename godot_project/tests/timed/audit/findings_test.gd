extends AuditCase
## What a finding tells.

const COIN := "res://tests/timed/audit/coin.gd"


func test_instances_of_a_scene_share_one_finding(dim: Dim) -> void:
	get_tree().physics_interpolation = false
	var model: Node = dim.make("Node")
	model.name = "Coin"
	model.set_script(load(COIN))
	look(dim, model).owner = model
	var scene := PackedScene.new()
	scene.pack(model)
	scene.resource_path = "res://coin.tscn"
	model.free()
	for index in 5:
		var coin := scene.instantiate()
		coin.step = 0.7 + 0.1 * index
		add_child(coin)
	expect_warning("SmoothAudit: unsmoothed")
	await run(_nothing)
	var findings := audit.get_findings()
	if check_eq(findings.size(), 1):
		var found := findings[0]
		check_eq([found.scene, found.script, found.count], ["res://coin.tscn", COIN, 5])
		check_near(found.pixels, 1.1, 1e-3, "the longest step, at any frame rate")


func test_findings_outlast_their_node_and_the_audit_stops_outside_the_tree(dim: Dim) -> void:
	get_tree().physics_interpolation = false
	var first: Node = thing(dim, "First")
	expect_warning("SmoothAudit: unsmoothed")
	await run(func() -> void: first.position.x = path(tick))
	first.free()
	remove_child(audit)
	var second: Node = thing(dim, "Second")
	await run(func() -> void: second.position.x = path(tick))
	var findings := audit.get_findings()
	audit.free()
	if check_eq(findings.size(), 1):
		check_eq([findings[0].node, findings[0].cause], [null, &"unsmoothed"])
		check('/First" moves in physics ticks' in findings[0].advice, findings[0].advice)
