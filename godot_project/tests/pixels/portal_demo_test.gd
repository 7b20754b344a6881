extends DemoCase

const PORTALS := preload("res://demos/portals/portals.tscn")
const SmoothingSwitch := preload("res://demos/shared/smoothing_switch.gd")

var _screen := SubViewport.new()


func _ready() -> void:
	_screen.size = Vector2i(96, 54)
	_screen.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(_screen)


## Walking up to a portal and through it, each picture is much like the one before.
func test_the_crossing_does_not_show() -> void:
	var demo := PORTALS.instantiate()
	var player: Node3D = demo.get_node("Player")
	player.position.z = -4.87
	player.get_node("Autopilot").free()
	demo.get_node("Overlay").free()
	_screen.add_child(demo)
	await play(0.15)

	var eye: Node3D = player.get_node("Smooth3D")
	check(eye.global_position.x < 0.0, "starts before the orange portal")
	var before: Image
	var time := 0.0
	while time < 0.3:
		await RenderingServer.frame_post_draw
		time += get_process_delta_time()
		var picture := _screen.get_texture().get_image()
		if before:
			var change: float = picture.compute_image_metrics(before, false).mean
			check(change < 4.0, "a change of %.1f at %s" % [change, eye.global_position])
		before = picture
	check(eye.global_position.x > 0.0, "ends before the blue portal")


func test_the_room_looks_alike_under_each_of_the_gallerys_methods() -> void:
	var stage := SmoothingSwitch.new()
	_screen.add_child(stage)
	var pictures: Array[Image] = []
	for method: int in SmoothingSwitch.Method.values():
		stage.choose(method)
		stage.show_scene(PORTALS)
		stage.get_node("Portals/Player/Controls").autoplay = false
		stage.get_node("Portals/Overlay").free()
		await frames(3)
		pictures.append(_screen.get_texture().get_image())
	for picture: Image in pictures.slice(1):
		check_near(picture.compute_image_metrics(pictures[0], false).mean, 0.0, 0.5, "difference")
