@tool
extends RefCounted
## The node paths of a scene, recorded before nodes move so that they can be mended afterwards.
##
## Signal connections and exported nodes hold the node itself, and need no help.

const PathHolder := preload("path_holder.gd")
const PathInspector := preload("path_inspector.gd")

## Matches [code]$A/B[/code], [code]$"A/B"[/code] and [code]get_node("A/B")[/code].
const SCRIPT_PATH := r"""\$([\w/%]+)|(?:\$|(?<![.\w])get_node(?:_or_null)?\(\^?)["']([^"']+)["']"""

var _root: Node
var _holders: Array[PathHolder] = []
## Code is the user's to change, so these are only reported.
var _script_holders: Array[PathHolder] = []
var _script_path := RegEx.create_from_string(SCRIPT_PATH)


func _init(root: Node) -> void:
	_root = root
	_record_node(root)
	for node in root.find_children("*"):
		_record_node(node)


## Names something that moving [param node] would break beyond repair; empty if there is nothing.
func pin_of(node: Node) -> String:
	for holder in _holders:
		if holder.foreign_source and holder.crosses(node):
			return holder.foreign_source
	return ""


## The properties whose paths no longer lead to the nodes that they led to.
func repairs() -> Array[PathHolder]:
	var broken: Array[PathHolder] = []
	for holder in _holders:
		if holder.repair():
			broken.append(holder)
	return broken


func script_advice() -> PackedStringArray:
	var advice := PackedStringArray()
	for holder in _script_holders:
		if holder.repair():
			var paths := [holder.foreign_source, holder.value, holder.repaired_value()]
			var line := 'In %s, change the path "%s" to "%s".' % paths
			if line not in advice:
				advice.append(line)
	return advice


## The lines that may ask for the parent of a node which has just been moved: in its own script,
## and in those beneath it that ask another node for its parent.
static func parent_advice(moved: Node) -> PackedStringArray:
	var advice := PackedStringArray()
	for node: Node in [moved] + moved.find_children("*"):
		var script := node.get_script() as GDScript
		var lines := script.source_code.split("\n") if script else PackedStringArray()
		var use := "get_parent()" if node == moved else ".get_parent()"
		for index in lines.size():
			if use in lines[index].get_slice("#", 0):
				var words := [script.resource_path, index + 1, moved.name, moved.get_parent().name]
				advice.append(
					'In %s:%d, check get_parent(): the parent of "%s" is now "%s".' % words
				)
	return advice


func _record_node(node: Node) -> void:
	var is_saved_here := _root in [node, node.owner] or _root.is_editable_instance(node.owner)
	var source := "" if is_saved_here else node.owner.scene_file_path
	var animated: Node = node.get_node_or_null(node.root_node) if node is AnimationMixer else null
	var visited: Array[Resource] = []
	for property in _stored(node, [TYPE_NODE_PATH, TYPE_ARRAY, TYPE_DICTIONARY]):
		var base := animated if property == &"root_motion_track" else node
		if PathInspector.is_path_list(node, property):
			base = node.get_parent()
		_record(node, property, base, source)
	for property in _stored(node, [TYPE_OBJECT]):
		_record_resource(node.get(property) as Resource, animated, visited)

	if animated:
		var mixer := node as AnimationMixer
		for animation_name in mixer.get_animation_list():
			var animation := mixer.get_animation(animation_name)
			for track in animation.get_track_count():
				_record(animation, "tracks/%d/path" % track, animated, _source_of(animation))
	if node is MultiplayerSynchronizer:
		_record(node, &"replication_config", node.get_node_or_null(node.root_path), source)
	if node.get_script() is GDScript:
		_record_script(node, node.get_script())


func _record_resource(resource: Resource, animated: Node, visited: Array[Resource]) -> void:
	if resource == null or resource in visited:
		return
	visited.append(resource)
	if resource is ViewportTexture:
		_record(resource, &"viewport_path", resource.get_local_scene(), _source_of(resource))
	elif resource is AnimationNode:
		_record(resource, &"filters", animated, _source_of(resource))
	for property in _stored(resource, [TYPE_OBJECT]):
		_record_resource(resource.get(property) as Resource, animated, visited)


func _record_script(node: Node, script: Script) -> void:
	while script:
		for found in _script_path.search_all(script.source_code):
			var line := script.source_code.count("\n", 0, found.get_start() + 1) + 1
			var path := NodePath(found.get_string(1) + found.get_string(2))
			var holder := PathHolder.new(script, &"", path, node)
			holder.foreign_source = "%s:%d" % [script.resource_path, line]
			_script_holders.append(holder)
		script = script.get_base_script()


func _record(object: Object, property: StringName, base: Node, source: String) -> void:
	if base:
		var holder := PathHolder.new(object, property, object.get(property), base)
		holder.foreign_source = source
		if holder.has_paths():
			_holders.append(holder)


## The file of a resource that other scenes may share; empty for one that is part of this scene.
func _source_of(resource: Resource) -> String:
	var file := resource.resource_path.get_slice("::", 0)
	return "" if file == _root.scene_file_path else file


func _stored(object: Object, types: Array[int]) -> Array[StringName]:
	var names: Array[StringName] = []
	for property in object.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.type in types:
			names.append(property.name)
	return names
