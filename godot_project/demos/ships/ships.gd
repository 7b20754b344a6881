extends Control
## A server and a client in one process. The client's world is shown twice: as a
## MultiplayerSynchronizer leaves it, and as SmoothSync3D plays it back. Only the second has the
## sailors, who show prediction, properties and lag compensation.

const Link := preload("link.gd")
const LinkEnd := preload("link_end.gd")

var _branches: Array[NodePath] = []


func _enter_tree() -> void:
	for side: Node in [$Server, $Client]:
		var api := SceneMultiplayer.new()
		api.multiplayer_peer = LinkEnd.new($Link as Link, _branches.size() + 1)
		_branches.append(NodePath("%s/%s" % [get_path(), side.name]))
		get_tree().set_multiplayer(api, _branches[-1])


func _ready() -> void:
	for view: SubViewport in [%RawView, %SmoothView]:
		view.world_3d = ($Client as SubViewport).find_world_3d()


func _exit_tree() -> void:
	for branch in _branches:
		get_tree().set_multiplayer(null, branch)
	_branches.clear()
