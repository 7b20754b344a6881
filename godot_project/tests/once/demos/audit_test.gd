extends DemoCase
## The audit has nothing to say of the demos, until their smoothing is turned off.

const Gallery := preload("res://demos/gallery.gd")
const SmoothingSwitch := preload("res://demos/shared/smoothing_switch.gd")
## What the demos leave unsmoothed on purpose, for comparison.
const RAW := ["Raw", "TickPose"]
## Nodes that must be named without smoothing. The first instance of a scene stands for all.
const JUDDERING := {
	"bodies": ["Carousel", "Crate", "Runner"],
	"platformer": ["CameraRig", "Sorted/Player"],
	"portals": ["Cube", "Player/Smooth3D"],
	"wrap": ["Field/Rock1", "Field/Ship"],
	"gun": ["Left/Cannon"],
	"stairs": ["Left/Walker"],
}


func _ready() -> void:
	get_tree().node_added.connect(_hide_if_raw)
	# A split screen takes its size from the window.
	tree_exiting.connect(get_window().set_size.bind(get_window().size))
	get_window().size = Vector2i(1152, 648)


func test_it_is_silent_on_smoothed_demos() -> void:
	for demo in Gallery.DEMOS:
		# The crowd takes long to play, and has no nodes that could join in later.
		var seconds := 0.6 if demo == "crowd" else 3.0
		check_eq(await _audit(demo, SmoothingSwitch.Method.SMOOTH, seconds), [], demo)


func test_it_names_what_judders_without_smoothing() -> void:
	mark("allow", "SmoothAudit: unsmoothed")
	for demo: String in JUDDERING:
		var found := await _audit(demo, SmoothingSwitch.Method.NONE, 1.5)
		for path: String in JUDDERING[demo]:
			check_eq(found.count(path), 1, "%s: %s in %s" % [demo, path, found])


## The paths of the nodes that are named.
func _audit(demo: String, method: SmoothingSwitch.Method, seconds: float) -> Array:
	var stage := SmoothingSwitch.new()
	add_child(stage)
	stage.choose(method)
	stage.show_scene(load("res://demos/%s/%s.tscn" % [demo, demo]))
	var audit := SmoothAudit.new()
	add_child(audit)
	await play(seconds)
	var found := []
	for finding in audit.get_findings():
		found.append(str(stage.get_child(0).get_path_to(finding.node)) if finding.node else "")
	audit.free()
	stage.free()
	return found


func _hide_if_raw(node: Node) -> void:
	if node.name in RAW:
		node.hide()
