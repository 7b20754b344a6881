class_name Manual
extends RefCounted
## Reads the README, the pages under docs/ and the classes' doc comments.


## [param path] is relative to the top of the repository.
static func read(path: String) -> String:
	return FileAccess.get_file_as_string(_absolute(path)).replace("\r\n", "\n")


## Every file with the extension in the folder and, if [param deep], beneath it.
static func files(folder: String, extension: String, deep := true) -> Array[String]:
	var paths: Array[String] = []
	for file in DirAccess.get_files_at(_absolute(folder)):
		if file.get_extension() == extension:
			paths.append(folder.path_join(file))
	if deep:
		for child in DirAccess.get_directories_at(_absolute(folder)):
			paths.append_array(files(folder.path_join(child), extension))
	return paths


## A file's fenced blocks in one language, by the number of the line that opens each.
static func blocks(path: String, language: String) -> Dictionary:
	var text := read(path)
	# The margin is a list's indentation or a doc comment's slashes.
	var fence := RegEx.create_from_string("(?ms)^([ /!]*)```%s\\n(.*?)^\\1```" % language)
	var found := {}
	for block in fence.search_all(text):
		var margin := block.get_string(1).length()
		var lines := Array(block.get_string(2).split("\n"))
		lines = lines.map(func(line: String) -> String: return line.substr(margin))
		found[text.left(block.get_start()).count("\n") + 1] = "\n".join(lines)
	return found


static func _absolute(path: String) -> String:
	return ProjectSettings.globalize_path("res://").path_join("..").path_join(path).simplify_path()
