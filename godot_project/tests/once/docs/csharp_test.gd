extends TestCase
## Holds the names in the C# examples against the classes. A field is named after its class.

const PAGE := "docs/csharp.md"
const ON_OBJECT := '_(?<type>\\w+)\\.(?<verb>\\w+)\\("(?<member>\\w+)"(?<rest>[^)]*)'
const ON_CLASS := 'ClassDB\\.(?<verb>\\w+)\\("(?<type>\\w+)"(, "(?<member>\\w+)")?(?<rest>[^)]*)'


func test_every_name_exists() -> void:
	var source := "\n".join(Manual.blocks(PAGE, "csharp").values())
	var uses := RegEx.create_from_string(ON_OBJECT).search_all(source)
	uses.append_array(RegEx.create_from_string(ON_CLASS).search_all(source))
	var all_calls := RegEx.create_from_string('(ClassDB\\.\\w+|\\.(Get|Set|Call|Connect))\\("')
	check_eq(uses.size(), all_calls.search_all(source).size(), "every use is understood")
	for use in uses:
		var type := use.get_string("type")
		type = type[0].to_upper() + type.substr(1)
		var count := use.get_string("rest").count(",")
		check(
			_exists(use.get_string("verb"), type, use.get_string("member"), count), use.strings[0]
		)


func test_the_table_gives_each_base_class() -> void:
	var rows := RegEx.create_from_string("(?m)^\\| (`.*) \\| (`.*) \\|$").search_all(
		Manual.read(PAGE)
	)
	for row in rows:
		var types := row.get_string(1).replace("`", "").split(", ")
		var bases := row.get_string(2).replace("`", "").split(", ")
		for index in types.size():
			var base := bases[mini(index, bases.size() - 1)]
			check_eq(ClassDB.get_parent_class(types[index]), base, types[index])


func _exists(verb: String, type: String, member: String, argument_count: int) -> bool:
	match verb:
		"Instantiate":
			return ClassDB.can_instantiate(type)
		"ClassGetIntegerConstant":
			return ClassDB.class_has_integer_constant(type, member)
		"Connect":
			return ClassDB.class_has_signal(type, member)
		"Get", "Set":
			var names := ClassDB.class_get_property_list(type).map(func(it): return it.name)
			return member in names
		"Call", "ClassCallStatic":
			var known := ClassDB.class_has_method(type, member)
			return known and ClassDB.class_get_method_argument_count(type, member) == argument_count
	return false
