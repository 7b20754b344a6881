class_name FollowCase
extends TestCase
## The base of the suites on Smooth2D and Smooth3D: it builds bodies, and plays a scene for some
## ticks while a test moves things and looks at every finished frame.

signal played

## How many ticks [method play] has begun.
var tick := 0
## Every [code]teleported[/code] signal of the nodes from [method smooth_under]: node, by, time.
var jumps: Array[Dictionary] = []
## Whether this run has every node from [method smooth_under] draw in place.
var in_place := argument("config").begins_with("in-place")

var _first_tick := 0
var _last_tick := 0
var _on_tick: Callable
var _on_process: Callable
var _on_frame: Callable


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS


func _physics_process(_delta: float) -> void:
	if _on_frame.is_valid():
		tick += 1
		_on_tick.call()


func _process(_delta: float) -> void:
	if _on_frame.is_valid() and tick > _first_tick:
		_on_process.call()
		# Idle timers fire after the late write.
		get_tree().create_timer(0.0).timeout.connect(_finish_frame)


## Calls [param on_tick] in each tick, [param on_process] in the process step of each frame
## from the first tick on, and [param on_frame] when that frame is complete.
## Returns at the end of a frame.
func play(count: int, on_tick: Callable, on_frame: Callable, on_process := _nothing) -> void:
	_first_tick = tick
	_last_tick = tick + count
	_on_tick = on_tick
	_on_frame = on_frame
	_on_process = on_process
	await played


## The tick, with its fraction, that an interpolated picture shows.
func shown_tick() -> float:
	return tick - 1 + Engine.get_physics_interpolation_fraction()


func add(dim: Dim, kind := "Node", parent: Node = self) -> Variant:
	var node: Node = dim.make(kind)
	if node is RigidBody2D or node is RigidBody3D:
		node.gravity_scale = 0
		node.can_sleep = false
		node.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		node.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	if kind.ends_with("Body"):
		var collider: Node = dim.make("CollisionShape")
		collider.shape = SphereShape3D.new() if dim.is_3d else CircleShape2D.new()
		collider.shape.radius = 0.5
		node.add_child(collider)
		node.collision_mask = 0
	if parent == self:
		node.process_mode = PROCESS_MODE_PAUSABLE
	parent.add_child(node)
	return node


func smooth_under(dim: Dim, parent: Node, properties := {}) -> Variant:
	var smooth: Node = dim.make("Smooth")
	smooth.in_place = in_place
	for property: String in properties:
		smooth.set(property, properties[property])
	smooth.teleported.connect(_on_teleported.bind(smooth))
	parent.add_child(smooth)
	return smooth


## Where any node is drawn.
func drawn(node: Node) -> Variant:
	if node is Node3D:
		return Smooth3D.get_drawn_transform(node)
	return Smooth2D.get_drawn_transform(node)


## Where a Smooth node is drawn, as a script finds out in its placement.
func picture(smooth: Node) -> Variant:
	return drawn(smooth) if smooth.in_place else smooth.global_transform


## The [code]by[/code] of every jump that [param smooth] has signalled.
func jumps_of(smooth: Node) -> Array:
	var own := jumps.filter(func(jump: Dictionary) -> bool: return jump.node == smooth)
	return own.map(func(jump: Dictionary) -> Variant: return jump.by)


## Moves a rigid body behind its node's back, which shows a tick late.
func set_server_transform(dim: Dim, body: Node, transform: Variant) -> void:
	var server: Object = PhysicsServer3D if dim.is_3d else PhysicsServer2D
	server.body_set_state(body.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM, transform)


func _finish_frame() -> void:
	_on_frame.call()
	if tick >= _last_tick:
		_on_frame = Callable()
		played.emit()


func _on_teleported(by: Variant, smooth: Node) -> void:
	jumps.append({node = smooth, by = by, time = shown_tick()})


func _nothing() -> void:
	pass
