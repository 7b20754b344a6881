extends DemoCase

enum { NONE, BUILT_IN, SMOOTH }

const STEP_HEIGHT := 0.3
const STEPS := 5


func test_both_walkers_take_the_same_path_but_one_is_drawn_gliding() -> void:
	var demo := open("stairs/stairs")
	var walkers: Array[Node3D] = [demo.get_node("Left/Walker"), demo.get_node("Right/Walker")]
	await play(0.2)
	var floor_level := walkers[0].position.y
	var heights := [floor_level, floor_level]
	var fastest := [0.0, 0.0]
	var top := 0.0
	# Up, down, and back again.
	for frame in 8 * 144:
		var delta := await drawn()
		check_near(walkers[1].position, walkers[0].position, 0.005, "the bodies")
		top = maxf(top, walkers[0].position.y - floor_level)
		for side in 2:
			var height: float = walkers[side].get_node("Smooth3D").global_position.y
			fastest[side] = maxf(fastest[side], absf(height - heights[side]) / delta)
			heights[side] = height
	check_near(top, STEPS * STEP_HEIGHT, 0.01, "the climb")
	check_near(fastest[0], STEP_HEIGHT * Engine.physics_ticks_per_second, 0.1, "a step in a tick")
	# A step over the smooth time, and what is left of those a quarter of a second apart before it.
	check_near(fastest[1], STEP_HEIGHT / 0.15 / (1.0 - exp(-0.25 / 0.15)), 0.1, "a glide")
	walkers[1].set_physics_process(false)
	await play(2.0)
	var picture: Vector3 = walkers[1].get_node("Smooth3D").global_position
	check_near(picture, walkers[1].global_position, 1e-4, "it ends on the body")


func test_the_switch_changes_what_is_drawn() -> void:
	var gallery := open("gallery")
	gallery.get_node("%Demos").current_tab = gallery.DEMOS.find("stairs")
	var mesh: Node3D = gallery.get_node("Stage/Stairs/Right/Walker/Smooth3D/Mesh")
	for method: int in [NONE, BUILT_IN, SMOOTH]:
		gallery.get_node("%Method").current_tab = method
		await play(0.3)
		var places := {}
		for frame in 72:
			await drawn()
			places[mesh.get_global_transform_interpolated().origin] = true
		check_near(places.size(), 10 if method == NONE else 72, 1, "places in half a second")
