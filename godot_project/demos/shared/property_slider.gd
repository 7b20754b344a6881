class_name PropertySlider
extends HSlider
## A slider bound to a property, which it names in its child label.

@export var subject: Node
## May name a component, as in "dead_zone:x".
@export var property := ""
## The label's text, with a placeholder for the value.
@export var format := "%s"
## Shown for 0 instead, unless it is empty.
@export var zero_text := ""

@onready var _label: Label = $Label


func _ready() -> void:
	value_changed.connect(_write)
	refresh()


## Shows the property's present value.
func refresh() -> void:
	var present: float = subject.get_indexed(property)
	set_value_no_signal(present)
	_label.text = zero_text if present == 0.0 and zero_text else format % present


func _write(chosen: float) -> void:
	subject.set_indexed(property, chosen)
	refresh()
