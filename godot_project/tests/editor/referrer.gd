extends Node
## A user's script that refers to nodes in every way that a script can.

@export var node: Node
@export var path: NodePath
@export var paths: Array[NodePath]
@export var by_name: Dictionary


func find_them() -> Array:
	return [$"../Look", get_node("../Shape"), %Unique]
