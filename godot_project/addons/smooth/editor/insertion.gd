@tool
extends RefCounted
## One use of the insert action: decides what moves, and does and undoes it.

const Kinds := preload("node_kinds.gd")
const References := preload("references.gd")
const Resets := preload("resets.gd")
const Skeletons := preload("skeletons.gd")

## What the user has to know or finish by hand.
var notes := PackedStringArray()

var _root: Node
var _references: References
var _skeletons: Skeletons
## The nodes that this scene itself declares; only they can be given another parent.
var _local_nodes: Array[Node] = []
var _steps: Array[Step] = []


## One new Smooth node, and the children of [member parent] that go beneath it.
class Step:
	var parent: Node
	var smooth: Node
	var visuals: Array[Node]
	var indices: PackedInt32Array

	func _init(new_parent: Node, children: Array[Node]) -> void:
		parent = new_parent
		visuals = children
		smooth = ClassDB.instantiate(&"Smooth3D" if parent is Node3D else &"Smooth2D")
		smooth.name = smooth.get_class()
		for visual in visuals:
			indices.append(visual.get_index())
			# These two reach a child only if every node on the way passes them on.
			if visual is CanvasItem:
				smooth.set(&"y_sort_enabled", parent.get(&"y_sort_enabled"))
				if visual.get(&"use_parent_material"):
					smooth.set(&"use_parent_material", true)

	func apply(root: Node) -> void:
		parent.add_child(smooth, true)
		smooth.owner = root
		if not visuals.is_empty():
			parent.move_child(smooth, indices[0])
		for visual in visuals:
			visual.reparent(smooth, false)

	func revert() -> void:
		for visual in visuals:
			visual.reparent(parent, false)
		parent.remove_child(smooth)
		for i in visuals.size():
			parent.move_child(visuals[i], indices[i])


static func applies_to(node: Node) -> bool:
	return Kinds.is_body(node) or Skeletons.applies_to(node)


func _init(root: Node, selected: Array[Node]) -> void:
	_root = root
	_skeletons = Skeletons.new(root, selected)
	notes.append_array(_skeletons.notes)
	_references = References.new(root)
	_find_local_nodes()
	var visited: Array[Node] = []
	for body: Node in selected.filter(Kinds.is_body):
		if Kinds.find(body, Kinds.is_visual) or Kinds.find(body, Kinds.is_smooth):
			_plan(body, visited)
		else:
			_steps.append(Step.new(body, []))
	if _steps.is_empty() and _skeletons.is_empty() and notes.is_empty():
		notes.append("The selected bodies have no visuals left to move beneath a Smooth node.")


## Carries the plan out as one entry of the scene's history.
func commit(history: EditorUndoRedoManager, title: String) -> void:
	if _steps.is_empty() and _skeletons.is_empty():
		return
	# A trial run shows which paths no longer lead where they did.
	_apply()
	var changes := _references.repairs()
	notes.append_array(_references.script_advice())
	for step in _steps:
		for visual in step.visuals:
			notes.append_array(References.parent_advice(visual))
	_revert()
	if _steps and not ProjectSettings.get_setting("physics/common/physics_interpolation"):
		var dimension := _steps[0].smooth.get_class().right(2)
		notes.append_array(Resets.new(_root, [dimension]).notes)

	history.create_action(title, UndoRedo.MERGE_DISABLE, _root)
	history.force_fixed_history()
	history.add_do_method(self, &"_apply")
	history.add_undo_method(self, &"_revert")
	for step in _steps:
		history.add_do_reference(step.smooth)
	for change in changes:
		history.add_do_property(change.holder, change.property, change.repaired_value())
		history.add_undo_property(change.holder, change.property, change.value)
	_skeletons.add_to(history)
	history.commit_action()


func _apply() -> void:
	for step in _steps:
		step.apply(_root)


func _revert() -> void:
	for step in _steps:
		step.revert()


func _plan(parent: Node, visited: Array[Node]) -> void:
	if parent in visited:
		return
	visited.append(parent)
	var moved: Array[Node] = []
	for child in parent.get_children():
		if not Kinds.shares_space(child):
			continue
		var anchor := child if Kinds.needs_parent(child) else Kinds.find(child, _is_anchor)
		if not Kinds.find(child, _needs_smoothing):
			# A camera finds its markers by paths, which hold if the two move together.
			if Kinds.is_marker(child) and not anchor and _obstacle(child).is_empty():
				moved.append(child)
		elif anchor and not Kinds.is_visual(child) and child in _local_nodes:
			# A wheel with its mesh, say, gets a node of its own.
			_plan(child, visited)
		elif anchor and child in _local_nodes:
			var cure := "Move that one out from under it and try again"
			_leave(child, '"%s" must not go beneath a Smooth node. %s' % [anchor.name, cure])
		elif _obstacle(child):
			_leave(child, _obstacle(child))
		else:
			moved.append(child)
	if moved.any(func(child: Node) -> bool: return Kinds.find(child, _needs_smoothing) != null):
		_steps.append(Step.new(parent, moved))


## Why this scene cannot give the node another parent; empty if it can.
func _obstacle(node: Node) -> String:
	if node not in _local_nodes:
		return "it belongs to another scene. Insert the node in that scene, or use Smooth in Place"
	var pin := _references.pin_of(node)
	return "a path in %s would break, and is not this scene's to change" % pin if pin else ""


func _needs_smoothing(node: Node) -> bool:
	var above := node
	while above != _root and not Kinds.is_smooth(above):
		above = above.get_parent()
	return Kinds.is_visual(node) and not Kinds.is_smooth(above)


func _is_anchor(node: Node) -> bool:
	return Kinds.is_simulated(node) or Kinds.is_smooth(node)


func _leave(node: Node, reason: String) -> void:
	notes.append('"%s" was not moved: %s.' % [_root.get_path_to(node), reason])


## Only a packed scene tells its own nodes from inherited ones: these have no type in it.
func _find_local_nodes() -> void:
	var scene := PackedScene.new()
	scene.pack(_root)
	var state := scene.get_state()
	for i in state.get_node_count():
		if state.get_node_type(i) or state.get_node_instance(i):
			_local_nodes.append(_root.get_node(state.get_node_path(i)))
