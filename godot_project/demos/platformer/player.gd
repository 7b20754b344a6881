extends CharacterBody2D
## Turns round by mirroring the whole body. Its Smooth2D shows that at once.

const SPEED := 75.0
const JUMP_SPEED := 215.0
const GRAVITY := 620.0
const PIT_DEPTH := 190.0

var _wants_jump := false

@onready var _controls: DemoControls = $Controls
@onready var _smooth: Smooth2D = $Smooth2D
@onready var _sprite: AnimatedSprite2D = $Smooth2D/Sprite
@onready var _ground_ahead: RayCast2D = $GroundAhead
@onready var _wall_ahead: RayCast2D = $WallAhead
@onready var _checkpoint := global_transform


func _unhandled_input(event: InputEvent) -> void:
	# A tap can be over before the next tick.
	_wants_jump = _wants_jump or event.is_action_pressed("ui_accept")


func _physics_process(delta: float) -> void:
	var run := _controls.direction().x
	var jump := _wants_jump or _controls.direction().y < 0.0
	_wants_jump = false
	if _controls.autoplay:
		run = transform.x.x if _ground_ahead.is_colliding() else 0.0
		jump = _wall_ahead.is_colliding()

	velocity = Vector2(run * SPEED, velocity.y + GRAVITY * delta)
	if jump and is_on_floor():
		velocity.y = -JUMP_SPEED
	if run != 0.0:
		transform.x = Vector2(signf(run), 0.0)
	move_and_slide()
	_sprite.play("jump" if not is_on_floor() else "run" if run != 0.0 else "stand")
	if position.y > PIT_DEPTH:
		cut_to(_checkpoint)


## One call cuts the sprite and the camera, since both follow this body.
func cut_to(place: Transform2D) -> void:
	_checkpoint = place
	global_transform = place
	velocity = Vector2.ZERO
	_smooth.snap_to_target()
