@tool
extends EditorTestCase
## The actions in the menu that a right click on the scene tree opens.


func test_the_menu_of_a_body_inserts_a_node(dim: Dim) -> void:
	var body: Node = add(null, dim.make("RigidBody"), "Body")
	add(body, visual(dim), "Look")
	body = await open(store(body))
	await enable_plugin_anew()
	check_eq(_items(_menu_of(body.get_node("Look"))).count(INSERT), 0, "not for a visual")

	var menu := _menu_of(body)
	check_eq(_items(menu).count(INSERT), 1, "once for a body")
	menu.id_pressed.emit(menu.get_item_id(_items(menu).find(INSERT)))
	await frames(2)
	check_eq(outline(body), "Smooth{0} Smooth{0}/Look".format([dim.suffix]))


func test_the_menu_of_a_level_smooths_it_in_place(dim: Dim) -> void:
	var level: Node = add(null, Node.new(), "Level")
	add(level, visual(dim), "Look")
	add(level, Timer.new(), "Timer")
	level = await open(store(level))
	check_eq(_items(_menu_of(level.get_node("Timer"))).count(IN_PLACE), 0, "not for a timer")

	var menu := _menu_of(level)
	menu.id_pressed.emit(menu.get_item_id(_items(menu).find(IN_PLACE)))
	await frames(2)
	check_eq(outline(level), "Look Timer Smooth" + dim.suffix)


func _menu_of(node: Node) -> PopupMenu:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	var dock := get_tree().root.find_children("*", "SceneTreeDock", true, false)[0]
	for tree in dock.find_children("*", "SceneTreeEditor", true, false):
		tree.emit_signal(&"rmb_pressed", Vector2.ZERO)
	for menu: PopupMenu in dock.find_children("*", "PopupMenu", true, false):
		if menu.visible:
			menu.hide()
			return menu
	return null


func _items(menu: PopupMenu) -> Array:
	return range(menu.item_count).map(menu.get_item_text)
