extends TestCase
## The bytes that version 0.1.0 gave as [code]state[/code], which games may have stored as replays.
##
## Each entry of the file is a time, the bytes in hexadecimal, and the body's transform.

const STORED := "res://tests/once/network/state_version_1.cfg"
const TELEPORT := 5


func test_they_play_back_whole(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	var stored := _load(dim)
	for entry: Array in stored:
		rig.sync.state = entry[1].hex_decode()
	for entry: Array in stored:
		check_near(rig.sync.sample(entry[0] + 1e-9), entry[2], 1e-5)
	check(rig.sync.sample(stored[TELEPORT][0] - 0.001).origin.x < 6, "the teleport is a cut")


func test_the_same_motion_still_gives_them(dim: Dim) -> void:
	var rig := SyncRig.new(dim, self)
	var stored := _load(dim)
	for index in stored.size():
		rig.clock.advance(0.05)
		rig.body.transform = stored[index][2]
		if index == TELEPORT:
			rig.sync.teleport()
		rig.sync.send_velocity = index % 4 == 3
		var state: PackedByteArray = rig.sync.state
		var old: PackedByteArray = stored[index][1].hex_decode()
		check_eq([state.size(), state.slice(0, 11)], [old.size(), old.slice(0, 11)])
		# The last bit of an angle depends on the platform's trigonometry.
		for at in range(11, mini(old.size(), state.size()), 4):
			check_near(state.decode_float(at), old.decode_float(at), 1e-4, "byte %d" % at)


func _load(dim: Dim) -> Array:
	var file := ConfigFile.new()
	check_eq(file.load(STORED), OK)
	return range(12).map(func(index): return file.get_value(dim.suffix, "snapshot_%d" % index))
