extends Node3D
## Walks on the quay and on the ferry. The server moves every sailor; a player's is also predicted.
##
## Both run the same [method step] on the same orders. An order says which instant its giver was
## seeing, so that the server boards the ferry, and judges a shot, in that same past.

const Ferry := preload("ferry.gd")
const SPEED := 4.0
const QUAY := Rect2(-11, 18.3, 22, 2.7)
const RADIUS := 0.45

@export var ferry: Ferry
@export var colour := Color.WHITE

var aboard := false
## Where it stands: on the ferry if it is aboard, and otherwise on the quay.
var spot: Vector3
## This and the gun's rotation are the SmoothSync3D's properties.
var animation := &"idle":
	set(value):
		animation = value
		($AnimationPlayer as AnimationPlayer).play(value)

var _stunned := 0.0

@onready var sync: SmoothSync3D = $SmoothSync3D
@onready var look: Smooth3D = $Look
@onready var gun: Node3D = $Look/Gun


func _ready() -> void:
	spot = position
	var paint := StandardMaterial3D.new()
	paint.albedo_color = colour
	($Look/Body as MeshInstance3D).material_override = paint


## One tick's walk. [param deck] is the ferry as it was seen when the order was given.
func step(direction: Vector3, aim: float, deck: Transform3D, delta: float) -> void:
	var next := (deck * spot if aboard else spot) + direction.limit_length() * SPEED * delta
	var on_deck := deck.affine_inverse() * next
	if Ferry.DECK.has_point(Vector2(on_deck.x, on_deck.z)):
		_stand(true, on_deck)
	elif QUAY.has_point(Vector2(next.x, next.z)):
		_stand(false, next)
	gun.rotation.y = aim
	_stunned -= delta
	var wanted := &"hit" if _stunned > 0.0 else &"run" if direction else &"idle"
	if animation != wanted:
		animation = wanted


## Puts the body on its spot. The ferry moves on, so call this in every tick.
func place() -> void:
	position = ferry.transform * spot if aboard else spot


## On the server: whether a shot hit this sailor where its shooter saw it at [param time].
func take_shot(from: Vector3, aim: float, time: float) -> bool:
	var to := from + Vector3.FORWARD.rotated(Vector3.UP, aim) * 50.0
	var seen := sync.sample_global(time).origin
	var hit := Geometry3D.get_closest_point_to_segment(seen, from, to).distance_to(seen) < RADIUS
	if hit:
		_stunned = 0.3
	return hit


func _stand(on_ferry: bool, at: Vector3) -> void:
	spot = at
	if aboard != on_ferry:
		aboard = on_ferry
		sync.relative_to = ferry if aboard else null
		look.relative_to = sync.relative_to
