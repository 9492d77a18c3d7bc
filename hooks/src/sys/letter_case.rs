//! Volumes on which names that differ only in case are the same.
//!
//! Each system has its own call for this, and network and FUSE volumes answer none. So a name that is there is looked
//! up again in the other case, which writes nothing.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use crate::sys::os;

/// Whether the nearest folder above `path` that can tell ignores case.
pub fn is_ignored(path: &Path) -> bool {
    let by_own_name = |path: &Path| probe(path.parent()?, path.file_name()?);
    let by_neighbour = |path: &Path| names(path.parent()?).find_map(|name| probe(path.parent()?, &name));
    path.ancestors().find_map(|path| by_own_name(path).or_else(|| by_neighbour(path))).unwrap_or(false)
}

/// The canonical `path` with each name as its folder lists it.
pub fn as_stored(path: PathBuf) -> PathBuf {
    // There, the canonical path is already spelled so.
    if cfg!(any(target_os = "macos", windows)) || !is_ignored(&path) {
        return path;
    }
    let lowered = |name: &OsStr| name.to_string_lossy().to_lowercase();
    path.iter().fold(PathBuf::new(), |folder, name| {
        let may_differ = probe(&folder, name) == Some(true);
        let stored = may_differ.then(|| names(&folder).find(|entry| lowered(entry) == lowered(name))).flatten();
        folder.join(stored.as_deref().unwrap_or(name))
    })
}

/// Whether `name` in `folder` is found in the other case too. `None` if it is not there, or has no letters.
fn probe(folder: &Path, name: &OsStr) -> Option<bool> {
    let spellings = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
    let other = spellings.into_iter().find(|other| other != name)?;
    let file = fs::symlink_metadata(folder.join(name)).ok()?;
    let Ok(twin) = fs::symlink_metadata(folder.join(&other)) else { return Some(false) };
    let is_one_file = os::file_id(&folder.join(name), &file) == os::file_id(&folder.join(&other), &twin);
    // FUSE can give each spelling an inode of its own.
    Some(is_one_file || names(folder).filter(|entry| entry == name || *entry == other).count() < 2)
}

fn names(folder: &Path) -> impl Iterator<Item = OsString> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::files::RealPath;

    #[test]
    fn the_answer_is_what_the_volume_does() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().real().unwrap();
        fs::write(folder.join("notes"), "small").unwrap();
        fs::write(folder.join("NOTES"), "capitals").unwrap();
        let is_one_file = fs::read_to_string(folder.join("notes")).unwrap() == "capitals";
        for name in ["notes", "NOTES", "missing/below", "123"] {
            assert_eq!(is_ignored(&folder.join(name)), is_one_file, "{name}");
        }
        let stored = as_stored(folder.join("NOTES").real().unwrap());
        assert_eq!(stored, folder.join(if is_one_file { "notes" } else { "NOTES" }));
    }
}
