extends Node
## Shows one demo at a time, beneath controls for the tick rate, the frame cap and the smoothing.

const SmoothingSwitch := preload("shared/smoothing_switch.gd")
const DEMOS: Array[String] = [
	"bodies",
	"portals",
	"wrap",
	"platformer",
	"pixels",
	"gun",
	"stairs",
	"ships",
	"ragdoll",
	"rope",
	"crowd"
]

var tick_rate: int:
	get:
		return Engine.physics_ticks_per_second
	set(rate):
		Engine.physics_ticks_per_second = rate
var frame_cap: int:
	get:
		return Engine.max_fps
	set(cap):
		Engine.max_fps = cap

@onready var _stage: SmoothingSwitch = $Stage
@onready var _demos: TabBar = %Demos
@onready var _tick_slider: PropertySlider = %TickRate
@onready var _fps: Label = %Fps


func _ready() -> void:
	for demo in DEMOS:
		_demos.add_tab(demo.capitalize())
	_demos.tab_changed.connect(_open)
	_open(0)


func _process(_delta: float) -> void:
	_fps.text = "%d fps" % Engine.get_frames_per_second()


func _open(index: int) -> void:
	var scene: PackedScene = load("res://demos/%s/%s.tscn" % [DEMOS[index], DEMOS[index]])
	_stage.show_scene(scene)
	_tick_slider.refresh()
