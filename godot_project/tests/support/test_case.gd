class_name TestCase
extends Node
## The base of every suite. Each [code]test_*[/code] method is awaited on a fresh instance inside
## the tree; one that takes a [Dim] runs once for 2D and once for 3D.
##
## A failed check does not end the test. Each returns whether it held.

## A check inside a loop over frames could otherwise fill the screen.
const MAX_REPORTED_FAILURES := 8

var check_count := 0
var has_failed: bool:
	get:
		return _failure_count > 0

var _failure_count := 0


## The value of the user argument [code]--key=value[/code].
static func argument(key: String, default := "") -> String:
	var prefix := "--%s=" % key
	for text in OS.get_cmdline_user_args():
		if text.begins_with(prefix):
			return text.trim_prefix(prefix)
	return default


## Prints a line for the log scanner, on the stream that errors use so that their order holds.
static func mark(kind: String, text := "") -> void:
	printerr("@%s %s" % [kind, text.replace("\n", " ")])


## The greatest distance between corresponding parts of two values; INF if they do not compare.
static func difference(a: Variant, b: Variant) -> float:
	if (a is float or a is int) and (b is float or b is int):
		return absf(a - b)
	if typeof(a) != typeof(b):
		return INF
	match typeof(a):
		TYPE_VECTOR2, TYPE_VECTOR3, TYPE_VECTOR4, TYPE_VECTOR2I, TYPE_VECTOR3I:
			return (a - b).length()
		TYPE_QUATERNION:
			# A quaternion and its negative are the same turn.
			return minf((a - b).length(), (a + b).length())
		TYPE_COLOR, TYPE_TRANSFORM3D:
			return _greatest_difference(a, b, 4)
		TYPE_BASIS, TYPE_TRANSFORM2D:
			return _greatest_difference(a, b, 3)
	return INF


static func _greatest_difference(a: Variant, b: Variant, parts: int) -> float:
	if a is Transform3D:
		a = [a.basis.x, a.basis.y, a.basis.z, a.origin]
		b = [b.basis.x, b.basis.y, b.basis.z, b.origin]
	var greatest := 0.0
	for part in parts:
		var gap := difference(a[part], b[part])
		if is_nan(gap):
			return NAN
		greatest = maxf(greatest, gap)
	return greatest


func check(ok: bool, what := "") -> bool:
	check_count += 1
	if not ok:
		_fail(what, "does not hold")
	return ok


func check_eq(actual: Variant, expected: Variant, what := "") -> bool:
	check_count += 1
	var ok: bool = _comparable(actual, expected) and actual == expected
	if not ok:
		_fail(what, "got %s, expected %s" % [actual, expected])
	return ok


## For numbers, vectors, colours, quaternions, bases and transforms. NaN is near nothing.
func check_near(actual: Variant, expected: Variant, tolerance := 0.001, what := "") -> bool:
	check_count += 1
	var gap := difference(actual, expected)
	var ok := gap <= tolerance
	if not ok:
		_fail(what, "got %s, expected %s (off by %s > %s)" % [actual, expected, gap, tolerance])
	return ok


## Exactly one error containing [param substring] must follow in this test.
func expect_error(substring: String) -> void:
	check_count += 1
	mark("expect-error", substring)


## Exactly one warning containing [param substring] must follow in this test.
func expect_warning(substring: String) -> void:
	check_count += 1
	mark("expect-warning", substring)


## Resumes at the start of a tick, before any [method Node._physics_process].
func ticks(count := 1) -> void:
	for _tick in count:
		await get_tree().physics_frame


## Resumes at the start of a frame's process step, before any [method Node._process].
func frames(count := 1) -> void:
	for _frame in count:
		await get_tree().process_frame


## Whether [code]==[/code] is defined for the two; it is a script error otherwise.
func _comparable(a: Variant, b: Variant) -> bool:
	for kin: Array in [[TYPE_INT, TYPE_FLOAT], [TYPE_STRING, TYPE_STRING_NAME]]:
		if typeof(a) in kin and typeof(b) in kin:
			return true
	return typeof(a) == typeof(b) or a == null or b == null


func _fail(what: String, problem: String) -> void:
	_failure_count += 1
	if _failure_count <= MAX_REPORTED_FAILURES:
		mark("fail", "%s%s: %s" % [_caller(), what if what else "check", problem])


func _caller() -> String:
	var stack := get_stack()
	for frame: Dictionary in stack:
		if frame.source != stack[0].source:
			return "%s:%d: " % [frame.source.get_file(), frame.line]
	return ""
