//! Finds the files of a folder that use each other in a circle.
//!
//! A subfolder counts as one file. A name that a folder's `mod.rs` passes on counts as the file that
//! it comes from, and one that it defines as `mod.rs` itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use crate::files;
use crate::imports::{Reference, module_of, paths_in};

type Module = Vec<String>;

/// For each file of one folder, those that it uses.
type Uses = BTreeMap<String, BTreeSet<String>>;

const OWN: &str = "mod";

/// A line for each folder with a circle.
pub fn faults(root: &Path) -> Result<Vec<String>> {
    let mut modules: BTreeMap<Module, Vec<Reference>> = BTreeMap::new();
    for file in files::list(root)? {
        if let Some(module) = module_of(&file) {
            modules.insert(module.clone(), paths_in(root, &file, &module)?);
        }
    }
    let mut folders: BTreeMap<&[String], Uses> = BTreeMap::new();
    for (module, references) in &modules {
        for Reference { segments, is_passed_on, .. } in references {
            let depth = module.iter().zip(segments).take_while(|(a, b)| a == b).count();
            let (folder, user) = (&module[..depth], module.get(depth).map_or(OWN, String::as_str));
            if let Some(name) =
                segments.get(depth).filter(|_| depth > 0 && !(*is_passed_on && user == OWN))
            {
                let used = origin(&modules, folder, name);
                let uses = folders.entry(folder).or_default().entry(user.into()).or_default();
                uses.extend((used != user).then(|| used.into()));
            }
        }
    }
    let describe = |(folder, uses): (&[String], Uses)| {
        Some(format!("{}: a circle: {}", folder.join("/"), find_circle(&uses)?.join(" uses ")))
    };
    Ok(folders.into_iter().filter_map(describe).collect())
}

/// The file of `folder` that has `name`.
fn origin<'a>(
    modules: &'a BTreeMap<Module, Vec<Reference>>,
    folder: &[String],
    name: &'a str,
) -> &'a str {
    let is_file = |name: &&str| modules.contains_key(&[folder, &[(*name).into()]].concat());
    let taken = modules.get(folder).into_iter().flatten();
    let taken = taken.filter(|it| it.name == name && it.segments.starts_with(folder));
    let sources = taken.filter_map(|it| it.segments.get(folder.len()).map(String::as_str));
    [name].into_iter().chain(sources).find(is_file).unwrap_or(OWN)
}

/// One circle, from a file back to itself.
fn find_circle(uses: &Uses) -> Option<Vec<String>> {
    // A file that uses none of those that are left is in no circle. Each of the rest leads into one.
    let mut left = uses.clone();
    let next =
        |left: &Uses, file: &String| left[file].iter().find(|it| left.contains_key(*it)).cloned();
    while let Some(file) = left.keys().find(|file| next(&left, file).is_none()).cloned() {
        left.remove(&file);
    }
    let mut way = vec![left.keys().next()?.clone()];
    loop {
        let file = next(&left, way.last()?)?;
        let start = way.iter().position(|it| *it == file);
        way.push(file);
        if let Some(start) = start {
            return Some(way.split_off(start));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults_of(sources: &[(&str, &str)]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        for (file, source) in sources {
            files::write(&root.path().join(file), source).unwrap();
        }
        faults(root.path()).unwrap()
    }

    #[test]
    fn a_circle_is_found_however_it_is_closed() {
        let (a, expected) = (("f/a.rs", "use super::b::B;"), ["f: a circle: a uses b uses a"]);
        assert_eq!(faults_of(&[a, ("f/b.rs", "fn f() { crate::f::a::g() }")]), expected);
        assert_eq!(faults_of(&[a, ("f/b/mod.rs", ""), ("f/b/c.rs", "use crate::f::a;")]), expected);
        let passed_on = ("f/mod.rs", "pub use a::A;");
        assert_eq!(faults_of(&[a, passed_on, ("f/b.rs", "use super::A;")]), expected);
    }

    #[test]
    fn a_mod_file_is_in_a_circle_with_a_file_that_it_uses_and_that_uses_it() {
        let sources = [("f/mod.rs", "use a::A; struct Whole(A);"), ("f/a.rs", "use super::Whole;")];
        assert_eq!(faults_of(&sources), ["f: a circle: a uses mod uses a"]);
    }

    #[test]
    fn imports_that_point_one_way_pass() {
        let sources = [
            ("f/mod.rs", "pub use a::A; pub use c::C;"),
            ("f/a.rs", "use super::{C, b};"),
            ("f/b.rs", "use super::c; mod tests { use super::*; }"),
            ("f/c.rs", "use crate::g::a;"),
            ("g/a.rs", "use super::b;"),
        ];
        assert_eq!(faults_of(&sources), [""; 0]);
    }
}
