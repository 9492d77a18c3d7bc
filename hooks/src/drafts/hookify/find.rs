//! Finds hookify's files among whatever else a folder holds.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::differences::Differences;
use super::header;
use crate::sys::files;

const SKIPPED_FOLDERS: [&str; 3] = [".git", "node_modules", "target"];

/// `path` itself, unless it is a folder. A folder with none of them gives an error.
pub fn rule_files(path: &Path) -> Vec<io::Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_entered =
        |entry: &DirEntry| entry.depth() == 0 || !SKIPPED_FOLDERS.iter().any(|it| entry.file_name() == *it);
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_entered);
    let paths = entries.map(|entry| Ok(entry?.into_path()));
    let found: Vec<_> = paths.filter(|path: &io::Result<PathBuf>| path.as_deref().map_or(true, is_rule_file)).collect();
    if found.is_empty() {
        return vec![Err(files::naming(path)(io::Error::other("no hookify file is in this folder")))];
    }
    found
}

/// By its name, or as in a plugin's `examples` folder, by its header.
fn is_rule_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let has_rule_header = || {
        let text = files::read_lines(path, 1 << 20).unwrap_or_default();
        header::read(&text, &mut Differences::default()).is_ok_and(|(header, _)| {
            let has = |key: &str| header.values.contains_key(key) || header.lists.contains_key(key);
            has("conditions") || (has("pattern") && (has("event") || has("action")))
        })
    };
    let is_named = name.strip_prefix("hookify.").is_some_and(|rest| rest != "md");
    name.ends_with(".md") && !path.is_dir() && (is_named || has_rule_header())
}

/// `shop` for a file in a hidden folder of `shop`.
pub fn project_name(file: &Path) -> Option<String> {
    let name = |path: &Path| path.file_name().map(|name| name.to_string_lossy().into_owned());
    let file = std::path::absolute(file).ok()?;
    let folder = file.parent().filter(|folder| name(folder).is_some_and(|name| name.starts_with('.')))?;
    name(folder.parent()?)
}
