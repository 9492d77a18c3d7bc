//! From the paths that a command spells to those on the disk, through globs and links as the shell would go.

use super::effects::{Spelling, Target};
use crate::host::{FileKind, Host};
use crate::paths;
use crate::stakes::MOST_FILES;
use crate::wildcard::{has_wildcard, matches};

pub enum Place {
    /// Something that is there. Links to the folders above it are followed.
    Path(String),
    /// Whatever has a name like `name`, at any depth in `folder`.
    Search { folder: String, name: String },
}

impl Place {
    pub fn into_path(self) -> Option<String> {
        if let Place::Path(path) = self { Some(path) } else { None }
    }
}

pub fn exists(host: &dyn Host, path: &str) -> bool {
    host.file_kind(path).is_some_and(|kind| kind != FileKind::Missing)
}

pub fn is_folder(host: &dyn Host, path: &str) -> bool {
    host.file_kind(&format!("{path}/")) == Some(FileKind::Folder) || host.file_kind(path) == Some(FileKind::Folder)
}

/// `path` with every link followed.
pub fn real(host: &dyn Host, path: &str) -> String {
    host.real_path(path).unwrap_or_else(|| paths::absolute("/", path))
}

/// The same, but a link at the end stands for itself, unless it is written as `link/`.
pub fn real_but_last(host: &dyn Host, path: &str) -> String {
    match path.rsplit_once('/') {
        Some((_, "" | "." | "..")) | None => real(host, path),
        // On a volume that ignores case, this also gives the name that git knows it by.
        _ if matches!(host.file_kind(path), Some(FileKind::File | FileKind::Folder)) => real(host, path),
        Some((folder, name)) => paths::absolute(&real(host, &format!("{folder}/")), name),
    }
}

/// The root of the working tree that the real path `folder` is in.
pub fn working_tree<'p>(host: &dyn Host, folder: &'p str) -> Option<&'p str> {
    let is_git_data = folder.split('/').any(|name| name == ".git");
    paths::ancestors(folder).find(|above| !is_git_data && is_working_tree(host, above))
}

/// Where the working tree around `folder` has its HEAD and its index.
pub fn git_folder(host: &dyn Host, folder: &str) -> Option<String> {
    let root = working_tree(host, folder)?;
    let linked = host.read_file(&format!("{root}/.git")).unwrap_or_default();
    Some(paths::absolute(root, linked.strip_prefix("gitdir: ").map_or(".git", str::trim_end)))
}

pub fn is_working_tree(host: &dyn Host, folder: &str) -> bool {
    match host.file_kind(&format!("{folder}/.git")) {
        None | Some(FileKind::Missing) => false,
        Some(FileKind::File) => true,
        Some(_) => exists(host, &format!("{folder}/.git/HEAD")),
    }
}

/// Whether `path` is in the data of a repository, whatever its folder is called.
pub fn is_in_bare_repository(host: &dyn Host, path: &str) -> bool {
    let is_repository =
        |folder: &str| ["HEAD", "objects", "refs"].iter().all(|it| exists(host, &format!("{folder}/{it}")));
    paths::ancestors(path).skip(1).any(is_repository)
}

pub fn places(host: &dyn Host, spelling: &Spelling) -> Vec<Place> {
    let Spelling { path, is_glob, is_search } = spelling;
    let names: Vec<&str> = if *is_glob { path.split('/').skip(1).collect() } else { vec![&path[1..]] };
    let (mut places, mut found) = (Vec::new(), vec![String::new()]);
    for (index, name) in names.iter().enumerate() {
        let searches = *name == "**" || (*is_search && index + 1 == names.len());
        let mut next = Vec::new();
        for folder in found.into_iter().take(MOST_FILES + 1) {
            match (!searches).then(|| matching(host, &folder, name, *is_glob)).flatten() {
                Some(paths) => next.extend(paths),
                None => {
                    let name = paths::file_name(path).to_owned();
                    places.push(Place::Search { folder: real(host, &format!("{folder}/")), name });
                }
            }
        }
        found = next;
    }
    let present = found.iter().filter(|path| exists(host, path) || exists(host, path.trim_end_matches('/')));
    let reached = present.filter(|path| !path.ends_with('/') || is_folder(host, path.trim_end_matches('/')));
    places.extend(reached.map(|path| Place::Path(real_but_last(host, path))));
    places
}

/// The paths in `folder` that `name` stands for, or `None` if the host cannot list it.
fn matching(host: &dyn Host, folder: &str, name: &str, is_glob: bool) -> Option<Vec<String>> {
    // A name that is there as it stands may have come from quotes or from the current folder.
    let literal = format!("{folder}/{name}");
    if exists(host, &literal) {
        return Some(vec![literal]);
    }
    if !is_glob || !(has_wildcard(name) || name.starts_with("!(")) {
        return Some(vec![literal]);
    }
    if !is_folder(host, folder) {
        return Some(Vec::new());
    }
    let entries = host.list_folder(&format!("{folder}/"))?.into_iter().map(|(entry, _)| entry);
    Some(entries.filter(|entry| glob_selects(name, entry)).map(|entry| format!("{folder}/{entry}")).collect())
}

fn glob_selects(pattern: &str, name: &str) -> bool {
    let is_hidden = name.starts_with('.') && !pattern.starts_with('.');
    match pattern.strip_prefix("!(").and_then(|rest| rest.strip_suffix(')')) {
        Some(excluded) => !is_hidden && !excluded.split('|').any(|other| matches(other, name)),
        None => !is_hidden && matches(pattern, name),
    }
}

/// For a copy or a move, each thing that goes and the real path where it arrives.
pub fn transfers(host: &dyn Host, target: &Target) -> Vec<(String, String)> {
    let Some(source) = &target.source else { return Vec::new() };
    let destination = &target.spelling.path;
    let keeps_name = paths::file_name(destination) == paths::file_name(&source.path);
    let transfer = |from: String| {
        let folder = real(host, paths::parent(destination));
        let to = if source.is_glob && keeps_name {
            paths::absolute(&folder, paths::file_name(&from))
        } else {
            real_but_last(host, destination)
        };
        (from, to)
    };
    places(host, source).into_iter().filter_map(Place::into_path).map(transfer).collect()
}

/// The same, file by file.
pub fn transferred_files(host: &dyn Host, target: &Target) -> Vec<(String, String)> {
    let (mut pending, mut files) = (transfers(host, target), Vec::new());
    while let Some((from, to)) = pending.pop().filter(|_| files.len() < MOST_FILES) {
        match (host.file_kind(&from) == Some(FileKind::Folder)).then(|| host.list_folder(&from)) {
            Some(entries) => {
                let names = entries.into_iter().flatten().map(|(name, _)| name);
                pending.extend(names.map(|name| (format!("{from}/{name}"), format!("{to}/{name}"))));
            }
            None => files.push((from, to)),
        }
    }
    files
}
