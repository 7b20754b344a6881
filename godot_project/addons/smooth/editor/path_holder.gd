@tool
extends RefCounted
## A property that holds node paths, with the nodes that they led to when it was recorded.

var holder: Object
var property: StringName
## As recorded: a path, or an array, dictionary or replication config with paths in it.
var value: Variant
## The other file that the paths are stored in, if any.
var foreign_source := ""

## The node that the paths start from.
var _base: Node
## Both by path.
var _targets := {}
var _replacements := {}


func _init(object: Object, name: StringName, recorded: Variant, base: Node) -> void:
	holder = object
	property = name
	value = recorded
	_base = base
	_map(value, _record)


func has_paths() -> bool:
	return not _targets.is_empty()


## Whether a path leads into or out of the branch at [param top].
func crosses(top: Node) -> bool:
	var is_inside := func(node: Node) -> bool: return node == top or top.is_ancestor_of(node)
	for path: NodePath in _targets:
		var is_unique_name := String(path).begins_with("%")
		if not is_unique_name and is_inside.call(_base) != is_inside.call(_targets[path]):
			return true
	return false


## Works out new paths for the tree as it is now, and returns whether any was needed.
func repair() -> bool:
	for path: NodePath in _targets:
		if _base.get_node_or_null(path) != _targets[path]:
			var text := String(_base.get_path_to(_targets[path]))
			if path.get_subname_count() > 0:
				text += ":" + path.get_concatenated_subnames()
			_replacements[path] = NodePath(text)
	return not _replacements.is_empty()


func repaired_value() -> Variant:
	return _map(value, func(path: NodePath) -> NodePath: return _replacements.get(path, path))


func _record(path: NodePath) -> NodePath:
	if not path.is_absolute() and _base.has_node(path):
		_targets[path] = _base.get_node(path)
	return path


## A copy of [param item] with each path in it passed through [param change].
func _map(item: Variant, change: Callable) -> Variant:
	if item is NodePath:
		return change.call(item)
	# An animation node keeps its filters as text.
	if item is String and holder is AnimationNode:
		return String(change.call(NodePath(item)))
	if item is Array or item is Dictionary:
		var copy: Variant = item.duplicate()
		for key: Variant in item.keys() if item is Dictionary else range(item.size()):
			copy[key] = _map(item[key], change)
		return copy
	if item is SceneReplicationConfig:
		return _map_replication(item, change)
	return item


func _map_replication(config: SceneReplicationConfig, change: Callable) -> SceneReplicationConfig:
	var copy := SceneReplicationConfig.new()
	for path in config.get_properties():
		var changed: NodePath = change.call(path)
		copy.add_property(changed)
		copy.property_set_spawn(changed, config.property_get_spawn(path))
		copy.property_set_replication_mode(changed, config.property_get_replication_mode(path))
	return copy
