extends Node
## Nodes with one float each that changes in every tick, smoothed in one of several ways.

enum Way { NONE, SCRIPT, SMOOTH }

const PropertyFollower := preload("property_follower.gd")

var _holders: Array[Holder] = []


class Holder:
	extends Node

	var value := 0.0


func _init(way: Way, count: int, per_node: int) -> void:
	var paths: Array[NodePath] = []
	for index in count:
		var holder := Holder.new()
		holder.name = "Holder%d" % index
		add_child(holder)
		_holders.append(holder)
		paths.append(NodePath("%s:value" % holder.name))
		if paths.size() == per_node and way != Way.NONE:
			var smooth: Node = (
				SmoothProperties.new() if way == Way.SMOOTH else PropertyFollower.new()
			)
			smooth.set(&"properties", paths)
			add_child(smooth)
			paths = []


func _physics_process(delta: float) -> void:
	for holder in _holders:
		holder.value += delta
