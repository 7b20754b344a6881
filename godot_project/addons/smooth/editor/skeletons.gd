@tool
extends RefCounted
## The part of an editor action that gives a SmoothSkeleton3D to each skeleton that needs one.
##
## Make one for the selected nodes, show its [member notes], and call [method add_to] between the
## history's [code]create_action()[/code] and [code]commit_action()[/code].

const MODIFIER := &"SmoothSkeleton3D"

## What the user has to finish by hand.
var notes := PackedStringArray()

var _root: Node
var _skeletons: Array[Skeleton3D] = []


## Whether selecting this node can lead to a modifier.
static func applies_to(node: Node) -> bool:
	return not _skeletons_of(node).is_empty()


## The skeletons at or beneath the node or, for a part of a ragdoll, the one above it.
static func _skeletons_of(node: Node) -> Array[Node]:
	var above := node
	while above is PhysicalBone3D or above is PhysicalBoneSimulator3D:
		above = above.get_parent()
	var found := node.find_children("*", "Skeleton3D", true, false)
	if above is Skeleton3D:
		found.append(above)
	return found


func _init(root: Node, selected: Array[Node]) -> void:
	_root = root
	var seen: Array[Node] = []
	for node in selected:
		for skeleton: Skeleton3D in _skeletons_of(node):
			if skeleton not in seen and skeleton.find_children("*", MODIFIER, false).is_empty():
				seen.append(skeleton)
				# What a script does to the bones cannot be seen here, so the user may insist.
				if skeleton in selected or _is_posed_in_ticks(skeleton):
					_plan(skeleton)


func is_empty() -> bool:
	return _skeletons.is_empty()


func add_to(history: EditorUndoRedoManager) -> void:
	for skeleton in _skeletons:
		var modifier: Node = ClassDB.instantiate(MODIFIER)
		modifier.name = MODIFIER
		history.add_do_method(skeleton, &"add_child", modifier, true)
		history.add_do_property(modifier, &"owner", _root)
		history.add_do_reference(modifier)
		history.add_undo_method(skeleton, &"remove_child", modifier)


func _plan(skeleton: Skeleton3D) -> void:
	if _root in [skeleton, skeleton.owner] or _root.is_editable_instance(skeleton.owner):
		_skeletons.append(skeleton)
	else:
		var note := (
			'"%s" needs a %s, but belongs to another scene. Use the action in that scene, or turn '
			+ 'on Editable Children for "%s" and use it again.'
		)
		notes.append(note % [_root.get_path_to(skeleton), MODIFIER, skeleton.owner.name])


func _is_posed_in_ticks(skeleton: Skeleton3D) -> bool:
	if skeleton.find_children("*", "PhysicalBone3D", true, false):
		return true
	if skeleton.modifier_callback_mode_process == Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_PHYSICS:
		return true
	for mixer: AnimationMixer in _root.find_children("*", "AnimationMixer", true, false):
		var in_ticks := AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
		if mixer.callback_mode_process == in_ticks and _animates(mixer, skeleton):
			return true
	return false


func _animates(mixer: AnimationMixer, skeleton: Skeleton3D) -> bool:
	var animated := mixer.get_node_or_null(mixer.root_node)
	for title in mixer.get_animation_list() if animated else PackedStringArray():
		var animation := mixer.get_animation(title)
		for track in animation.get_track_count():
			var path := animation.track_get_path(track)
			if path.get_subname_count() > 0 and animated.get_node_or_null(path) == skeleton:
				return true
	return false
