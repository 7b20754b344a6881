extends Node
## A body with values of several kinds, which notes each animation that it is given.

var aim := 0.0
var health := 100
var anything: Variant
var animations: Array[StringName] = []
var animation := &"idle":
	set(value):
		animation = value
		animations.append(value)
