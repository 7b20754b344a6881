extends Control
## One meadow, drawn at the window's resolution or at a low one.

enum Way { SCREEN_GRID, PIXEL_VIEW }

const Meadow := preload("meadow.tscn")
## The window's pixels in one of the art's.
const ENLARGEMENT := 6

var _way := Way.SCREEN_GRID
var _is_smooth := true
var _shown: Node


func _ready() -> void:
	_show()


## The gallery calls this for None and Built-in too.
func use_smooth(is_smooth: bool) -> void:
	if is_smooth != _is_smooth:
		_is_smooth = is_smooth
		_show.call_deferred()


func choose(way: Way) -> void:
	_way = way
	_show()


func _show() -> void:
	if _shown:
		_shown.free()
	var meadow := Meadow.instantiate()
	var camera: Camera2D = meadow.get_node("Walker/CameraRig/Camera2D")
	if get_tree().physics_interpolation:
		camera.process_callback = Camera2D.CAMERA2D_PROCESS_PHYSICS
	if _way == Way.SCREEN_GRID:
		camera.zoom *= ENLARGEMENT
		(meadow.get_node("Hud") as CanvasLayer).scale *= ENLARGEMENT
		for smooth: Smooth2D in meadow.find_children("*", "Smooth2D"):
			smooth.pixel_snap = _is_smooth
			smooth.pixel_grid = Smooth2D.PIXEL_GRID_SCREEN
		_shown = meadow
	else:
		_shown = _enlarged(meadow)
	add_child(_shown)


func _enlarged(meadow: Node) -> SubViewportContainer:
	var view := SmoothPixelView.new() if _is_smooth else SubViewportContainer.new()
	view.stretch = true
	view.stretch_shrink = ENLARGEMENT
	view.texture_filter = TEXTURE_FILTER_NEAREST
	view.set_anchors_preset(PRESET_FULL_RECT)
	var viewport := SubViewport.new()
	viewport.add_child(meadow)
	view.add_child(viewport)
	return view
