extends MultiMeshInstance3D
## Instances that all move and turn, smoothed in one of several ways. None is drawn, and the states
## are made beforehand, so that only the blending and the handing over count.

enum Way { NONE, FAST, HIGH, SMOOTH }

const STATES := 3

## By the number of instances.
static var _made := {}

var _way: Way
var _states: Array[PackedFloat32Array]
var _smooth := SmoothBuffer.new()
var _tick := 0


static func _make_states(count: int) -> Array[PackedFloat32Array]:
	var states: Array[PackedFloat32Array] = []
	for state in STATES:
		var values := PackedFloat32Array()
		for index in count:
			var basis := Basis(Vector3(sin(index), cos(index), 1).normalized(), index + state * 0.2)
			var origin := Vector3(index % 300, state, index / 300.0)
			for row in 3:
				values.append_array([basis.x[row], basis.y[row], basis.z[row], origin[row]])
		states.append(values)
	return states


func _init(way: Way, count: int) -> void:
	_way = way
	(Engine.get_main_loop() as SceneTree).physics_interpolation = way in [Way.FAST, Way.HIGH]
	if count not in _made:
		_made[count] = _make_states(count)
	_states = _made[count]
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = BoxMesh.new()
	multimesh.custom_aabb = AABB(Vector3.ZERO, Vector3.ONE * 400)
	multimesh.instance_count = count
	multimesh.buffer = _states[0]
	if way == Way.HIGH:
		multimesh.physics_interpolation_quality = MultiMesh.INTERP_QUALITY_HIGH
	if way == Way.SMOOTH:
		_smooth.multimesh = multimesh


func _physics_process(_delta: float) -> void:
	_tick += 1
	if _way == Way.SMOOTH:
		_smooth.push(_states[_tick % STATES])
	else:
		multimesh.buffer = _states[_tick % STATES]
