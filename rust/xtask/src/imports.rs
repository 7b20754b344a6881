//! The paths into its own crate that a Rust file has.
//!
//! The source is read as tokens, so a path counts wherever it stands (in a `use`, an expression or
//! a macro), and never in a comment or a string.

use std::path::Path;

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::files;

/// The module that a file is, from the crate's root.
pub fn module_of(file: &str) -> Option<Vec<String>> {
    Some(file.strip_suffix(".rs")?.split('/').filter(|it| *it != "mod").map(String::from).collect())
}

/// A path into the crate itself.
pub struct Reference {
    /// From the crate's root.
    pub segments: Vec<String>,
    /// What a `use` of it would bring into scope.
    pub name: String,
    pub line: usize,
    /// Whether a `pub use` only passes it on.
    pub is_passed_on: bool,
}

pub fn paths_in(folder: &Path, file: &str, module: &[String]) -> Result<Vec<Reference>> {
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
            (TokenTree::Ident(word), [TokenTree::Ident(next), tail @ ..])
                if word == "pub" && next == "use" =>
            {
                let count = found.len();
                let rest = read_path(tail, module.to_vec(), found);
                found[count..].iter_mut().for_each(|path| path.is_passed_on = true);
                rest
            }
            // The bare name of a module within this one begins a path.
            (TokenTree::Ident(word), _) if word == "use" => read_path(tail, module.to_vec(), found),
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
    found.push(Reference { segments, name, line: first.span().start().line, is_passed_on: false });
    tail
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}
