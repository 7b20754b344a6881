extends Node
## Runs [member deed] when its transform is first written, and [member chore] in its first frame.

var deed: Callable
var chore: Callable
var writes := 0


func _process(_delta: float) -> void:
	var once := chore
	chore = Callable()
	if once:
		once.call()


func _notification(what: int) -> void:
	var written := Node3D.NOTIFICATION_LOCAL_TRANSFORM_CHANGED
	if is_class("Node2D"):
		written = CanvasItem.NOTIFICATION_LOCAL_TRANSFORM_CHANGED
	writes += int(what == written)
	if what == written and deed:
		var once := deed
		deed = Callable()
		once.call()
