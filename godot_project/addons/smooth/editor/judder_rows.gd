@tool
extends RefCounted
## What this run has found, and what became of the last run's findings.
##
## A row is a finding of SmoothAudit without its node. It also has the [code]path[/code] from its
## scene's root, [code]is_inside[/code] for a lens, bones or instances, and the [code]steps[/code]
## and [code]ticks[/code] of its plot.

enum State { FOUND, NOT_SEEN, GONE }

var _rows: Dictionary = {}


static func key_of(row: Dictionary) -> String:
	return "%s %s %s" % [_subject_of(row), row.cause, row.script]


static func _subject_of(row: Dictionary) -> String:
	return "%s %s %s" % [row.scene, row.path, row.is_inside]


## Returns the rows that the game should plot again.
func begin_run() -> Array:
	for row: Dictionary in _rows.values():
		if row.state == State.GONE:
			_rows.erase(key_of(row))
		row.state = State.NOT_SEEN
	return _rows.values()


## A row without a cause is only the plot of an earlier one.
func take(rows: Array) -> void:
	for new: Dictionary in rows:
		if new.has("cause"):
			var old: Dictionary = _rows.get(key_of(new), new)
			if new.steps.is_empty():
				new.merge({steps = old.steps, ticks = old.ticks}, true)
			new.state = State.FOUND
			_rows[key_of(new)] = new
			continue
		for row: Dictionary in _rows.values():
			if row.state != State.FOUND and _subject_of(row) == _subject_of(new):
				row.merge({steps = new.steps, ticks = new.ticks, state = State.GONE}, true)


func find(key: String) -> Dictionary:
	return _rows.get(key, {})


func worst_first() -> Array:
	var rows := _rows.values()
	rows.sort_custom(
		func(a: Dictionary, b: Dictionary) -> bool:
			return [a.state, -a.pixels] < [b.state, -b.pixels]
	)
	return rows


func count_found() -> int:
	var is_found := func(row: Dictionary) -> bool: return row.state == State.FOUND
	return _rows.values().filter(is_found).size()
