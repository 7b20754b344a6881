@tool
extends RefCounted
## Tells whether the native library is there, and if not, why.


static func is_loaded() -> bool:
	return ClassDB.class_exists(&"SmoothMath")


## The cause and the cure, for the addon in [param folder].
static func explain_absence(folder: String) -> String:
	if OS.has_feature("double"):
		return (
			"Smooth: this Godot is built with double precision, and Smooth's library is for single "
			+ "precision, so Smooth's nodes are not available. Use a single-precision Godot."
		)
	var platform := "%s (%s)" % [OS.get_name(), Engine.get_architecture_name()]
	var library := _library_for_this_platform(folder)
	if library and FileAccess.file_exists(library):
		var unloaded := (
			"Smooth: the library for %s, %s, was not loaded, so Smooth's nodes are not available. "
			+ "Restart the editor; if that does not help, the Output panel gives the reason."
		)
		return unloaded % [platform, library]
	var missing := (
		"Smooth: the library for %s is missing from %s, so Smooth's nodes are not available. "
		+ "Unpack a release zip that has it, or build it from Smooth's source with "
		+ '"cargo xtask install --into PROJECT". Then restart the editor.'
	)
	return missing % [platform, folder.path_join("bin")]


## Empty if the manifest names none, or is missing itself.
static func _library_for_this_platform(folder: String) -> String:
	var manifest := ConfigFile.new()
	if manifest.load(folder.path_join("addon.gdextension")) != OK:
		return ""
	if manifest.has_section("libraries"):
		for tags in manifest.get_section_keys("libraries"):
			if Array(tags.split(".")).all(OS.has_feature):
				return folder.path_join(manifest.get_value("libraries", tags))
	return ""
