extends TestCase
## Holds the manual's links against its pages and their headings.


func test_every_link_leads_somewhere() -> void:
	var links := RegEx.create_from_string("\\]\\((?!https?:)(?<file>[^)#]*)#?(?<anchor>[^)]*)\\)")
	for page: String in Manual.files("docs", "md") + ["README.md"]:
		for link in links.search_all(Manual.read(page)):
			var file := link.get_string("file")
			var path := page.get_base_dir().path_join(file) if file else page
			var title := "%s: %s" % [page, link.get_string()]
			var folder := path.get_base_dir()
			var exists := path in Manual.files(folder, path.get_extension(), false)
			if check(exists, title) and link.get_string("anchor"):
				check(link.get_string("anchor") in _anchors(path), title)


func test_the_readme_lists_every_page() -> void:
	for page in Manual.files("docs", "md"):
		check("](%s)" % page in Manual.read("README.md"), page)


func _anchors(page: String) -> Array:
	var headings := RegEx.create_from_string("(?m)^#+ (.*)$").search_all(Manual.read(page))
	var punctuation := RegEx.create_from_string("[^\\w -]")
	return headings.map(
		func(heading: RegExMatch) -> String:
			return punctuation.sub(heading.get_string(1), "", true).to_lower().replace(" ", "-")
	)
