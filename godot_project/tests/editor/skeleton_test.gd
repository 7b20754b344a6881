@tool
extends EditorTestCase
## Which skeletons the insert action gives a SmoothSkeleton3D.


func test_a_ragdoll_gets_the_modifier_whatever_part_of_it_is_selected() -> void:
	var root := await open(store(_character(Node3D.new(), true)))
	var before := save()
	for selected: String in [".", "Skeleton", "Skeleton/Simulator", "Skeleton/Simulator/Bone"]:
		await insert_under([root.get_node(selected)])
		check_eq(save().count('type="Smooth'), 1, selected)
		var modifiers := root.get_node("Skeleton").find_children("*", "SkeletonModifier3D", false)
		check_eq(modifiers[-1].get_class(), "SmoothSkeleton3D", "it is last")
		await insert_under([root.get_node(selected)])
		check_eq(save().count('type="Smooth'), 1, "only once")
		dialog().hide()
		await choose("Undo")
		check_eq(save(), before, "undone")


func test_a_body_with_a_ragdoll_gets_both_nodes() -> void:
	var root := await open(store(_character(CharacterBody3D.new(), true)))
	var before := save()
	await insert_under([root, root.find_child("Bone")])
	var after := save()
	check(root.has_node("Smooth3D/Skeleton/SmoothSkeleton3D"))
	check_eq(after.count('type="Smooth'), 2)
	check_eq(dialog_text(), "")
	await choose("Undo")
	check_eq(save(), before, "undone")
	await choose("Redo")
	check_eq(save(), after, "redone")


func test_an_animation_needs_it_only_in_physics_mode() -> void:
	for mode: int in [0, 1]:
		var root := _character(CharacterBody3D.new(), false)
		var animation := Animation.new()
		animation.track_set_path(animation.add_track(Animation.TYPE_POSITION_3D), "Skeleton:hip")
		var player: AnimationPlayer = add(root, AnimationPlayer.new(), "Player")
		player.callback_mode_process = mode
		player.add_animation_library("", AnimationLibrary.new())
		player.get_animation_library("").add_animation("walk", animation)
		await insert_under([await open(store(root))])
		var in_ticks := mode == AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
		check_eq('type="SmoothSkeleton3D"' in save(), in_ticks)


func test_a_skeleton_of_another_scene_gets_a_note() -> void:
	var root: Node = add(null, Node3D.new(), "Level")
	add(root, load(store(_character(Node3D.new(), true))).instantiate(), "Model")
	await insert_under([await open(store(root))])
	check('"Model/Skeleton" needs a SmoothSkeleton3D' in dialog_text())
	check('type="Smooth' not in save())


func _character(root: Node, has_ragdoll: bool) -> Node:
	var skeleton: Skeleton3D = add(add(null, root, "Character"), Skeleton3D.new(), "Skeleton")
	skeleton.add_bone("hip")
	add(skeleton, MeshInstance3D.new(), "Skin")
	if has_ragdoll:
		var simulator: Node = add(skeleton, PhysicalBoneSimulator3D.new(), "Simulator")
		var bone: Node = add(simulator, PhysicalBone3D.new(), "Bone")
		bone.set("bone_name", "hip")
		add(bone, CollisionShape3D.new(), "Shape")
	return root
