@tool
extends Control
## A bar for a picture's step on the screen in each frame, and a mark under each frame with a tick.

var _steps := PackedFloat32Array()
var _ticks := PackedByteArray()
var _colour_name := &"error_color"


func show_steps(steps: PackedFloat32Array, ticks: PackedByteArray, judders: bool) -> void:
	_steps = steps
	_ticks = ticks
	_colour_name = &"error_color" if judders else &"success_color"
	queue_redraw()


func _draw() -> void:
	draw_style_box(get_theme_stylebox(&"panel", &"Tree"), Rect2(Vector2.ZERO, size))
	if _steps.is_empty():
		return
	var font := get_theme_font(&"font", &"Label")
	var font_size := get_theme_font_size(&"font_size", &"Label")
	var ink := get_theme_color(&"font_color", &"Label")
	var line := font.get_height(font_size)
	var area := Rect2(Vector2.ZERO, size).grow(-line / 2).grow_individual(0, -line, 0, -line / 2)
	var longest: float = maxf(Array(_steps).max(), 0.1)
	var caption := "Step in each frame, up to %.1f px. Dots mark ticks." % longest
	var caption_at := Vector2(area.position.x, line * 1.1)
	draw_string(font, caption_at, caption, HORIZONTAL_ALIGNMENT_LEFT, area.size.x, font_size, ink)
	var width := area.size.x / _steps.size()
	for index in _steps.size():
		var foot := Vector2(area.position.x + (index + 0.5) * width, area.end.y)
		var top := foot + Vector2.UP * maxf(area.size.y * _steps[index] / longest, 1.0)
		draw_line(foot, top, get_theme_color(_colour_name, &"Editor"), width * 0.7)
		if _ticks[index]:
			draw_circle(foot + Vector2.DOWN * line * 0.4, minf(width * 0.4, line * 0.15), ink)
