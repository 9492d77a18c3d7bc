//! Finding git's folder, and reading the one-line files in it.

use std::path::{Path, PathBuf};

use crate::sys::{files, nodes, os_text};

const LARGEST_SMALL_FILE: u64 = 1 << 20;

/// Where a working tree's HEAD and index are.
pub fn own_folder(root: &Path) -> PathBuf {
    let linked = small_file(&root.join(".git")).flatten().unwrap_or_default();
    root.join(linked.strip_prefix("gitdir: ").unwrap_or(".git"))
}

/// Its text without the last line's end, or `Some(None)` if there is no such file.
pub fn small_file(path: &Path) -> Option<Option<String>> {
    match files::if_present(nodes::read(path, LARGEST_SMALL_FILE)) {
        Ok(bytes) => Some(bytes.map(|bytes| os_text::from_bytes(bytes.trim_ascii_end()))),
        Err(_) => path.is_dir().then_some(None),
    }
}
