@tool
extends RefCounted
## One use of "Smooth in Place": adds in-place nodes, and moves nothing.

const Kinds := preload("node_kinds.gd")
const Resets := preload("resets.gd")
const Skeletons := preload("skeletons.gd")

const DIMENSIONS: PackedStringArray = ["2D", "3D"]

## What the user has to know or finish by hand.
var notes := PackedStringArray()

var _root: Node
var _skeletons: Skeletons
## The classes of the new nodes, by the node that gets them.
var _additions := {}


static func applies_to(node: Node) -> bool:
	return not Kinds.is_smooth(node) and not _dimensions_of(node).is_empty()


## "2D", "3D", both or neither. Controls alone do not count, or every HUD would get a node.
static func _dimensions_of(node: Node) -> PackedStringArray:
	var nodes := node.find_children("*", "", true, false)
	nodes.append(node)
	var found := PackedStringArray()
	for dimension in DIMENSIONS:
		var is_in_world := func(it: Node) -> bool:
			return it.is_class("Node" + dimension) and not it is TouchScreenButton
		if nodes.any(is_in_world):
			found.append(dimension)
	# A root with nothing in it yet loads its levels later, and they may be of either kind.
	return DIMENSIONS if found.is_empty() and node.owner == null else found


func _init(root: Node, selected: Array[Node]) -> void:
	_root = root
	if selected.is_empty():
		selected = [root]
	var dimensions := PackedStringArray()
	for node in selected:
		var is_above := func(other: Node) -> bool: return other.is_ancestor_of(node)
		if not applies_to(node):
			_skip(node, "it has nothing to smooth. Select a body, or nothing for the whole scene")
		elif not selected.filter(applies_to).any(is_above):
			_plan(node)
			dimensions.append_array(_dimensions_of(node))
	_skeletons = Skeletons.new(root, selected)
	notes.append_array(_skeletons.notes)
	if not dimensions.is_empty():
		var resets := Resets.new(root, dimensions)
		resets.scan_folder()
		notes.append_array(resets.notes)


## Carries the plan out as one entry of the scene's history.
func commit(history: EditorUndoRedoManager, title: String) -> void:
	if _additions.is_empty() and _skeletons.is_empty():
		return
	history.create_action(title, UndoRedo.MERGE_DISABLE, _root)
	history.force_fixed_history()
	var added: Array[Node] = []
	for target: Node in _additions:
		for type: String in _additions[target]:
			var smooth: Node = ClassDB.instantiate(type)
			smooth.name = type
			smooth.set(&"in_place", true)
			smooth.set(&"find_jumps", true)
			# As the last child it leaves the indices of the others as scripts know them.
			history.add_do_method(target, &"add_child", smooth, true)
			history.add_do_property(smooth, &"owner", _root)
			history.add_do_reference(smooth)
			history.add_undo_method(target, &"remove_child", smooth)
			added.append(smooth)
	_skeletons.add_to(history)
	history.commit_action()
	if not added.is_empty():
		EditorInterface.get_selection().clear()
	for smooth in added:
		EditorInterface.get_selection().add_node(smooth)


func _plan(target: Node) -> void:
	for dimension in _dimensions_of(target):
		var smooth := _follower_of(target, "Smooth" + dimension)
		if smooth:
			_skip(target, '"%s" smooths it already' % _root.get_path_to(smooth))
		else:
			_additions.get_or_add(target, []).append("Smooth" + dimension)


## A camera's node that follows the target from afar does not count: it leaves the target as it is.
func _follower_of(target: Node, type: String) -> Node:
	for smooth in _root.find_children("*", type, true, false):
		var named: Node = smooth.get(&"target")
		var is_child := smooth.get_parent() == target
		var follows := named == target or (named == null and is_child)
		if follows and (smooth.get(&"in_place") or (is_child and Kinds.is_body(target))):
			return smooth
	return null


func _skip(node: Node, reason: String) -> void:
	var title := String(node.name) if node == _root else String(_root.get_path_to(node))
	notes.append('"%s" got no new node: %s.' % [title, reason])
