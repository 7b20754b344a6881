extends MultiplayerPeerExtension
## One end of a pretended connection inside this process, as bad as its sliders say.

const Link := preload("link.gd")

var _link: Link
var _id: int
var _greeted := false
var _mode := TRANSFER_MODE_RELIABLE


func _init(link: Link, id: int) -> void:
	_link = link
	_id = id


func _poll() -> void:
	if not _greeted:
		_greeted = true
		peer_connected.emit(_get_packet_peer())


func _put_packet_script(bytes: PackedByteArray) -> Error:
	_link.send(_get_packet_peer(), _mode, bytes)
	return OK


func _get_available_packet_count() -> int:
	return 1 if _link.next_for(_id) else 0


func _get_packet_script() -> PackedByteArray:
	return _link.take_for(_id).bytes


func _get_packet_mode() -> TransferMode:
	return _link.next_for(_id).mode


func _get_packet_peer() -> int:
	return 2 if _id == 1 else 1


func _get_packet_channel() -> int:
	return 0


func _get_unique_id() -> int:
	return _id


func _get_connection_status() -> ConnectionStatus:
	return CONNECTION_CONNECTED


func _is_server_relay_supported() -> bool:
	return false


func _set_transfer_mode(mode: TransferMode) -> void:
	_mode = mode


func _set_transfer_channel(_channel: int) -> void:
	pass


func _set_target_peer(_peer: int) -> void:
	pass
