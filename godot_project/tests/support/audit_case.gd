class_name AuditCase
extends FollowCase
## The base of the suites on SmoothAudit.

var audit := SmoothAudit.new()
## Whether the project's own interpolation is on in this run.
var built_in: bool:
	get:
		return get_tree().physics_interpolation


func _ready() -> void:
	add_child(audit)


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
	visual.name = title
	parent.add_child(visual)
	return visual


func look_of(node: Node) -> Variant:
	return node.find_child("Look", true, false)


## Plays for long enough to have 30 frames and 30 ticks.
func run(on_tick: Callable, on_process := _nothing) -> void:
	await frames(1)
	await play(ceili(30 * maxf(1.0, 60 * get_process_delta_time())), on_tick, _nothing, on_process)
	await frames(2)


## Each expected finding is "Name cause", and has to come with one warning.
func expect(findings: Array) -> void:
	for finding: String in findings:
		expect_warning('/%s" ' % finding.get_slice(" ", 0))


func check_findings(expected: Array) -> void:
	var found := []
	for finding in audit.get_findings():
		found.append("%s %s" % [finding.node.name, finding.cause])
	found.sort()
	check_eq(found, expected)
