class_name SyncRig
extends RefCounted
## A body with a SmoothSync node that plays whatever it is given, on a manual clock of its own.

const INTERVAL := 1.0 / 16.0

var body: Variant
var sync: Variant
var clock := SmoothClock.new()

var _dim: Dim


func _init(dim: Dim, parent: Node, kind := "Node") -> void:
	_dim = dim
	clock.manual = true
	body = dim.make(kind)
	sync = dim.make("SmoothSync")
	sync.replicate = false
	sync.clock = clock
	body.add_child(sync)
	if parent:
		parent.add_child(body)


func at(x: float) -> Variant:
	return _dim.xform(_dim.vec(x, 0))


## Pushes the snapshots of a motion along x, each as its time comes.
func cruise(from: float, to: float, speed := 10.0, start := 0.0) -> void:
	for step in range(roundi(from / INTERVAL), roundi(to / INTERVAL)):
		sync.push_snapshot(step * INTERVAL, at(start + speed * step * INTERVAL))
		clock.advance(INTERVAL)


func shown_x() -> float:
	return sync.get_playback_transform().origin.x
