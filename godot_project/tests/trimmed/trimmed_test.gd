extends TestCase
## Runs in export templates that lack classes, so it names none that a 2D game could do without.

var _body := Node2D.new()


class Probe:
	extends RigidBody2D

	var marker := Node2D.new()
	var gaps := []

	func _integrate_forces(_state: PhysicsDirectBodyState2D) -> void:
		gaps.append(marker.global_position.distance_to(global_position))


func _ready() -> void:
	add_child(_body)


func _physics_process(_delta: float) -> void:
	_body.position.x += 1


func test_a_class_can_be_made_or_gets_one_error() -> void:
	var bases := {Smooth3D = "Node3D", SmoothSkeleton3D = "SkeletonModifier3D"}
	var others := ["Smooth2D", "SmoothSync2D", "SmoothSync3D", "SmoothProperties", "SmoothAudit"]
	for type: String in bases.keys() + others + ["SmoothPixelView"]:
		var has_base := ClassDB.class_exists(bases.get(type, "Node"))
		if not has_base:
			expect_error("%s: this build of Godot has no %s" % [type, bases[type]])
		var node: Node = ClassDB.instantiate(type)
		check_eq(node != null, has_base, type)
		if node:
			node.free()


func test_an_inserted_node_is_a_tick_behind() -> void:
	for engine_interpolates: bool in [false, true]:
		get_tree().physics_interpolation = engine_interpolates
		var smooth := Smooth2D.new()
		_body.add_child(smooth)
		await _check_behind(func(): return smooth.global_position.x)
		smooth.free()


func test_the_whole_game_is_smoothed_with_its_camera_and_lights() -> void:
	ProjectSettings.set_setting("smooth/whole_game/enabled", true)
	var view := SmoothPixelView.new()
	view.stretch_shrink = 4
	view.size = Vector2(64, 64)
	view.add_child(SubViewport.new())
	add_child(view)
	_body.reparent(view.get_child(0))
	for node: Node in [Camera2D.new(), Sprite2D.new(), PointLight2D.new(), CPUParticles2D.new()]:
		_body.add_child(node)
	add_child(SmoothAudit.new())
	await _check_behind(func(): return Smooth2D.get_drawn_transform(_body).origin.x)


func test_a_property_is_blended() -> void:
	var properties := SmoothProperties.new()
	properties.properties = [^".:position:x"]
	_body.add_child(properties)
	await _check_behind(func(): return properties.get_drawn_value(^".:position:x"))


func test_a_tick_ends_after_its_tweens_and_before_the_step() -> void:
	var probe := Probe.new()
	probe.linear_velocity = Vector2(60, 0)
	probe.add_child(Smooth2D.new())
	probe.get_child(0).add_child(probe.marker)
	add_child(probe)
	set_physics_process(false)
	var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(_body, "position:x", 600, 10)
	var smooth := Smooth2D.new()
	_body.add_child(smooth)
	await _check_behind(func(): return smooth.global_position.x)
	check(probe.gaps.size() > 10)
	check_near(probe.gaps.max(), 0, 1e-4, "in _integrate_forces the node is on its body")


func test_snapshots_are_played_back_without_multiplayer() -> void:
	var sync := SmoothSync2D.new()
	sync.replicate = false
	var puppet := Node2D.new()
	puppet.add_child(sync)
	add_child(puppet)
	for tick in 40:
		sync.push_snapshot(tick / 60.0, Transform2D(0, Vector2(tick, 0)))
		await ticks()
	check(puppet.position.x > 10 and puppet.position.x < 41, str(puppet.position))


func test_replication_works_or_gets_one_error() -> void:
	if not ClassDB.class_exists("SceneMultiplayer"):
		expect_error("is not a SceneMultiplayer")
	_body.add_child(SmoothSync2D.new())
	await ticks(70)
	check(_body.position.x >= 69, "the game goes on")


## [param picture] gives the x at which the body is drawn.
func _check_behind(picture: Callable) -> void:
	await ticks(3)
	for _frame in 40:
		await frames(1)
		await get_tree().create_timer(0.0).timeout
		# A headless engine never draws.
		RenderingServer.frame_pre_draw.emit()
		RenderingServer.frame_post_draw.emit()
		var behind := 1.0 - Engine.get_physics_interpolation_fraction()
		check_near(picture.call(), _body.position.x - behind)
