//! Checks that imports point one way: each layer of a crate may use only those before it.
//!
//! The source is read as tokens, so a path counts wherever it stands (in a `use`, an expression or
//! a macro), and never in a comment or a string. A name that `lib.rs` takes from a layer counts as
//! that layer. The crate's root is otherwise free to use, and to be used by, all.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::files;

const CRATES: [(&str, &[&str]); 2] = [
    ("rust/core/src", &["math", "value", "history", "stages", "net", "world", "audit"]),
    ("rust/extension/src", &["engine", "sources", "sinks", "replication", "runtime", "classes"]),
];
const ROOT: &str = "lib.rs";

pub fn check() -> Result<()> {
    let mut all = Vec::new();
    for (folder, layers) in CRATES {
        let faults = faults(&files::root().join(folder), layers)?;
        all.extend(faults.iter().map(|fault| format!("{folder}/{fault}")));
    }
    ensure!(all.is_empty(), "each layer may use only those before it:\n{}", all.join("\n"));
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
        let Some(stem) = file.strip_suffix(".rs") else { continue };
        let module: Vec<_> = stem.split('/').filter(|it| *it != "mod").map(String::from).collect();
        let Some(own) = rank(&module[0]) else {
            faults.push(format!("{file}: is in none of the layers {}", layers.join(", ")));
            continue;
        };
        for Reference { segments, name, line } in paths_in(folder, file, &module)? {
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

/// A path into the crate itself.
struct Reference {
    /// From the crate's root.
    segments: Vec<String>,
    /// What a `use` of it would bring into scope.
    name: String,
    line: usize,
}

fn paths_in(folder: &Path, file: &str, module: &[String]) -> Result<Vec<Reference>> {
    let source = files::read_text(&folder.join(file))?;
    let tokens = source.parse().map_err(|error| anyhow!("{file} is not Rust: {error}"))?;
    let mut found = Vec::new();
    scan(tokens, module, &mut found);
    Ok(found)
}

/// Finds the paths in the code of `module`.
fn scan(code: TokenStream, module: &[String], found: &mut Vec<Reference>) {
    let tokens: Vec<_> = code.into_iter().collect();
    let mut rest = &tokens[..];
    while let [first, tail @ ..] = rest {
        rest = match (first, tail) {
            (
                TokenTree::Ident(word),
                [TokenTree::Ident(name), TokenTree::Group(body), tail @ ..],
            ) if word == "mod" => {
                scan(body.stream(), &[module, &[name.to_string()]].concat(), found);
                tail
            }
            // At the root, a layer's bare name begins a path.
            (TokenTree::Ident(word), _) if word == "use" && module.is_empty() => {
                read_path(tail, Vec::new(), found)
            }
            (TokenTree::Ident(word), _) if word == "crate" || word == "super" => {
                read_path(rest, module.to_vec(), found)
            }
            (TokenTree::Group(group), _) => {
                scan(group.stream(), module, found);
                tail
            }
            _ => tail,
        };
    }
}

/// Reads the path or tree of paths that goes on from `segments`, and returns what follows it.
fn read_path<'a>(
    tokens: &'a [TokenTree],
    mut segments: Vec<String>,
    found: &mut Vec<Reference>,
) -> &'a [TokenTree] {
    let [first, tail @ ..] = tokens else { return tokens };
    match (first, first.to_string().as_str()) {
        (TokenTree::Group(group), _) if group.delimiter() == Delimiter::Brace => {
            let branches: Vec<_> = group.stream().into_iter().collect();
            for branch in branches.split(|token| is(token, ",")) {
                read_path(branch, segments.clone(), found);
            }
            return tail;
        }
        (_, "crate") => segments.clear(),
        (_, "super") => drop(segments.pop()),
        (_, "self") => {}
        (_, word) => segments.push(word.to_owned()),
    }
    let name = match tail {
        [a, b, tail @ ..] if is(a, ":") && is(b, ":") => return read_path(tail, segments, found),
        [word, alias, ..] if is(word, "as") => alias.to_string(),
        _ => segments.last().cloned().unwrap_or_default(),
    };
    found.push(Reference { segments, name, line: first.span().start().line });
    tail
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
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
