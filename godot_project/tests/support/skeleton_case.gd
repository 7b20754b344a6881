class_name SkeletonCase
extends FollowCase
## The base of the suites on SmoothSkeleton3D: it builds an arm of three bones, each a unit along
## x from its parent, and notes the poses that its skin is given.

const MODES := [
	Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_IDLE,
	Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_PHYSICS
]

var body: Node3D
var skeleton: Skeleton3D
var smooth: SmoothSkeleton3D
## Follows the last bone.
var hand: BoneAttachment3D
## The bones' poses in the skeleton's space, as the skin last got them.
var skin: Array[Transform3D] = []


## [param modifiers] go before the Smooth one.
func build(mode: int, modifiers: Array[Node] = [], is_smoothed := true) -> void:
	if body:
		body.free()
	tick = 0
	body = CharacterBody3D.new()
	body.process_mode = PROCESS_MODE_PAUSABLE
	body.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	skeleton = Skeleton3D.new()
	skeleton.modifier_callback_mode_process = mode
	for bone in 3:
		skeleton.add_bone("bone%d" % bone)
		skeleton.set_bone_parent(bone, bone - 1)
		skeleton.set_bone_rest(bone, Transform3D(Basis(), Vector3.RIGHT))
	skeleton.reset_bone_poses()
	skeleton.skeleton_updated.connect(_note_skin)
	for modifier in modifiers:
		skeleton.add_child(modifier)
	if is_smoothed:
		smooth = SmoothSkeleton3D.new()
		skeleton.add_child(smooth)
	hand = BoneAttachment3D.new()
	hand.bone_name = "bone2"
	skeleton.add_child(hand)
	body.add_child(skeleton)
	add_child(body)
	await frames(2)


func _note_skin() -> void:
	skin.assign(range(3).map(skeleton.get_bone_global_pose))
