extends Node
## Builds the scene that an example takes for granted, from what its source mentions.
##
## A [code]$Path[/code] gets the class that it is declared or cast as, or else the class that it is
## named after, or else Node2D or Node3D. Exported objects and all arguments are made up by type.

const NODE_PATHS := (
	"(?J)(?:: *(?<declared>\\w+) *= *)?"
	+ '(?:\\$"(?<path>[^"]+)"|\\$(?<path>[\\w/]+)|(?<![\\w"])(?<path>%[A-Z][\\w/]*))'
	+ "(?: as (?<cast>\\w+))?"
)
## Classes that are too general to show anything, and what stands in for them.
const STAND_INS := {
	"Node": "CharacterBody*",
	"Node2D": "CharacterBody2D",
	"Node3D": "CharacterBody3D",
	"PhysicsBody2D": "CharacterBody2D",
	"PhysicsBody3D": "CharacterBody3D",
	"InputEvent": "InputEventMouseMotion",
	"Material": "StandardMaterial3D",
}

## The object that carries the example.
var host: Object

var _source: String
var _dim: Dim
var _stage: Node
var _actions: Array[String] = []
## Differs for each made-up value, so that an entry is not its own exit.
var _serial := 0


func _init(example: GDScript) -> void:
	_source = example.source_code
	var base := example.get_instance_base_type()
	_dim = Dim.new(not ClassDB.is_parent_class(base, "CanvasItem") and not _is_flat(base))
	_stage = _dim.make("Node")
	add_child(_stage)
	_add_actions()

	host = example.new()
	if host is Node:
		_stage.add_child(host)
		for mention in RegEx.create_from_string(NODE_PATHS).search_all(_source):
			_add_path(mention.get_string("path"))
	for property in example.get_script_property_list():
		var exported: bool = property.usage & PROPERTY_USAGE_EDITOR
		if exported and property.type == TYPE_OBJECT and host.get(property.name) == null:
			host.set(property.name, _make_object(property["class_name"]))


func _exit_tree() -> void:
	for action in _actions:
		InputMap.erase_action(action)


func arguments(method: Dictionary) -> Array:
	return method.args.map(_make_value)


func _is_flat(base: String) -> bool:
	return not base.ends_with("3D") and _source.count("2D") > _source.count("3D")


func _add_actions() -> void:
	var calls := RegEx.create_from_string("(is_action\\w*|get_axis|get_vector)\\(([^)]*)")
	for found in calls.search_all(_source):
		for quoted in RegEx.create_from_string('"(\\w+)"').search_all(found.get_string(2)):
			if not InputMap.has_action(quoted.get_string(1)):
				_actions.append(quoted.get_string(1))
				InputMap.add_action(_actions[-1])


func _stated_class(path: String) -> String:
	for mention in RegEx.create_from_string(NODE_PATHS).search_all(_source):
		var stated := mention.get_string("declared") + mention.get_string("cast")
		if mention.get_string("path") == path and ClassDB.class_exists(stated):
			return stated
	return ""


func _add_path(path: String) -> void:
	var parent: Node = host
	var names := path.split("/")
	for index in names.size():
		if not parent.has_node(names[index]):
			var title := names[index].trim_prefix("%")
			var stated := _stated_class("/".join(names.slice(0, index + 1)))
			var child: Node = ClassDB.instantiate(stated if stated else _class_named(title))
			child.name = title
			parent.add_child(child)
			if title != names[index]:
				child.owner = host
				child.unique_name_in_owner = true
		parent = parent.get_node(names[index])


func _class_named(title: String) -> String:
	for type: String in [title, title + _dim.suffix]:
		if ClassDB.class_exists(type) and ClassDB.is_parent_class(type, "Node"):
			return type
	return "Node" + _dim.suffix


func _make_value(parameter: Dictionary) -> Variant:
	_serial += 1
	var values := {
		TYPE_BOOL: true,
		TYPE_INT: 1,
		TYPE_FLOAT: 0.02 * _serial,
		TYPE_STRING: "text",
		TYPE_VECTOR2: Vector2(_serial, 2),
		TYPE_VECTOR3: Vector3(_serial, 2, 3),
		TYPE_COLOR: Color.ORANGE,
		TYPE_TRANSFORM2D: Transform2D(0.5, Vector2(_serial, 2)),
		TYPE_TRANSFORM3D: Transform3D(Basis(Vector3.UP, 0.5), Vector3(_serial, 2, 3)),
	}
	if parameter.type == TYPE_OBJECT:
		return _make_object(parameter["class_name"])
	if parameter.type == TYPE_PACKED_BYTE_ARRAY:
		return _make_object("Node").get_node("SmoothSync" + _dim.suffix).state
	return values.get(parameter.type, type_convert(null, parameter.type))


## Nodes are placed in the scene. A body comes with our nodes beneath it.
func _make_object(type: String) -> Object:
	var made: Object = ClassDB.instantiate(STAND_INS.get(type, type).replace("*", _dim.suffix))
	if made is PackedScene:
		var model: Node = _make_object("Node")
		for child in model.get_children():
			child.owner = model
		made.pack(model)
	if made is Node2D or made is Node3D:
		_serial += 1
		made.position.x = _serial
	if made is PhysicsBody2D or made is PhysicsBody3D:
		for kind: String in ["Smooth", "SmoothSync"]:
			if kind + _dim.suffix in _source or "PackedByteArray" in _source:
				var child: Node = _dim.make(kind)
				child.name = kind + _dim.suffix
				made.add_child(child)
	if made is Node:
		_stage.add_child(made)
	return made
