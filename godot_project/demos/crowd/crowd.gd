extends MultiMeshInstance3D
## 100,000 leaves that tumble along one long, closed path.
##
## GDScript could not move so many in each tick, so the path is worked out once. A leaf is STEPS
## ticks behind the next, and a tick's state is one of STEPS arrays, rolled on by some leaves.

const COUNT := 100_000
const STEPS := 4
const NUMBERS := 12
const LAPS := 1931

var _states: Array[PackedFloat32Array] = []
var _tick := 0
var _smooth := SmoothBuffer.new()


func _ready() -> void:
	multimesh.instance_count = COUNT
	_smooth.multimesh = multimesh
	for step in STEPS:
		var state := PackedFloat32Array()
		for leaf in COUNT:
			var pose := _pose_at(TAU * (leaf * STEPS + step) / (COUNT * STEPS))
			var basis := pose.basis
			for row in 3:
				state.append_array([basis.x[row], basis.y[row], basis.z[row], pose.origin[row]])
		_states.append(state)


func _physics_process(_delta: float) -> void:
	_tick += 1
	var state := _states[_tick % STEPS]
	var start := floori(float(_tick) / STEPS) % COUNT * NUMBERS
	var values := state.slice(start) + state.slice(0, start)
	if _smooth.multimesh:
		_smooth.push(values)
	else:
		multimesh.buffer = values


## The gallery's switch.
func use_smooth(is_used: bool) -> void:
	_smooth.multimesh = multimesh if is_used else null


## [param along] runs from 0 to TAU over the whole path.
func _pose_at(along: float) -> Transform3D:
	var radius := 17.0 + 9.0 * sin(along * 37)
	var height := 2.0 * sin(along * 911) + 1.5 * sin(along * LAPS * 3)
	var tumble := Basis.from_euler(Vector3(along * 30011, along * 17003, 0))
	return Transform3D(tumble, Vector3(radius, height, 0).rotated(Vector3.UP, along * LAPS))
