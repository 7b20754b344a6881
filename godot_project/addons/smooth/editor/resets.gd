@tool
extends RefCounted
## Lists the calls of [code]reset_physics_interpolation()[/code] that a Smooth node cannot hear,
## each with its replacement. Code is the user's to change.
##
## The engine tells only the nodes beneath the one that is reset, and only while the project's
## interpolation is on.

const NAME := "(?:reset_physics_interpolation|ResetPhysicsInterpolation)"
## An expression: names, node paths, strings, indices and balanced parentheses.
const RECEIVER := r"""(?:[\w$%./?]|"[^"]*"|\[[^\]]*\]|(\((?:[^()]|(?-1))*\)))+"""
## The method as it is called at once, deferred, or passed as a callable.
const USE := (
	r"(?:(?<receiver>{0})\.)?(?:\b{1}\b(?<call>(?:\.call_deferred)?\(\))?"
	+ r"""|(?<named>call(?:_deferred)?\(&?["']{1}["']\)))"""
)
## What comes before a line's comment.
const CODE := r"""^(?:"[^"]*"|'[^']*'|(?!//)[^#])*"""

var notes := PackedStringArray()

var _dimensions: PackedStringArray
var _use := RegEx.create_from_string(USE.format([RECEIVER, NAME]))
var _code := RegEx.create_from_string(CODE)
var _base_class := RegEx.create_from_string(r"(?:extends|class \w+ :) \w*([23]D)")
var _seen := PackedStringArray()


## [param dimensions] are those of the new nodes: "2D", "3D" or both.
func _init(root: Node, dimensions: PackedStringArray) -> void:
	_dimensions = dimensions
	var nodes := root.find_children("*", "", true, false)
	nodes.push_front(root)
	for node in nodes:
		var dimension := "3D" if node is Node3D else "2D" if node is CanvasItem else ""
		var script: Script = node.get_script()
		while script:
			_scan(script.resource_path, script.source_code, dimension, "In")
			script = script.get_base_script()


## What a scene spawns cannot be known here, so the project's other scripts are listed with an "if".
func scan_folder(folder := "res://") -> void:
	if folder == "res://addons" or FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() in ["gd", "cs"]:
			var source := FileAccess.get_file_as_string(folder.path_join(file))
			var base := _base_class.search(source)
			var opening := "If that node is ever in this scene: in"
			_scan(folder.path_join(file), source, base.get_string(1) if base else "", opening)
	for inner in DirAccess.get_directories_at(folder):
		scan_folder(folder.path_join(inner))


## [param dimension] is that of the script's own node, or empty if it has none.
func _scan(path: String, source: String, dimension: String, opening: String) -> void:
	if path in _seen or not source.replace("_", "").containsn("ResetPhysicsInterpolation"):
		return
	_seen.append(path)
	var type := "Smooth" + (dimension if dimension in _dimensions else _dimensions[0])
	var lines := source.split("\n")
	for index in lines.size():
		for use in _use.search_all(_code.search(lines[index]).get_string()):
			if use.get_string("receiver") or dimension.is_empty() or dimension in _dimensions:
				var words := [opening, path, index + 1, use.get_string(), _replace(use, path, type)]
				notes.append("%s %s:%d, change %s to %s." % words)


func _replace(use: RegExMatch, path: String, type: String) -> String:
	var node := use.get_string("receiver").trim_suffix("?")
	if path.get_extension() == "cs":
		return 'ClassDB.ClassCallStatic("%s", "snap_node", %s)' % [type, node if node else "this"]
	var is_called := use.get_string("call") or use.get_string("named")
	var form := "%s.snap_node(%s)" if is_called else "%s.snap_node.bind(%s)"
	return form % [type, node if node else "self"]
