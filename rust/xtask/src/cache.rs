//! Where fetched engines and tools are kept, outside the system and outside the checkout.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::files;

/// The user's cache, shared by all checkouts.
pub fn folder() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let base = variable("XDG_CACHE_HOME")
        .or_else(|| variable("LOCALAPPDATA"))
        .or_else(|| Some(env::home_dir()?.join(in_home)));
    Ok(path::absolute(base.context("there is no home folder; set $XDG_CACHE_HOME")?)?
        .join("smooth-xtask"))
}

/// Has `fill` make the contents of `folder`, unless an earlier run did so to the end, and to the
/// same `recipe`.
pub fn fill_once(folder: &Path, recipe: &str, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    let create = || {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
    };
    create()?;
    // Another xtask may be at the same work.
    let lock = fs::File::create(folder.with_added_extension("lock"))?;
    lock.lock()?;
    let complete = folder.join("complete");
    if !fs::read_to_string(&complete).is_ok_and(|old| old == recipe) {
        fs::remove_dir_all(folder)?;
        create()?;
        fill()?;
    }
    files::write(&complete, recipe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_filled_anew_only_for_another_recipe() {
        let cache = tempfile::tempdir().unwrap();
        let folder = cache.path().join("tools");
        let fill = |recipe, file| {
            fill_once(&folder, recipe, || files::write(&folder.join(file), "")).unwrap();
            files::list(&folder).unwrap()
        };
        assert_eq!(fill("old", "a"), ["a", "complete"]);
        assert_eq!(fill("old", "b"), ["a", "complete"]);
        assert_eq!(fill("new", "b"), ["b", "complete"]);
    }
}
