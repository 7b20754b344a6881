class_name Dim
extends RefCounted
## Lets one test speak of 2D and 3D alike.

var is_3d: bool
## "2D" or "3D".
var suffix: String
var identity: Variant


func _init(three_dimensional: bool) -> void:
	is_3d = three_dimensional
	suffix = "3D" if is_3d else "2D"
	identity = Transform3D.IDENTITY if is_3d else Transform2D.IDENTITY


## A new object of this dimension: "RigidBody" gives a RigidBody2D or a RigidBody3D.
func make(kind: String) -> Variant:
	return ClassDB.instantiate(kind + suffix)


## 2D drops [param z].
func vec(x: float, y: float, z := 0.0) -> Variant:
	return Vector3(x, y, z) if is_3d else Vector2(x, y)


## Scales, then turns, then moves. 3D turns about z, so that the same numbers hold in both.
func xform(origin: Variant, angle := 0.0, scale: Variant = null) -> Variant:
	if scale == null:
		scale = vec(1, 1, 1)
	if is_3d:
		return Transform3D(Basis(Vector3.BACK, angle) * Basis.from_scale(scale), origin)
	return Transform2D(angle, origin).scaled_local(scale)


## An angular velocity about the axis that [method xform] turns about.
func spin(rate: float) -> Variant:
	return Vector3(0, 0, rate) if is_3d else rate


## A move along x and y.
func shift(x: float, y := 0.0) -> Variant:
	return xform(vec(x, y))


## How far the x axis is turned about z.
func angle_of(transform: Variant) -> float:
	var x_axis: Variant = transform.basis.x if is_3d else transform.x
	return atan2(x_axis.y, x_axis.x)


## A portal at [param origin] that is crossed along the direction [param angle] from x.
func portal(origin: Variant, angle := 0.0) -> Variant:
	var facing: Variant = xform(origin, angle)
	return facing.rotated_local(Vector3.UP, PI / 2) if is_3d else facing
