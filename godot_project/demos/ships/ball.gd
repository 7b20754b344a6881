extends Node3D
## A cannonball. Its spawn and its landing reach the client a buffer's delay before its picture
## gets there, so both wait for their time on the clock.

const GRAVITY := Vector3(0, -16, 0)
## The server keeps a landed ball until every client has had time to play it to the end.
const LINGER := 1.5

var velocity: Vector3
var fired_at: float

@onready var _sync: SmoothSync3D = $SmoothSync3D
@onready var _look: Node3D = $Look
@onready var _raw: Node3D = $Raw


func _ready() -> void:
	set_physics_process(is_multiplayer_authority())
	_raw.position = position
	_look.hide()
	_sync.clock.call_at(fired_at, _look.show)


func _physics_process(delta: float) -> void:
	velocity += GRAVITY * delta
	position += velocity * delta
	_raw.position = position
	if position.y <= 0.0:
		set_physics_process(false)
		_land.rpc(_sync.clock.sender_time)
		create_tween().tween_callback(queue_free).set_delay(LINGER)


@rpc("call_local", "reliable")
func _land(time: float) -> void:
	_splash(_raw)
	_sync.clock.call_at(time, _splash.bind(_look))


func _splash(look: Node3D) -> void:
	# After a long stall, the despawn may come in the same frame.
	if not is_inside_tree():
		return
	var ring: MeshInstance3D = look.get_node("Splash")
	(look.get_node("Ball") as Node3D).hide()
	ring.show()
	ring.position.y = 0.1 - look.global_position.y
	var tween := create_tween()
	tween.tween_property(ring, "scale", Vector3(4, 0.3, 4), 0.4).set_trans(Tween.TRANS_SINE)
	tween.tween_callback(ring.hide)
