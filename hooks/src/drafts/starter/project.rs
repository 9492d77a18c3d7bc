//! A project's own files and package managers.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::kinds::{Kinds, Manager};
use crate::sys::git::Queries;
use crate::sys::process::{self, Streams};
use crate::sys::{dirs, files, os_text};

const LARGEST_MANIFEST: u64 = 4 << 20;

pub struct Project<'a> {
    pub root: &'a Path,
    /// From the root, committed or not, but none that is ignored. Without git, only those at the root.
    pub files: Vec<String>,
    pub managers: Vec<&'a Manager>,
}

impl<'a> Project<'a> {
    pub fn survey(root: &'a Path, kinds: &'a Kinds) -> Self {
        let mut project = Project { root, files: Vec::new(), managers: Vec::new() };
        let at_root = || {
            let paths = dirs::listing(root).unwrap_or_default();
            paths.iter().filter_map(|path| path.file_name()).map(os_text::from_os).collect()
        };
        let is_foreign = |name: &str| kinds.foreign_folders.split(' ').any(|folder| folder == name);
        let listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
        project.files = project.ask_git(&listing, Vec::new()).unwrap_or_else(at_root);
        project.files.retain(|path| !path.split('/').any(is_foreign));

        // What the manifest declares wins over a lock file that a rival left behind.
        let declared = project.declared_manager(kinds);
        let is_used = |manager: &&Manager| match declared {
            Some(declared) if declared.family == manager.family => declared.name == manager.name,
            _ => project.locks_of(manager).next().is_some(),
        };
        project.managers = kinds.managers.iter().filter(is_used).collect();
        project
    }

    /// The files for which git has `attribute` set.
    pub fn files_with(&self, attribute: &str) -> BTreeSet<String> {
        let paths = os_text::to_path(&self.files.join("\0")).as_os_str().as_encoded_bytes().to_vec();
        let answer = self.ask_git(&["check-attr", "-z", "--stdin", attribute], paths).unwrap_or_default();
        let is_set = |[_path, _attribute, value]: &&[String; 3]| value == "set" || value == "true";
        answer.as_chunks().0.iter().filter(is_set).map(|[path, ..]| path.clone()).collect()
    }

    /// The fields of an answer that `-z` was given for.
    fn ask_git(&self, arguments: &[&str], input: Vec<u8>) -> Option<Vec<String>> {
        let streams = Streams { stdin: process::input(input).ok()?, ..Streams::default() };
        let git = Queries::until(Instant::now() + Duration::from_secs(60));
        let answer = git.run(&os_text::from_os(self.root), arguments, streams).ok()?;
        Some(os_text::from_bytes(&answer).split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn read(&self, name: &str) -> Option<String> {
        files::read_lines(&self.root.join(name), LARGEST_MANIFEST).ok()
    }

    /// The names of the manager's lock files that the project has, in any folder.
    pub fn locks_of<'m>(&self, manager: &'m Manager) -> impl Iterator<Item = &'m str> {
        let is_kept = |lock: &&str| self.files.iter().any(|path| path.rsplit('/').next() == Some(lock));
        manager.locks.iter().map(String::as_str).filter(is_kept)
    }

    /// `None` also if the project uses two rivals.
    pub fn manager_of(&self, family: &str) -> Option<&Manager> {
        let mut used = self.managers.iter().filter(|manager| manager.family.as_deref() == Some(family));
        used.next().filter(|_| used.next().is_none()).copied()
    }

    fn declared_manager(&self, kinds: &'a Kinds) -> Option<&'a Manager> {
        let manifest: Value = serde_json::from_str(&self.read("package.json")?).ok()?;
        let name = manifest["packageManager"].as_str()?.split('@').next()?;
        kinds.managers.iter().find(|manager| manager.name == name)
    }
}
