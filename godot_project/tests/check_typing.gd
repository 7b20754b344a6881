extends SceneTree
## Compiles every script outside [code]tests/[/code], for [code]cargo xtask lint[/code], under
## which a declaration without a type is an error.


func _initialize() -> void:
	if _compiles("var typed := 1") and not _compiles("var untyped = 1"):
		var paths := _find_scripts("res://")
		var broken := paths.filter(func(path: String) -> bool: return not _loads(path))
		if broken.is_empty():
			print("%d scripts are statically typed" % paths.size())
			return
		printerr("Not statically typed, or broken: ", ", ".join(broken))
	else:
		printerr("The engine does not tell typed from untyped code; the check needs Godot 4.6")
	quit(1)


## Tries a probe in the addon's folder, which the engine's warnings pass over by default.
func _compiles(source: String) -> bool:
	var probe := GDScript.new()
	probe.resource_path = "res://addons/smooth/probe_%d.gd" % source.hash()
	probe.source_code = source
	Engine.print_error_messages = false
	var error := probe.reload()
	Engine.print_error_messages = true
	return error == OK


func _loads(path: String) -> bool:
	var script := load(path) as GDScript
	return script != null and script.can_instantiate()


func _find_scripts(folder: String) -> Array[String]:
	var paths: Array[String] = []
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".gd"):
			paths.append(folder.path_join(file))
	for child in DirAccess.get_directories_at(folder):
		if folder.path_join(child) != "res://tests":
			paths.append_array(_find_scripts(folder.path_join(child)))
	return paths
