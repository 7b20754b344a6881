extends Node3D
## Tosses two ragdolls into the air, again and again. Only one has a SmoothSkeleton3D.

const TOSS_EVERY := 2.5
const SPEED := 6.5

var _until_toss := 0.5

@onready var _figures: Array[Node3D] = [$Raw, $Smoothed]


func _ready() -> void:
	for figure in _figures:
		_simulator(figure).physical_bones_start_simulation()


func _physics_process(delta: float) -> void:
	_until_toss -= delta
	if _until_toss > 0.0:
		return
	_until_toss = TOSS_EVERY
	for figure in _figures:
		var bones := _simulator(figure).get_children()
		var way_home := figure.global_position - (bones[0] as Node3D).global_position
		for bone: PhysicalBone3D in bones:
			var lift := SPEED + sin(bone.get_index() * 2.0) * 2.0
			bone.linear_velocity = Vector3(way_home.x * 0.7, lift, way_home.z * 0.7)


## The gallery's switch.
func use_smooth(is_used: bool) -> void:
	($Smoothed/SmoothSkeleton3D as SmoothSkeleton3D).active = is_used


func _simulator(figure: Node3D) -> PhysicalBoneSimulator3D:
	return figure.get_node("PhysicalBoneSimulator3D")
