extends Area2D

const Player := preload("player.gd")

@export var destination: Marker2D


func _on_body_entered(body: Node2D) -> void:
	var player := body as Player
	if player:
		player.cut_to(destination.global_transform)
