class_name AuditCase
extends FollowCase
## The base of the suites on SmoothAudit. One unit is one pixel, and the origin is on the screen.

const WHOLE_GAME := "smooth/whole_game/enabled"
## Each step of advice, with how to follow it.
const CURES := {
	"Smooth the Whole Game": &"_smooth_the_whole_game",
	"Mode to Inherit": &"_inherit",
	"Turn Enabled on": &"_enable",
	"Turn Live Moves on": &"_show_moves",
	"Turn Find Jumps on": &"_find_jumps",
	"Add a SmoothSkeleton3D": &"_add_modifier",
}

var audit := SmoothAudit.new()
var camera_3d := Camera3D.new()
## Whether the project's own interpolation is on in this run.
var built_in: bool:
	get:
		return get_tree().physics_interpolation


func _ready() -> void:
	mark("allow", "Interpolated Camera3D triggered")
	mark("allow", "Camera2D overridden")
	camera_3d.name = "Camera"
	# Without a window, an audit goes by the size in the project's settings.
	var has_window := DisplayServer.get_name() != "headless"
	camera_3d.set_orthogonal(get_window().size.y if has_window else 648, 1, 200)
	camera_3d.position.z = 100
	add_child(camera_3d)
	get_viewport().canvas_transform.origin = Vector2(100, 100)
	add_child(audit)


func _exit_tree() -> void:
	get_viewport().canvas_transform = Transform2D.IDENTITY


## Adds a named node with something to see beneath it, or beneath its Smooth node if [param smooth]
## holds that node's properties.
func thing(dim: Dim, title: String, kind := "Node", smooth: Variant = null) -> Variant:
	var node: Node = add(dim, kind)
	node.name = title
	var holder: Node = node if smooth == null else smooth_under(dim, node, smooth)
	look(dim, node if in_place else holder)
	return node


func look(dim: Dim, parent: Node, title := "Look") -> Variant:
	var visual: Node = MeshInstance3D.new() if dim.is_3d else Sprite2D.new()
	if dim.is_3d:
		visual.mesh = BoxMesh.new()
		visual.mesh.size = Vector3.ONE * 40
	else:
		visual.texture = PlaceholderTexture2D.new()
		visual.texture.size = Vector2.ONE * 40
	visual.name = title
	parent.add_child(visual)
	return visual


func look_of(node: Node) -> Variant:
	return node.find_child("Look", true, false)


## The current camera, with no parent that moves.
func camera(dim: Dim) -> Variant:
	if dim.is_3d:
		return camera_3d
	camera_3d.name = "Unused"
	var flat: Node = add(dim, "Camera")
	flat.name = "Camera"
	return flat


## Stays on the screen for a [method run], at a pace that keeps changing.
func path(ticks: float) -> float:
	return 250.0 * sin(ticks / 100.0)


## Plays for long enough to have 48 frames and 48 ticks.
func run(on_tick: Callable, on_process := _nothing, times := 1.0) -> void:
	await frames(1)
	tick = 0
	var count := 48 * times * maxf(1.0, 60 * get_process_delta_time())
	await play(ceili(count), on_tick, _nothing, on_process)
	await frames(2)


## Plays, and expects these findings, each "Name cause" and with one warning. Then follows their
## advice and plays again, and expects none. [param other_cure] is for advice that takes a script.
func check_cured(
	expected: Array, on_tick: Callable, on_process := _nothing, other_cure := _nothing
) -> void:
	for finding: String in expected:
		expect_warning('/%s" ' % finding.get_slice(" ", 0))
	await run(on_tick, on_process)
	check_findings(expected)
	for finding in audit.get_findings():
		for words: String in CURES:
			if words in finding.advice:
				call(CURES[words], finding.node)
	other_cure.call()
	audit.free()
	# The script starts anew, with a jump.
	tick = 0
	await play(3, on_tick, _nothing, on_process)
	audit = SmoothAudit.new()
	add_child(audit)
	await play(ceili(96 * maxf(1.0, 30 * get_process_delta_time())), on_tick, _nothing, on_process)
	check_findings([])


func check_findings(expected: Array) -> void:
	var found := []
	for finding in audit.get_findings():
		found.append("%s %s" % [finding.node.name, finding.cause])
	found.sort()
	check_eq(found, expected)


func _smooth_the_whole_game(_node: Node) -> void:
	ProjectSettings.set_setting(WHOLE_GAME, true)


func _inherit(node: Node) -> void:
	node.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_INHERIT


func _enable(node: Node) -> void:
	_smooth_of(node).enabled = true


func _show_moves(node: Node) -> void:
	_smooth_of(node).live_moves = true


func _find_jumps(node: Node) -> void:
	_smooth_of(node).find_jumps = true


func _add_modifier(node: Node) -> void:
	node.add_child(SmoothSkeleton3D.new())


func _smooth_of(node: Node) -> Node:
	var found := node.find_children("*", "Smooth3D" if node is Node3D else "Smooth2D", false, false)
	return found[0] if found else _smooth_of(node.get_parent())
