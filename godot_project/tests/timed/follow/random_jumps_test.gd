extends FollowCase
## Random jumps of every kind of body, made and announced in every way, next to every change of
## speed. User arguments: --jumps=N and --seed=N.
##
## Motion is along x. Each jump also adds [constant MARK] to y, so that y tells exactly how much of
## it is drawn, however short it is.

const MARK := 1.0 / 256
const JUMP_TICK := 10
const BATCH := 250
const RIGID := """extends RigidBody%s
var deed: Callable
func _integrate_forces(state):
	if deed:
		deed.call(state)
	deed = Callable()
"""

var _dim: Dim
var _random := RandomNumberGenerator.new()
var _rigid := GDScript.new()
var _trials: Array[Dictionary] = []
var _start := 0


func test_none_streaks_and_each_signals_once(dim: Dim) -> void:
	_dim = dim
	_random.seed = hash([argument("seed", "1"), argument("config")])
	_rigid.source_code = RIGID % dim.suffix
	_rigid.reload()
	for _batch in ceili(argument("jumps", "1000").to_float() / BATCH):
		_trials.assign(range(BATCH).map(func(_index): return _trial()))
		_start = tick
		await play(JUMP_TICK + 8, _move, _look, _jump_in_frame)
		for trial in _trials:
			check_near(trial.body.position.y, MARK, MARK / 100, "the jump of %s" % trial)
			check_eq(trial.signals, 1, "the signals of %s" % trial)
			trial.body.free()


func _trial() -> Dictionary:
	var kind: String = _pick(["Rigid", "Rigid", "Character", "Animatable"])
	var ways := {Rigid = ["direct", "server", "integrate"], Character = ["direct", "deferred"]}
	var trial := {kind = kind, way = _pick(ways.get(kind, ["direct"])), signals = 0, places = []}
	trial.announcer = _pick(["snap_to_target", "teleport_to", "warp"])
	trial.calls_first = _pick([true, false])
	trial.jumps_first = _pick([true, false])
	trial.in_frame = kind == "Character" and _pick([true, false])
	trial.motion = _pick(["rest", "steady", "accelerate", "stop", "bounce", "start", "dash"])
	trial.change_tick = JUMP_TICK + _pick([-1, 0, 0, 1, 2])
	trial.step = _random.randf_range(2, 12) * (1 if _dim.is_3d else 30) / 60
	trial.speed = 0.0 if trial.motion in ["rest", "start"] else trial.step * 60
	var steps: float = _pick([_random.randf_range(2, 8), _random.randf_range(40, 400)])
	trial.by = _dim.shift(steps * trial.step * _pick([-1, 1]), MARK)
	trial.shown = 0.0
	trial.body = add(_dim, kind + "Body")
	trial.body.collision_layer = 0
	if kind == "Rigid":
		trial.body.set_script(_rigid)
	trial.smooth = _dim.make("Smooth")
	trial.smooth.in_place = in_place
	trial.smooth.teleported.connect(func(_by): trial.signals += 1)
	trial.body.add_child(trial.smooth)
	return trial


func _move() -> void:
	for trial in _trials:
		_change_speed(trial)
		var body = trial.body
		var is_due: bool = tick == _start + JUMP_TICK and not trial.in_frame
		if trial.kind == "Rigid":
			body.linear_velocity = _dim.vec(trial.speed, 0)
			if is_due and trial.way == "integrate":
				body.deed = func(state): _jump(trial, state)
			elif is_due:
				_jump(trial)
		elif trial.kind == "Character":
			if is_due and trial.jumps_first:
				_jump(trial)
			body.velocity = _dim.vec(trial.speed, 0)
			body.move_and_slide()
			if is_due and not trial.jumps_first:
				_jump(trial)
		elif is_due:
			_jump(trial, null, trial.speed / 60)
		else:
			body.global_position += _dim.vec(trial.speed / 60, 0)
		_note_place.call_deferred(trial)


func _change_speed(trial: Dictionary) -> void:
	if trial.motion == "accelerate":
		trial.speed += trial.step
	if tick == _start + trial.change_tick:
		var speeds := {stop = 0.0, bounce = -0.8, start = 1.0, dash = 3.0}
		trial.speed = speeds.get(trial.motion, trial.speed / trial.step / 60) * trial.step * 60


func _jump_in_frame() -> void:
	for trial in _trials:
		if trial.in_frame and tick >= _start + JUMP_TICK and not trial.has("jumped_at"):
			_jump(trial)


func _jump(trial: Dictionary, state: Object = null, step := 0.0) -> void:
	trial.jumped_at = tick
	var body = trial.body
	var place = _dim.shift(step) * trial.by * (state.transform if state else body.global_transform)
	var arguments: Array = {teleport_to = [place], warp = [trial.by]}.get(trial.announcer, [])
	if trial.calls_first:
		trial.smooth.callv(trial.announcer, arguments)
	match trial.way:
		"direct":
			body.global_transform = place
		"deferred":
			(func(): body.global_transform = trial.by * body.global_transform).call_deferred()
		"server":
			set_server_transform(_dim, body, place)
		"integrate":
			state.transform = place
	if not trial.calls_first:
		trial.smooth.callv(trial.announcer, arguments)


func _note_place(trial: Dictionary) -> void:
	trial.places.append(_without_jump(trial, trial.body.global_position))


func _without_jump(trial: Dictionary, place: Variant) -> float:
	return place.x - roundf(place.y / MARK) * trial.by.origin.x


func _look() -> void:
	if tick < _start + 3:
		return
	for trial in _trials:
		var place = picture(trial.smooth).origin
		var shown: float = place.y / MARK
		var is_whole := absf(shown - roundf(shown)) < 0.02 and roundf(shown) in [trial.shown, 1.0]
		trial.shown = roundf(shown)
		var x := _without_jump(trial, place)
		var ends: Array = trial.places.slice(-2)
		var miss := absf(x - lerpf(ends[0], ends[1], Engine.get_physics_interpolation_fraction()))
		# A cut may drop the motion of its own tick, and of the one in which a late move shows.
		var since: int = tick - trial.get("jumped_at", tick + 1)
		var may_hold: bool = trial.announcer != "warp" and since in [0, 1]
		if not is_whole or (miss > trial.step / 100 and not may_hold):
			check(false, "tick %d shows %s for %s" % [tick - _start, place, trial])


func _pick(choices: Array) -> Variant:
	return choices[_random.randi() % choices.size()]
