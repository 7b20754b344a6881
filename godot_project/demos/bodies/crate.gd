extends RigidBody3D
## Is tossed up again whenever it is about to land, like a juggler's ball.

const CATCH_HEIGHT := 1.1
const FLIGHT_SECONDS := 2.0


func _integrate_forces(state: PhysicsDirectBodyState3D) -> void:
	var next := state.transform.origin + state.linear_velocity * state.step
	if next.y < CATCH_HEIGHT:
		state.linear_velocity = -state.total_gravity * (FLIGHT_SECONDS + state.step) / 2.0
