//! Paths as text: joined and tidied without touching the disk.

use crate::shell::{UNKNOWN, is_known};

/// `path` as seen from `folder`, with `.` and `..` resolved. A path that starts with a hole is put
/// under a top-level folder of unknown name.
pub fn absolute(folder: &str, path: &str) -> String {
    let base = if path.starts_with(['/', UNKNOWN]) { "" } else { folder };
    let mut kept: Vec<&str> = Vec::new();
    for component in base.split('/').chain(path.split('/')) {
        match component {
            "" | "." => {}
            // A hole may stand for any number of folders, so its parent is as unknown as it is.
            ".." if kept.last().is_some_and(|last| !is_known(last)) => {}
            ".." => drop(kept.pop()),
            _ => kept.push(component),
        }
    }
    format!("/{}", kept.join("/"))
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

pub fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None if path.starts_with('/') => "/",
        None => ".",
    }
}

/// `path`, and each folder above it up to `/`.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (path.len() > 1 && path.starts_with('/')).then(|| parent(path)))
}

/// Whether `path` is `folder` or lies below it. Both are absolute and tidy.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
