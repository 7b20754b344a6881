@tool
extends RefCounted
## Which nodes belong to the picture, and which to the simulation.

const VISUAL: PackedStringArray = [
	"AnimatedSprite2D",
	"Camera2D",
	"Camera3D",
	"Control",
	"CPUParticles2D",
	"GPUParticles2D",
	"GridMap",
	"Light2D",
	"LightOccluder2D",
	"Line2D",
	"MeshInstance2D",
	"MultiMeshInstance2D",
	"Polygon2D",
	"Skeleton2D",
	"Skeleton3D",
	"Sprite2D",
	"TileMapLayer",
	"VisualInstance3D",
]

## These work only as a child of their body. They are named without their "2D" or "3D".
const BODY_PIECES: PackedStringArray = ["CollisionPolygon", "CollisionShape", "VehicleWheel"]


static func is_visual(node: Node) -> bool:
	return Array(VISUAL).any(node.is_class)


static func is_smooth(node: Node) -> bool:
	return node.is_class("Smooth2D") or node.is_class("Smooth3D")


static func is_body(node: Node) -> bool:
	return _is(node, "CollisionObject") and not node is PhysicalBone3D


static func is_marker(node: Node) -> bool:
	return _is(node, "Marker")


## Whether the node would work differently with a Smooth node between it and its parent.
static func needs_parent(node: Node) -> bool:
	if _is(node, "RayCast") or _is(node, "ShapeCast"):
		return node.get(&"exclude_parent") and is_body(node.get_parent())
	return Array(BODY_PIECES).any(func(kind: String) -> bool: return _is(node, kind))


## Whether it would change the game to move the node in frames, however far beneath a Smooth node.
static func is_simulated(node: Node) -> bool:
	if _is(node, "RigidBody"):
		return not node.get(&"freeze") and not node.get(&"top_level")
	return _is(node, "Joint") or _is(node, "SoftBody")


## Whether the node lies in the same space as its parent, so that a Smooth node fits between them.
static func shares_space(node: Node) -> bool:
	var parent := node.get_parent()
	return (node is Node3D and parent is Node3D) or (node is CanvasItem and parent is Node2D)


## The first of the node and its descendants for which [param predicate] holds, or null.
static func find(node: Node, predicate: Callable) -> Node:
	if predicate.call(node):
		return node
	for child in node.get_children():
		# What a viewport holds lives in a world of its own.
		var found := null if child is Viewport else find(child, predicate)
		if found:
			return found
	return null


static func _is(node: Node, kind: String) -> bool:
	return node.is_class(kind + "2D") or node.is_class(kind + "3D")
