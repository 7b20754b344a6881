//! Checks that imports point one way: each layer of a crate may use only those before it.
//!
//! A name that `lib.rs` takes from a layer counts as that layer. The crate's root is otherwise free
//! to use, and to be used by, all.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::imports::{Reference, module_of, paths_in};
use crate::{circles, files};

const CRATES: [(&str, &[&str]); 2] = [
    (
        "rust/core/src",
        &["math", "value", "history", "stages", "net", "world", "audit", "replication"],
    ),
    ("rust/extension/src", &["engine", "sources", "sinks", "replication", "runtime", "classes"]),
];
const ROOT: &str = "lib.rs";

pub fn check() -> Result<()> {
    let mut all = Vec::new();
    for (folder, layers) in CRATES {
        let path = files::root().join(folder);
        let faults = [faults(&path, layers)?, circles::faults(&path)?].concat();
        all.extend(faults.iter().map(|fault| format!("{folder}/{fault}")));
    }
    ensure!(all.is_empty(), "imports have to point one way:\n{}", all.join("\n"));
    Ok(())
}

/// A line for each path that points the wrong way, and for each file that is in no layer.
fn faults(folder: &Path, layers: &[&str]) -> Result<Vec<String>> {
    let rank = |name: &str| layers.iter().position(|layer| *layer == name);
    let mut ranks: HashMap<_, _> = layers.iter().map(|it| it.to_string()).zip(0..).collect();
    for path in paths_in(folder, ROOT, &[])? {
        if let Some(rank) = path.segments.first().and_then(|first| rank(first)) {
            ranks.entry(path.name).or_insert(rank);
        }
    }

    let mut faults = Vec::new();
    for file in files::list(folder)?.iter().filter(|file| *file != ROOT) {
        let Some(module) = module_of(file) else { continue };
        let Some(own) = rank(&module[0]) else {
            faults.push(format!("{file}: is in none of the layers {}", layers.join(", ")));
            continue;
        };
        for Reference { segments, name, line, .. } in paths_in(folder, file, &module)? {
            let used = match segments.first().map(String::as_str) {
                // `use crate::*` and `use crate as all` bring in every layer.
                Some("*") => layers.len() - 1,
                None if !name.is_empty() => layers.len() - 1,
                first => first.and_then(|it| ranks.get(it).copied()).unwrap_or(own),
            };
            if used > own {
                faults.push(format!("{file}:{line}: {} uses {}", layers[own], layers[used]));
            }
        }
    }
    Ok(faults)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIBRARY: &str = "pub mod low; pub use low::Pose; pub use high::{Table, Row as Line};";

    fn faults_of(file: &str, source: &str) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        files::write(&folder.path().join(ROOT), LIBRARY).unwrap();
        files::write(&folder.path().join(file), source).unwrap();
        faults(folder.path(), &["low", "middle", "high"]).unwrap()
    }

    #[test]
    fn a_later_layer_is_found_however_it_is_named() {
        for (file, source) in [
            ("middle/a.rs", "use crate::high;"),
            ("middle/a.rs", "pub(crate) use crate::high::Table as T;"),
            ("middle/a.rs", "use crate::{low::{self, Pose}, high::{Table}};"),
            ("middle/a.rs", "use {std::fs, crate::high};"),
            ("middle/a.rs", "fn f() { g(crate :: high::make::<u8>()) }"),
            ("middle/a.rs", "fn f() -> Vec<crate::high::Table> {}"),
            ("middle/a.rs", "fn f() { crate::low::make::<crate::high::Table>() }"),
            ("middle/a.rs", "macro_rules! m { () => { $crate::high::make() } }"),
            ("middle/a.rs", "use super::super::high;"),
            ("middle/a.rs", "use super::{b, super::high};"),
            ("middle/a.rs", "mod tests { use super::super::super::high; }"),
            ("middle/mod.rs", "use self::super::high;"),
            ("middle.rs", "use super::{high, low};"),
            ("middle/a.rs", "use crate::{Pose, Table};"),
            ("middle/a.rs", "use crate::Line;"),
            ("middle/a.rs", "use crate::*;"),
            ("middle/a.rs", "use crate as all;"),
        ] {
            let expected = format!("{file}:2: middle uses high");
            assert_eq!(faults_of(file, &format!("\n{source}")), [expected], "{source}");
        }
    }

    #[test]
    fn what_only_looks_like_a_later_layer_passes() {
        for (file, source) in [
            ("middle/a.rs", "use crate::{Pose, low::high, middle::b, start_up};"),
            ("middle/a.rs", "use super::high;"),
            ("middle/mod.rs", "mod high; use high::Thing; mod tests { use super::{high, *}; }"),
            ("middle/mod.rs", "pub(crate) fn f() {} pub(super) struct S;"),
            ("middle/a.rs", "/// [`crate::high`]\nconst A: &str = \"crate::high\"; // crate::high"),
            ("middle/a.rs", "use other::high;"),
            ("high/a.rs", "use crate::*;"),
        ] {
            assert_eq!(faults_of(file, source), [""; 0], "{source}");
        }
    }

    #[test]
    fn a_file_outside_the_layers_is_a_fault() {
        let expected = "misc/a.rs: is in none of the layers low, middle, high";
        assert_eq!(faults_of("misc/a.rs", ""), [expected]);
    }
}
