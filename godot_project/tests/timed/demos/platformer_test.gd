extends DemoCase

const CAVE_X := 1000.0

var _demo: Node
var _player: CharacterBody2D
var _sprite: Node2D
var _camera: Smooth2D


func _ready() -> void:
	_demo = open("platformer/platformer")
	_player = _demo.get_node("Sorted/Player")
	_sprite = _player.get_node("Smooth2D/Sprite")
	_camera = _demo.get_node("CameraRig")


func test_it_plays_through_both_rooms() -> void:
	await play(0.2)
	var rooms_entered := []
	var rode := false
	var time := 0.0
	while time < 25.0 and rooms_entered.size() < 2:
		var before := [_sprite.global_position, _camera.global_position]
		var delta := await drawn()
		time += delta
		var place := _sprite.global_position
		if (place.x > CAVE_X) != (before[0].x > CAVE_X):
			rooms_entered.append("cave" if place.x > CAVE_X else "meadow")
			check_near(_camera.global_position, place + _camera.offset, 12.0, "the camera cuts too")
		else:
			check(place.distance_to(before[0]) < 400.0 * delta, "the sprite never leaps")
			check(_camera.global_position.distance_to(before[1]) < 150.0 * delta, "nor the camera")
		var facing := Vector2.LEFT if place.x > CAVE_X else Vector2.RIGHT
		check_near(_sprite.global_transform.x, facing, 0.001, "never half flipped")
		check_near(_camera.global_transform.x, Vector2.RIGHT, 0.001, "the camera never flips")
		rode = rode or _player.get_platform_velocity().x > 10.0
	check(rode, "rode the ferry")
	check_eq(rooms_entered, ["cave", "meadow"], "rooms")


func test_keys_take_over() -> void:
	await hold(KEY_LEFT, 0.3)
	await play(0.5)
	check(_sprite.global_position.x < 45.0, "ran left")
	check_near(_sprite.global_transform.x, Vector2.LEFT, 0.001, "faces left")
	check_eq(_player.velocity.x, 0.0, "waits for the next key")
	await hold(KEY_SPACE, 0.3)
	check(_player.position.y < 110.0, "jumped")


func test_the_sliders_tune_the_camera() -> void:
	var sliders := _demo.find_children("*", "HSlider")
	check_eq(sliders.size(), 5, "sliders")
	for slider: PropertySlider in sliders:
		slider.value = 1.0
		check_eq(_camera.get_indexed(slider.property), 1.0, slider.property)
