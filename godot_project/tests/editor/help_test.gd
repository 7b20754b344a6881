@tool
extends EditorTestCase
## What the editor shows about each class of the library.

## ClassDB lists these to scripts, though the editor shows them nowhere.
const INTERNAL := ["SmoothAuthored", "SmoothBlendHook", "SmoothDeletionHook", "SmoothLateHook"]


func test_every_class_has_an_icon_in_the_colour_of_its_kind() -> void:
	var manifest := ConfigFile.new()
	manifest.load("res://addons/smooth/addon.gdextension")
	check_eq(Array(manifest.get_section_keys("icons")), _classes())
	for type: String in _classes():
		var icon: Texture2D = load("res://addons/smooth/" + manifest.get_value("icons", type))
		check_eq(icon.get_size(), Vector2(16, 16), type)
		var colour: String = {"2D": "#8da5f3", "3D": "#fc7f7f"}.get(type.right(2), "#e0e0e0")
		check(colour in FileAccess.get_file_as_string(icon.resource_path), type)


func test_every_help_page_is_complete() -> void:
	for type: String in _classes():
		var page := await _help_page(type)
		check("\nextends " in page or " extends " in page, type + " has an example")
		check("There is currently no description" not in page, type + " describes every member")
		for markup: String in ["[code", "[member ", "[method ", "[constant ", "[param ", "```"]:
			check(markup not in page, "%s shows no raw %s" % [type, markup])
		for property in ClassDB.class_get_property_list(type, true):
			if property.usage & PROPERTY_USAGE_EDITOR:
				check(property.name in page, "%s.%s is there" % [type, property.name])


func _classes() -> Array:
	var is_ours := func(type: String) -> bool:
		return ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION and type not in INTERNAL
	return Array(ClassDB.get_class_list()).filter(is_ours)


func _help_page(type: String) -> String:
	var editor := EditorInterface.get_script_editor()
	editor.goto_help("class_name:" + type)
	await frames(2)
	var page := editor.find_children(type, "EditorHelp", true, false)[0]
	var text: RichTextLabel = page.find_children("*", "RichTextLabel", false, false)[0]
	while not text.is_finished():
		await frames(1)
	return text.get_parsed_text()
