extends TestCase
## Runs every GDScript example of the manual and of the class reference. An error in one fails the
## run, and names the page and its line.

const Fixture := preload("example_fixture.gd")
## The engine calls these itself, or nobody may.
const NOT_CALLED := [
	"_init", "_enter_tree", "_ready", "_exit_tree", "_notification", "_draw", "_integrate_forces"
]
const SOCKET_CALLS := "create_server|create_client|connect_to_|\\.listen\\(|PacketPeerUDP\\.new"


func test_the_manual() -> void:
	var pages := Manual.files("docs", "md")
	pages.append_array(Manual.files(".", "md", false))
	await _run_all(pages)


func test_the_class_reference() -> void:
	await _run_all(Manual.files("rust/extension/src", "rs"))


func _run_all(paths: Array[String]) -> void:
	var count := 0
	for path in paths:
		var blocks := Manual.blocks(path, "gdscript")
		check_eq(blocks.size(), Manual.read(path).count("```gdscript"), path + ": closed blocks")
		for line: int in blocks:
			await _run(path, line, blocks[line])
			count += 1
	check(count > 0, "examples were found")


func _run(path: String, line: int, source: String) -> void:
	var title := "%s:%d" % [path, line]
	if not check(source.begins_with("extends "), title + " is a whole script"):
		return
	if not check(not RegEx.create_from_string(SOCKET_CALLS).search(source), title + " is offline"):
		return
	var script := GDScript.new()
	script.source_code = "\n".repeat(line) + source
	script.resource_path = "res://%s.%d.gd" % [path.simplify_path(), line]
	if not check_eq(script.reload(), OK, title + " compiles"):
		return

	var fixture := Fixture.new(script)
	add_child(fixture)
	await ticks(3)
	for method in script.get_script_method_list():
		if method.name in NOT_CALLED or method.name.begins_with("@"):
			continue
		if not check(is_instance_valid(fixture.host), title + " lives until " + method.name):
			break
		# Not awaited: an example may wait for something that never happens here.
		Callable(fixture.host, method.name).callv(fixture.arguments(method))
		await ticks(3)
	fixture.free()
