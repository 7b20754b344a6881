extends TestCase
## Runs each row of the table from Unity's names, as the manual prints it.

const UNITY_NAMES := [
	"Mathf.Lerp",
	"Vector3.Lerp",
	"Color.Lerp",
	"Quaternion.Lerp",
	"Material.Lerp",
	"LerpUnclamped",
	"LerpAngle",
	"SmoothStep",
	"SmoothDamp",
	"Lerp smoothing",
	"Quaternion.Slerp",
	"Vector3.Slerp",
	"Constant",
	"Linear",
	"EaseInOut",
	"ClampForever",
	"Loop",
	"PingPong",
	"Bilinear",
	"None",
	"Interpolate",
	"Extrapolate"
]
## The variables that the page describes beneath the table.
const PRELUDE := """extends RefCounted
var damper := SmoothDamper.new()
var curve := Curve.new()
var ramp := Curve.new()
var paint := StandardMaterial3D.new()
var red := StandardMaterial3D.new()
var blue := StandardMaterial3D.new()
var smooth: Smooth3D
func _init() -> void:
	ramp.add_point(Vector2.ZERO, 1, 1)
	ramp.add_point(Vector2.ONE, 1, 1)
	red.albedo_color = Color.RED
	blue.albedo_color = Color.BLUE
"""

var _body := Node3D.new()


func _ready() -> void:
	add_child(_body)


func _physics_process(_delta: float) -> void:
	_body.position.x += 1.0


func test_the_table_names_everything() -> void:
	var names := " ".join(_rows().map(func(row: Array) -> String: return row[0]))
	for unity_name: String in UNITY_NAMES:
		check(unity_name in names, unity_name)


func test_every_row_gives_what_it_says() -> void:
	for row in _rows():
		var code := _spans(row[1])
		var results := _spans(row[2])
		if row[2].ends_with("of lag"):
			await _check_lag(row[0], code, float(results[0]), float(results[-1]))
		else:
			code[-1] = "return [%s, %s]" % [code[-1], results[0]]
			var outcome: Array = _compile(code).run()
			check_near(outcome[0], outcome[1], 0.0001, row[0])


func _check_lag(title: String, code: Array, least: float, most: float) -> void:
	var row := _compile(code)
	row.smooth = Smooth3D.new()
	_body.add_child(row.smooth)
	row.run()
	await ticks(4)
	var lags := []
	for frame in 24:
		await get_tree().create_timer(0.0).timeout
		var present := _body.position.x + Engine.get_physics_interpolation_fraction()
		lags.append(present - row.smooth.global_position.x)
	# Frames need not fall on the very ends of a range.
	var tolerance := 0.001 + 0.1 * (most - least)
	check_near(lags.min(), least, tolerance, title)
	check_near(lags.max(), most, tolerance, title)
	row.smooth.free()


func _compile(statements: Array) -> RefCounted:
	var script := GDScript.new()
	script.source_code = PRELUDE + "func run():\n\t" + "\n\t".join(statements)
	script.reload()
	return script.new()


func _rows() -> Array[Array]:
	var table := Manual.read("docs/toolbox.md").get_slice("| Gives |\n", 1).get_slice("\n\n", 0)
	var rows: Array[Array] = []
	for line in table.split("\n").slice(1):
		rows.append(Array(line.trim_prefix("| ").trim_suffix(" |").split(" | ")))
	return rows


## The parts of a cell that stand in backticks.
func _spans(cell: String) -> Array:
	var spans := RegEx.create_from_string("`([^`]+)`").search_all(cell)
	return spans.map(func(span: RegExMatch) -> String: return span.get_string(1))
