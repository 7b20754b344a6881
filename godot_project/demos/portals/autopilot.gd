extends Node
## Steers the player out of the blue portal, round the room and into the orange one.

const Player := preload("player.gd")
const THROW_SECONDS := 0.7

var _until_throw := 0.0

@onready var _player: Player = get_parent()
@onready var _controls: DemoControls = $"../Controls"


func _process(delta: float) -> void:
	if not _controls.autoplay:
		return
	var place := _player.position
	var goal := Vector3(-2.5, 0.0, -9.0)
	if place.x > -1.0:
		goal = (
			Vector3(2.5, 0.0, 9.0) if place.x > 2.0 and place.z < 1.0 else Vector3(-6.0, 0.0, 3.0)
		)
	elif place.z < -1.0:
		goal.z = place.z - 2.0
	var error := (-_player.basis.z).signed_angle_to(goal - place, Vector3.UP)
	_player.look(Vector2(SmoothMath.damp_angle(0.0, error, 0.35, delta), 0.0))

	_until_throw -= delta
	if _until_throw < 0.0 and place.x < 0.0 and absf(error) < 0.3:
		_until_throw = THROW_SECONDS
		_player.throw()
