@tool
extends EditorInspectorPlugin
## Gives the lists of property paths their own editor. The inspector's would pick only nodes, and
## would start each path from the wrong one.

const PathList := preload("path_list.gd")

const CLASSES: PackedStringArray = ["SmoothProperties", "SmoothSync2D", "SmoothSync3D"]


## Whether this property lists paths that start from the node's parent.
static func is_path_list(object: Object, property: String) -> bool:
	return property == "properties" and object.get_class() in CLASSES


func _can_handle(object: Object) -> bool:
	return object.get_class() in CLASSES


func _parse_property(
	object: Object,
	_type: Variant.Type,
	property: String,
	_hint: PropertyHint,
	_hint_text: String,
	_usage: int,
	_wide: bool
) -> bool:
	if not is_path_list(object, property):
		return false
	add_property_editor(property, PathList.new())
	return true
