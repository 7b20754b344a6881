class_name TwoWorlds
extends Node
## A server and a client in one tree, each with a multiplayer API and a physics world of its own.
## More clients can join.

var server := SubViewport.new()
var client := SubViewport.new()
## The server's world, then the clients'.
var sides: Array[SubViewport] = []
var ends := MemoryPeer.pair()
## Called with the tick's length before the bodies' own scripts.
var each_tick := func(_delta: float) -> void: pass

var _dim: Dim


func _init(dim: Dim, parent: Node) -> void:
	_dim = dim
	parent.add_child(self)
	_add_side(server)
	_add_side(client)


func _exit_tree() -> void:
	for side in sides:
		get_tree().set_multiplayer(null, "%s/%s" % [get_path(), side.name])


func _physics_process(delta: float) -> void:
	each_tick.call(delta)


func add_client() -> SubViewport:
	ends.append(ends[0].add_client())
	_add_side(SubViewport.new())
	return sides[-1]


## Loses a tenth of the unreliable packets, and lets some overtake others.
func spoil_links() -> void:
	for end in ends:
		end.jitter = 0.07
		end.loss = 0.1


## The same body on the server and on every client, each with a child "Sync".
func add_pair(title: String, kind := "Node", parents: Array = sides) -> Array:
	return parents.map(func(parent: Node) -> Node: return add_body(title, kind, parent))


func add_body(title: String, kind: String, parent: Node) -> Node:
	var body: Node = _dim.make(kind)
	body.name = title
	var sync: Node = _dim.make("SmoothSync")
	sync.name = "Sync"
	body.add_child(sync)
	if body is RigidBody2D or body is RigidBody3D:
		body.gravity_scale = 0.0
		body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		var collider: Node = _dim.make("CollisionShape")
		collider.shape = SphereShape3D.new() if _dim.is_3d else CircleShape2D.new()
		body.add_child(collider)
	parent.add_child(body)
	return body


## The results of [param probe] on each frame of the next [param seconds], with the frame's time.
func watch(seconds: float, probe := func() -> Variant: return null) -> Array[Array]:
	var seen: Array[Array] = []
	var end := MemoryPeer.now() + seconds
	while MemoryPeer.now() < end:
		# Idle timers fire after every write of the frame.
		await get_tree().create_timer(0.0, true, false, true).timeout
		seen.append([MemoryPeer.now(), probe.call()])
	return seen


## The greatest share by which watched x values stray from [param speed].
static func unevenness(seen: Array[Array], speed: float) -> float:
	var worst := 0.0
	for index in range(1, seen.size()):
		var step: float = seen[index][1] - seen[index - 1][1]
		worst = maxf(worst, absf(step / (seen[index][0] - seen[index - 1][0]) / speed - 1.0))
	return worst


func _add_side(side: SubViewport) -> void:
	side.own_world_3d = true
	add_child(side, true)
	var api := SceneMultiplayer.new()
	api.multiplayer_peer = ends[sides.size()]
	get_tree().set_multiplayer(api, side.get_path())
	sides.append(side)
