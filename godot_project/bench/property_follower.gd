extends Node
## SmoothProperties as a user would write it in GDScript, for floats only: the blend is in the
## property only while the frame is drawn, and no write of the game's is lost.

var properties: Array[NodePath]

var _holders: Array[Node] = []
var _names: Array[StringName] = []
var _from := PackedFloat64Array()
var _to := PackedFloat64Array()
var _shown := PackedFloat64Array()


func _ready() -> void:
	for path in properties:
		_holders.append(get_parent().get_node(path))
		_names.append(path.get_subname(0))
		_to.append(_holders[-1].get(_names[-1]))
	_from = _to.duplicate()
	_shown = _to.duplicate()
	process_physics_priority = 1000
	get_tree().physics_frame.connect(_observe)
	RenderingServer.frame_pre_draw.connect(_show)
	RenderingServer.frame_post_draw.connect(_restore)


func _physics_process(_delta: float) -> void:
	for index in _holders.size():
		_from[index] = _to[index]
		_to[index] = _holders[index].get(_names[index])


func _observe() -> void:
	for index in _holders.size():
		_to[index] = _holders[index].get(_names[index])


func _show() -> void:
	var fraction := Engine.get_physics_interpolation_fraction()
	for index in _holders.size():
		var holder := _holders[index]
		var property := _names[index]
		var found: float = holder.get(property)
		if found != _to[index]:
			_from[index] = found
			_to[index] = found
		if _from[index] != _to[index]:
			holder.set(property, lerpf(_from[index], _to[index], fraction))
		_shown[index] = holder.get(property)


func _restore() -> void:
	for index in _holders.size():
		var found: float = _holders[index].get(_names[index])
		if found != _shown[index]:
			_to[index] = found
		elif found != _to[index]:
			_holders[index].set(_names[index], _to[index])
