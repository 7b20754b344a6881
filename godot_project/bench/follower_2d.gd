extends Node2D
## The smoothing node that a user would write in GDScript.

var _from: Transform2D
var _to: Transform2D

@onready var _target: Node2D = get_parent()


func _ready() -> void:
	top_level = true
	_to = _target.global_transform
	_from = _to


func _physics_process(_delta: float) -> void:
	_from = _to
	_to = _target.global_transform


func _process(_delta: float) -> void:
	transform = _from.interpolate_with(_to, Engine.get_physics_interpolation_fraction())
