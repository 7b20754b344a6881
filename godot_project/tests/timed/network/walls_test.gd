extends TestCase
## Snapshots stop coming just before a body reaches a floor and a wall.


func test_a_guess_slides_along_them_and_ends_in_their_corner(dim: Dim) -> void:
	var unit := 1.0 if dim.is_3d else 40.0
	var worlds := TwoWorlds.new(dim, self)
	var bodies := worlds.add_pair("Ball", "RigidBody")
	bodies[1].get_child(1).shape.radius = 0.5 * unit
	# Another body lies in the way, and is no wall.
	var other := worlds.add_body("Other", "RigidBody", worlds.client)
	other.get_child(1).shape.radius = 0.5 * unit
	other.position = dim.vec(21, 21) * unit
	other.get_node("Sync").free()
	other.freeze = true
	_add_wall(dim, worlds.client, dim.vec(-1, 0), 22.0 * unit)
	_add_wall(dim, worlds.client, dim.vec(0, -1), 21.5 * unit)
	bodies[0].linear_velocity = dim.vec(10, 10) * unit
	worlds.each_tick = func(_delta: float) -> void:
		for end in worlds.ends:
			end.losing = bodies[0].position.x > 20.0 * unit
	var furthest: Variant = dim.vec(0, 0)
	for frame in await worlds.watch(3.0, func() -> Variant: return bodies[1].position / unit):
		furthest = furthest.max(frame[1])
	check_near(furthest, dim.vec(21.5, 21), 0.02)


func _add_wall(dim: Dim, side: Node, normal: Variant, distance: float) -> void:
	var shape: Node = dim.make("CollisionShape")
	shape.shape = BoxShape3D.new() if dim.is_3d else RectangleShape2D.new()
	shape.shape.size = dim.vec(4, 4, 4) * distance
	var wall: Node = dim.make("StaticBody")
	wall.add_child(shape)
	wall.position = -normal * 3 * distance
	side.add_child(wall)
