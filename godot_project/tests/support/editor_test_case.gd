@tool
class_name EditorTestCase
extends TestCase
## The base of suites that run inside the editor. They work its menus and dialogs as a user does.

const PLUGIN := "smooth"
const INSERT := "Insert Smooth Node"
const IN_PLACE := "Smooth in Place"


func _exit_tree() -> void:
	if dialog():
		dialog().hide()
	while EditorInterface.get_edited_scene_root():
		EditorInterface.close_scene()


## The dialog that the plugin is showing, or null.
func dialog() -> AcceptDialog:
	for window: AcceptDialog in get_tree().root.find_children("*", "AcceptDialog", true, false):
		if window.visible and window.title == "Smooth":
			return window
	return null


func dialog_text() -> String:
	return dialog().dialog_text if dialog() else ""


## Chooses the first item of the editor's menus with this text.
func choose(text: String) -> void:
	var bar := EditorInterface.get_base_control().find_children("*", "MenuBar", true, false)[0]
	for menu: PopupMenu in bar.find_children("*", "PopupMenu", true, false):
		for index in menu.item_count:
			if menu.get_item_text(index) == text:
				menu.id_pressed.emit(menu.get_item_id(index))
				menu.index_pressed.emit(index)
				await frames(2)
				return
	check(false, "a menu has the item " + text)


func enable_plugin_anew() -> void:
	EditorInterface.set_plugin_enabled(PLUGIN, false)
	await frames(1)
	EditorInterface.set_plugin_enabled(PLUGIN, true)
	await frames(1)


## Adds a node to a scene that is being built. A null [param parent] begins one.
func add(parent: Node, node: Node, node_name: String) -> Variant:
	node.name = node_name
	if parent:
		parent.add_child(node)
		node.owner = parent.owner if parent.owner else parent
	return node


func visual(dim: Dim) -> Node:
	return MeshInstance3D.new() if dim.is_3d else Sprite2D.new()


## The paths of the nodes beneath [param node], in the order of the tree.
func outline(node: Node) -> String:
	var path_of := func(child: Node) -> String: return str(node.get_path_to(child))
	return " ".join(node.find_children("*", "", true, false).map(path_of))


## Saves a scene that was built with [method add] under a new name, and frees it.
func store(root: Node) -> String:
	var scene := PackedScene.new()
	scene.pack(root)
	var path := "res://scene_%d.tscn" % Time.get_ticks_usec()
	ResourceSaver.save(scene, path)
	root.free()
	return path


## Returns the root of the opened scene.
func open(path: String) -> Node:
	EditorInterface.open_scene_from_path(path)
	await frames(2)
	return EditorInterface.get_edited_scene_root()


## Saves the open scene, and returns the text of its file.
func save() -> String:
	var path := EditorInterface.get_edited_scene_root().scene_file_path
	# A preview needs a renderer.
	EditorInterface.save_scene_as(path, false)
	return FileAccess.get_file_as_string(path)


func insert_under(nodes: Array) -> void:
	await use_on(nodes, INSERT)


func use_on(nodes: Array, action: String) -> void:
	EditorInterface.get_selection().clear()
	for node: Node in nodes:
		EditorInterface.get_selection().add_node(node)
	await choose(action)
