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
	"Light2D",
	"LightOccluder2D",
	"Line2D",
	"MeshInstance2D",
	"MultiMeshInstance2D",
	"Polygon2D",
	"Skeleton2D",
	"Skeleton3D",
	"Sprite2D",
	"VisualInstance3D",
]

## Without their "2D" or "3D".
const SIMULATED: PackedStringArray = [
	"CollisionObject",
	"CollisionPolygon",
	"CollisionShape",
	"Joint",
	"NavigationObstacle",
	"RayCast",
	"ShapeCast",
	"SoftBody",
	"VehicleWheel",
]


static func is_visual(node: Node) -> bool:
	return Array(VISUAL).any(node.is_class)


static func is_smooth(node: Node) -> bool:
	return node.is_class("Smooth2D") or node.is_class("Smooth3D")


## Whether a smoothed pose for this node could change what happens in the game.
static func is_simulated(node: Node) -> bool:
	for kind in SIMULATED:
		if node.is_class(kind + "2D") or node.is_class(kind + "3D"):
			return true
	if node.is_class("CSGShape3D"):
		return node.get(&"use_collision")
	return node.is_class("TileMapLayer") or node.is_class("GridMap")


## Whether the node takes its place from its parent.
static func hangs_on_parent(node: Node) -> bool:
	var parent := node.get_parent()
	var shares_space := (
		(node is Node3D and parent is Node3D) or (node is CanvasItem and parent is Node2D)
	)
	return shares_space and not node.get(&"top_level")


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
