extends Node2D
## Strolls to and fro, slowly enough for every pixel's step to be seen.

const SPEED := 18.0
const REACH := 150.0

var _heading := 1.0

@onready var _controls: DemoControls = $Controls
@onready var _sprite: Sprite2D = $Smooth2D/Sprite2D


func _physics_process(delta: float) -> void:
	if absf(position.x) > REACH:
		_heading = -signf(position.x)
	var run := _heading if _controls.autoplay else _controls.direction().x
	position.x += run * SPEED * delta
	if run != 0.0:
		_sprite.flip_h = run < 0.0
	_sprite.frame = 1 + posmod(floori(position.x / 4.0), 2) if run != 0.0 else 0
