extends SkeletonCase
## SmoothSkeleton3D with bones that scripts, animations and modifiers pose.

const RATE := 0.2


## Turns the first bone by the time that it is given, as a solver with a state of its own would.
class Turner:
	extends SkeletonModifier3D

	var angle := 0.0

	func _process_modification_with_delta(delta: float) -> void:
		angle += delta * 60 * RATE
		get_skeleton().set_bone_pose_rotation(0, Quaternion(Vector3.BACK, angle))


func test_bones_move_evenly_and_ticks_see_the_simulation() -> void:
	for mode: int in MODES:
		await build(mode)
		await play(
			20,
			func() -> void:
				check_near(hand.transform, _hand_at(tick - 1), 1e-5, "the attachment in a tick")
				check_near(skeleton.get_bone_global_pose(2), _hand_at(tick - 1), 1e-5)
				_turn(),
			_check_even
		)
		var last := _hand_at(tick)
		await play(3, _nothing, func() -> void: check_near(skin[2], last, 1e-5, "at rest"))


func test_an_animation_in_physics_mode() -> void:
	for mode: int in MODES:
		for kind: String in ["AnimationPlayer", "AnimationTree"]:
			await build(mode)
			_animate(kind)
			var steps: Array[float] = []
			var note := func() -> void: steps.append(skin[0].origin.y - shown_tick())
			await play(3, _nothing, _nothing)
			await play(20, _nothing, note)
			check_near(steps.min(), steps.max(), 1e-4, "a unit in each tick, with " + kind)


func test_a_modifier_in_physics_mode() -> void:
	var turner := Turner.new()
	await build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_PHYSICS, [turner])
	await play(1, _nothing, _nothing)
	var ahead := turner.angle / RATE - tick
	await play(
		20, _nothing, func() -> void: check_near(skin[2], _hand_at(shown_tick() + ahead), 1e-4)
	)


func test_a_bone_that_is_posed_in_frames_is_left_as_it_is() -> void:
	for mode: int in MODES:
		await build(mode)
		var place := func() -> Vector3: return Vector3(1, Engine.get_process_frames() % 7, 0)
		await play(
			20,
			_turn,
			func() -> void:
				check_near(skin[0].basis, _hand_at(shown_tick()).basis, 1e-4, "its parent")
				check_near((skin[1].inverse() * skin[2]).origin, place.call(), 1e-4),
			func() -> void: skeleton.set_bone_pose_position(2, place.call())
		)


func test_a_pose_from_just_before_a_tick_is_not_taken_for_the_ticks() -> void:
	await build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_IDLE)
	var events := Node.new()
	var script := GDScript.new()
	script.source_code = "extends Node\nsignal heard\nfunc _input(_e): heard.emit()"
	script.reload()
	events.set_script(script)
	events.heard.connect(func() -> void: skeleton.set_bone_pose_position(0, Vector3.UP * tick))
	add_child(events)
	await play(
		20,
		func() -> void:
			var event := InputEventAction.new()
			event.action = "ui_accept"
			Input.parse_input_event(event),
		func() -> void: check_near(skin[0].origin, skeleton.get_bone_pose_position(0), 1e-5)
	)


func test_a_snap_before_or_after_the_pose_is_a_cut() -> void:
	for mode: int in MODES:
		await build(mode)
		await play(
			24,
			func() -> void:
				if tick % 4 == 0:
					smooth.snap()
				_turn()
				if tick % 4 == 1:
					smooth.snap(),
			func() -> void:
				check_near(skin[2], _hand_at(tick if tick % 4 < 2 else shown_tick()), 1e-4)
		)


func test_a_jump_of_the_body_is_a_cut() -> void:
	await build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_IDLE)
	var node := Smooth3D.new()
	node.in_place = true
	body.add_child(node)
	await play(
		24,
		func() -> void:
			_turn()
			if tick % 5 == 0:
				node.snap_to_target(),
		func() -> void: check_near(skin[2], _hand_at(shown_tick() if tick % 5 else tick), 1e-4)
	)


func test_scripts_find_an_attachment_where_it_was_last_drawn() -> void:
	await build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_IDLE)
	await play(3, _turn, _nothing)
	var drawn := []
	await play(
		12,
		_turn,
		func() -> void: drawn.append(hand.transform),
		func() -> void: check(drawn.is_empty() or hand.transform == drawn[-1])
	)


func test_a_pause_holds_the_skin() -> void:
	for mode: int in MODES:
		await build(mode)
		await play(5, _turn, _nothing)
		var held := skin[2]
		get_tree().paused = true
		await play(7, _nothing, func() -> void: check_eq([skin[2], hand.transform], [held, held]))
		get_tree().paused = false


func test_it_can_be_switched_off_and_the_skeleton_can_grow() -> void:
	await build(Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_IDLE)
	await play(4, _turn, _check_even)
	smooth.active = false
	await play(4, _turn, func() -> void: check_near(skin[2], _hand_at(tick), 1e-5))
	smooth.active = true
	skeleton.add_bone("late")
	await play(1, _turn, _nothing)
	await play(4, _turn, _check_even)


func _turn() -> void:
	skeleton.set_bone_pose_rotation(0, Quaternion(Vector3.BACK, tick * RATE))


func _check_even() -> void:
	check_near(skin[2], _hand_at(shown_tick()), 1e-4, "the skin")
	check_near(hand.transform, skin[2], 1e-6, "the attachment")


func test_an_attachment_that_leaves_is_left_alone() -> void:
	for mode: int in MODES:
		for is_dropped: bool in [false, true]:
			await build(mode)
			var other := Skeleton3D.new()
			["bone0", "bone1", "bone2"].map(other.add_bone)
			other.set_bone_pose_position(2, Vector3.LEFT * 50)
			body.add_child(other)
			await play(4, _turn, _nothing)
			hand.reparent(body if is_dropped else other)
			hand.transform = other.get_bone_pose(2)
			var stays := func() -> void: check_eq(hand.transform, other.get_bone_pose(2))
			var move := func() -> void:
				stays.call()
				_turn()
			await play(6, move, stays)


func test_an_attachment_outside_the_skeleton_is_on_the_simulated_bone_in_ticks() -> void:
	for mode: int in MODES:
		await build(mode)
		body.position.y = 5
		var outside := BoneAttachment3D.new()
		add_child(outside)
		outside.use_external_skeleton = true
		outside.external_skeleton = outside.get_path_to(skeleton)
		outside.bone_name = "bone2"
		var agrees := func() -> void:
			check_near(outside.global_transform, hand.global_transform, 1e-5)
		var move := func() -> void:
			agrees.call()
			_turn()
		await play(3, _turn, _nothing)
		await play(10, move, agrees)
		outside.free()


func _hand_at(time: float) -> Transform3D:
	var shoulder := Transform3D(Basis(Vector3.BACK, time * RATE), Vector3.RIGHT)
	return shoulder.translated_local(Vector3(2, 0, 0))


## Lifts the first bone by a unit in each tick.
func _animate(kind: String) -> void:
	var animation := Animation.new()
	animation.length = 10
	var track := animation.add_track(Animation.TYPE_POSITION_3D)
	animation.track_set_path(track, "%s:bone0" % skeleton.name)
	animation.position_track_insert_key(track, 0, Vector3.ZERO)
	animation.position_track_insert_key(track, 10, Vector3.UP * 600)
	var library := AnimationLibrary.new()
	library.add_animation("lift", animation)
	var mixer: AnimationMixer = ClassDB.instantiate(kind)
	mixer.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	mixer.add_animation_library("", library)
	if mixer is AnimationTree:
		mixer.tree_root = AnimationNodeAnimation.new()
		mixer.tree_root.animation = "lift"
	else:
		mixer.autoplay = "lift"
	body.add_child(mixer)
