//! Checks that the addon's scripts name nothing that came after the oldest Godot it is made for.
//!
//! That engine is not run. The scripts' names are looked up in its API and in the newest one:
//! exactly where the text shows a member's class, and otherwise among the members of all classes.
//! A parameter that was added to an old method goes unnoticed.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use gdextension_api::{version_4_3 as oldest, version_4_7 as newest};
use regex_lite::Regex;
use serde_json::Value;

use crate::{addon, files};

/// Annotations, typed dictionaries and rest parameters, which no API lists.
const NEWER_SYNTAX: &str =
    r"@(abstract|export_file_path|export_tool_button|warning_ignore_\w+)|\bDictionary\[|\.\.\.";
/// What is not code: strings, comments, and the paths after `$`.
const TEXT: &str = r#"(?s)""".*?"""|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|#[^\n]*|\$[\w/]+"#;
const DECLARATION: &str =
    r"\b(?:var|const|func|signal|class|class_name|enum|for) (\w+)|[(,]\s*(\w+) ?:|(?m)^\t+(\w+),$";
const TYPED_NAME: &str = r"(\w+)(?:: ([A-Z]\w*)| := ([A-Z]\w*)\.new\(\)\n| :=)";

pub fn check() -> Result<()> {
    let folder = files::project().join(addon::FOLDER);
    let mut scripts = Vec::new();
    for file in files::list(&folder)?.into_iter().filter(|file| file.ends_with(".gd")) {
        scripts.push((files::read_text(&folder.join(&file))?, file));
    }
    let faults = faults(&scripts)?.join("\n");
    ensure!(faults.is_empty(), "Godot {} lacks these:\n{faults}", oldest::GODOT_VERSION_STRING);
    Ok(())
}

/// A line for each use of something newer, in pairs of source and file name.
fn faults(scripts: &[(String, String)]) -> Result<Vec<String>> {
    let old = Api::parse(&oldest::load_extension_api_json())?;
    let new = Api::parse(&newest::load_extension_api_json())?;
    let (text, declaration) = (Regex::new(TEXT)?, Regex::new(DECLARATION)?);
    let (syntax, typed_name) = (Regex::new(NEWER_SYNTAX)?, Regex::new(TYPED_NAME)?);
    let name = Regex::new(r"(\.)?\b([A-Za-z_]\w*)")?;

    let keep_lines = |it: &regex_lite::Captures| "\n".repeat(it[0].matches('\n').count());
    let codes: Vec<_> = scripts.iter().map(|it| text.replace_all(&it.0, keep_lines)).collect();
    let declarations = codes.iter().flat_map(|code| declaration.captures_iter(code));
    let ours: HashSet<_> = declarations.filter_map(|it| first_group(&it, 1)).collect();

    let mut faults = Vec::new();
    for (code, (_, file)) in codes.iter().zip(scripts) {
        // A name has a known class if all its declarations in the file agree.
        let mut classes = HashMap::new();
        for found in typed_name.captures_iter(code) {
            let class = first_group(&found, 2);
            let known = classes.entry(found[1].to_owned()).or_insert(class);
            if *known != class {
                *known = None;
            }
        }
        let base = code.lines().find_map(|line| line.strip_prefix("extends "));

        for (line, number) in code.lines().zip(1..) {
            let mut report = |what: &str| faults.push(format!("{file}:{number}: {what}"));
            syntax.find_iter(line).for_each(|found| report(found.as_str()));
            let mut previous = "";
            for found in name.captures_iter(line) {
                let (start, word) = (found.get(0).map_or(0, |it| it.start()), &found[2]);
                let class = match found.get(1) {
                    None if ours.contains(word) => None,
                    None => base,
                    Some(_) if line[..start].ends_with(previous) => {
                        classes.get(previous).copied().unwrap_or(Some(previous))
                    }
                    Some(_) => None,
                };
                let is_newer = match class.filter(|class| new.has(class, word)) {
                    Some(class) => !old.has(class, word),
                    None => {
                        !ours.contains(word)
                            && new.names.contains(word)
                            && !old.names.contains(word)
                    }
                };
                if is_newer {
                    report(word);
                }
                previous = found.get(2).map_or("", |it| it.as_str());
            }
        }
    }
    Ok(faults)
}

fn first_group<'a>(captures: &regex_lite::Captures<'a>, from: usize) -> Option<&'a str> {
    captures.iter().skip(from).flatten().next().map(|group| group.as_str())
}

#[derive(Default)]
struct Api {
    /// Of every class, member and global.
    names: HashSet<String>,
    members: HashMap<String, HashSet<String>>,
    bases: HashMap<String, String>,
}

impl Api {
    fn parse(json: &str) -> Result<Self> {
        let (json, mut api): (Value, _) = (serde_json::from_str(json)?, Self::default());
        api.names = names_in(&json);
        for class in ["classes", "builtin_classes"].iter().flat_map(|key| list(&json[key])) {
            let name = class["name"].as_str().unwrap_or_default().to_owned();
            api.bases.extend(class["inherits"].as_str().map(|base| (name.clone(), base.into())));
            api.members.insert(name, names_in(class));
        }
        Ok(api)
    }

    fn has(&self, class: &str, member: &str) -> bool {
        self.members.get(class).is_some_and(|members| members.contains(member))
            || self.bases.get(class).is_some_and(|base| self.has(base, member))
    }
}

/// The names of all that a part of the API lists, at any depth.
fn names_in(part: &Value) -> HashSet<String> {
    let lists = part.as_object().into_iter().flatten().filter(|(key, _)| *key != "arguments");
    let mut names = HashSet::new();
    for item in lists.flat_map(|(_, value)| list(value)) {
        names.extend(item["name"].as_str().map(String::from));
        names.extend(names_in(item));
    }
    names
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_came_later_is_named_and_nothing_else() {
        let script = r#"extends EditorPlugin
var table: Dictionary[int, int]
var menu: EditorContextMenuPlugin
func run(list: Array, camera: Camera3D, map: Dictionary) -> void:
	add_context_menu_plugin(0, null)
	EditorInterface.get_selection().get_top_selected_nodes()
	EditorInterface.close_scene()
	map.sort()
	list.sort()
	camera.get_camera_transform().is_finite()
	EditorInterface.get_base_control().call(&"close_scene") # close_scene()
	var find_custom := "@abstract"
	print(find_custom, $EditorContextMenuPlugin)
"#;
        let expected = [
            "a.gd:2: Dictionary[",
            "a.gd:3: EditorContextMenuPlugin",
            "a.gd:5: add_context_menu_plugin",
            "a.gd:6: get_top_selected_nodes",
            "a.gd:7: close_scene",
            "a.gd:8: sort",
        ];
        assert_eq!(faults(&[(script.into(), "a.gd".into())]).unwrap(), expected);
    }
}
