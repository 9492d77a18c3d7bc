//! The place in which the examples that rules carry are judged.

use std::collections::{BTreeMap, BTreeSet};

use super::format::Example;
use crate::host::{FileKind, Host};
use crate::paths::{self, is_within};

pub const PROJECT: &str = "/home/dev/code/project";
const VIDEOS: &str = "/home/dev/Documents/video";

/// A made-up repository in a home folder, on the branch `main`, with a second branch `feature`, a folder `src` and
/// Husky's hooks. Beside it is `~/Documents/video`, with one large file. Its files are those that the example gives.
#[derive(Default)]
pub struct ExampleHost {
    pub example: Example,
}

impl ExampleHost {
    fn branch(&self) -> String {
        format!("refs/heads/{}", if self.example.branch.is_empty() { "main" } else { &self.example.branch })
    }

    /// From the working tree down to the last commit.
    fn layers(&self) -> [&BTreeMap<String, String>; 3] {
        [&self.example.changed, &self.example.staged, &self.example.files]
    }

    fn names(&self) -> BTreeSet<&String> {
        self.layers().into_iter().flat_map(BTreeMap::keys).collect()
    }

    fn text(&self, path: &str, from_layer: usize) -> Option<&String> {
        let path = paths::absolute(PROJECT, path);
        let mut files = self.layers().into_iter().skip(from_layer).flatten();
        files.find_map(|(name, text)| (paths::absolute(PROJECT, name) == path).then_some(text))
    }

    fn status(&self) -> String {
        let Example { changed, staged, files, .. } = &self.example;
        let line = |name: &String| {
            let index = match (staged.contains_key(name), files.contains_key(name)) {
                (false, false) => return format!("? {name}\0"),
                (false, true) => '.',
                (true, false) => 'A',
                (true, true) => 'M',
            };
            let tree = if changed.contains_key(name) { 'M' } else { '.' };
            format!("1 {index}{tree} N... 100644 100644 100644 0 0 {name}\0")
        };
        self.names()
            .into_iter()
            .filter(|name| changed.contains_key(*name) || staged.contains_key(*name))
            .map(line)
            .collect()
    }
}

impl Host for ExampleHost {
    fn folder(&self) -> &str {
        PROJECT
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| "/home/dev".to_owned())
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        let is_folder = path == VIDEOS
            || matches!(path.strip_prefix(PROJECT), Some("/.git" | "/.git/HEAD" | "/src"))
            || self.list_folder(path).is_some();
        if is_folder { Some(FileKind::Folder) } else { self.file_size(path).map(|_| FileKind::File) }
    }

    fn read_file(&self, path: &str) -> Option<String> {
        self.text(path, 0).cloned()
    }

    fn list_folder(&self, path: &str) -> Option<Vec<(String, FileKind)>> {
        let folder = path.trim_end_matches('/');
        if folder == VIDEOS {
            return Some(vec![("raw.mov".to_owned(), FileKind::File)]);
        }
        let files = self.names().into_iter().map(|name| paths::absolute(PROJECT, name));
        let entry = |file: String| {
            let below = file.get(folder.len() + 1..).filter(|_| is_within(&file, folder))?;
            let (name, kind) = below.split_once('/').map_or((below, FileKind::File), |(it, _)| (it, FileKind::Folder));
            Some((name.to_owned(), kind))
        };
        let mut entries: Vec<_> = files.filter_map(entry).collect();
        entries.dedup();
        (!entries.is_empty()).then_some(entries)
    }

    fn file_size(&self, path: &str) -> Option<u64> {
        let video = (path.strip_prefix(VIDEOS) == Some("/raw.mov")).then_some(1 << 30);
        video.or_else(|| Some(self.text(path, 0)?.len() as u64))
    }

    fn git(&self, _folder: &str, arguments: &[&str]) -> Option<String> {
        match arguments {
            ["symbolic-ref", "HEAD"] | ["rev-parse", "--symbolic-full-name", "HEAD"] => Some(self.branch()),
            ["rev-parse", .., "refs/heads/main" | "refs/heads/feature"] => Some(String::new()),
            ["rev-parse", "--show-toplevel"] => Some(format!("{PROJECT}\n")),
            ["config", .., "core.hooksPath"] => Some(".husky/_".to_owned()),
            ["clean", .., "-x" | "-X", "--"] => Some("Would remove .husky/_/".to_owned()),
            ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"] => Some("main\nfeature\n".to_owned()),
            ["for-each-ref", .., "--contains=HEAD", "refs/remotes"] => {
                Some(if self.example.pushed { "refs/remotes/origin/main" } else { "" }.to_owned())
            }
            ["diff", "--name-only", ..] => Some(self.example.branch_changes.join("\0")),
            ["cat-file", "blob", object] => {
                let (commit, path) = object.split_once(':')?;
                self.text(path, if commit.is_empty() { 1 } else { 2 }).cloned()
            }
            // With no files given, what the tree has to lose is not known.
            ["status", ..] if !self.names().is_empty() => Some(self.status()),
            _ => None,
        }
    }
}
