extends FollowCase
## After a warp, every frame is [code]by[/code] times the frame of a run without it.

const VARIANTS := [
	{},
	{mode = Smooth3D.MODE_EXTRAPOLATE},
	{mode = Smooth3D.MODE_CURVED},
	{damping_mode = Smooth3D.DAMPING_SPRING},
	{interpolated_channels = Smooth3D.CHANNEL_TRANSLATION},
	{teleport_distance = 3.0},
]

var _dim: Dim
var _by: Variant
## All warps so far.
var _total: Variant
var _body: Variant
var _twin: Variant
var _pairs := []


func test_before_and_after_the_ticks_own_move(dim: Dim) -> void:
	_build(dim)
	var move := func():
		if tick in [10, 30]:
			_warp(tick == 10)
		_advance()
		if tick in [20, 21]:
			_warp(tick == 20)
	await _compare(move, 4)


func test_between_ticks(dim: Dim) -> void:
	_build(dim)
	var done := []
	var between := func():
		if tick >= 10 + 10 * done.size() and done.size() < 2:
			_warp(done.is_empty())
			done.append(true)
	await _compare(_advance, 2, between)


func test_twice_in_one_tick(dim: Dim) -> void:
	_build(dim)
	var move := func():
		if tick == 10:
			_warp(true)
		_advance()
		if tick == 10:
			_by = dim.xform(dim.vec(0, -30), -2.0)
			_warp(false)
	await _compare(move, 2)


func test_a_move_that_lands_late(dim: Dim) -> void:
	_build(dim, "AnimatableBody")
	var move := func():
		for _warp_number in {10: 1, 20: 2, 21: 1}.get(tick, 0):
			_total = _by * _total
			_pairs[0][0].warp(_by)
		_advance()
	await _compare(move, 4)


func test_a_mirroring_warp(dim: Dim) -> void:
	_build(dim)
	_by = dim.xform(dim.vec(40, 0), 0.0, dim.vec(-1, 1, 1))
	var move := func():
		_advance()
		if tick == 10:
			_warp(true)
	await _compare(move, 1)


func test_an_origin_shift(dim: Dim) -> void:
	_build(dim)
	var move := func():
		_advance()
		if tick == 10:
			_total = _by
			ClassDB.class_call_static("Smooth" + dim.suffix, "warp_all", _body.get_parent(), _by)
			_body.get_parent().transform = _by
	await _compare(move, 1)


func test_what_the_body_does_not_carry_is_left_alone(dim: Dim) -> void:
	var body = add(dim)
	var smooth = smooth_under(dim, body)
	var bullet = add(dim, "Node", body)
	bullet.top_level = true
	var trail = smooth_under(dim, bullet)
	var move := func():
		if tick == 10:
			body.position.x += 50
			smooth.warp(dim.shift(50))
	await play(20, move, func(): check_near(picture(trail).origin.x, 0.0))


func _build(dim: Dim, kind := "Node") -> void:
	_dim = dim
	_by = dim.xform(dim.vec(40, 5), 0.8)
	_total = dim.identity
	_body = add(dim, kind, add(dim))
	_twin = add(dim, kind)
	for properties: Dictionary in VARIANTS:
		_pairs.append([_body, _twin].map(func(it): return smooth_under(dim, it, properties)))
	# A camera elsewhere in the tree, and a damped one that follows another Smooth node.
	_pairs.append([_body, _twin].map(func(it): return smooth_under(dim, self, {target = it})))
	_pairs.append(
		_pairs[0].map(func(it): return smooth_under(dim, self, {target = it, damping_mode = 1}))
	)


func _advance() -> void:
	_twin.transform = _dim.xform(_dim.vec(tick * 0.5, tick * tick * 0.002), tick * 0.1)
	var place = _dim.xform(_dim.vec(tick * 0.5, tick * tick * 0.002), tick * 0.1)
	_body.global_transform = _total * place


func _warp(call_first: bool) -> void:
	_total = _by * _total
	if call_first:
		_pairs[0][0].warp(_by)
	_body.global_transform = _by * _body.global_transform
	if not call_first:
		_pairs[0][0].warp(_by)


func _compare(move: Callable, warps: int, between := _nothing) -> void:
	var look := func():
		for index in _pairs.size():
			var expected = _total * picture(_pairs[index][1])
			check_near(picture(_pairs[index][0]), expected, 0.001, "node %d" % index)
	await play(45, move, look, between)
	for pair: Array in _pairs:
		check_eq(jumps_of(pair[0]).size(), warps, "signals")
	check_near(jumps_of(_pairs[0][0])[-1], _by)
