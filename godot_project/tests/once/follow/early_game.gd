extends SceneTree
## Walks a body before Smooth hears of each tick, and turns it as input does, before the tick.
## Prints the greatest errors of the picture's steps and of its turn.

var _body := Node3D.new()


func _initialize() -> void:
	Engine.physics_ticks_per_second = 10
	await process_frame
	var smooth := Smooth3D.new()
	_body.add_child(smooth)
	root.add_child(_body)
	var errors := Vector2.ZERO
	for frame in 40:
		var before := smooth.global_position.x
		await process_frame
		await create_timer(0.0).timeout
		if frame > 20:
			var step := smooth.global_position.x - before
			var lag := smooth.global_rotation.y - _body.rotation.y
			errors = errors.max(Vector2(step - 0.25, lag).abs())
		_body.rotation.y += 0.01
	print("errors %f %f" % [errors.x, errors.y])
	quit()


func _physics_process(_delta: float) -> bool:
	_body.position.x += 1.0
	return false
