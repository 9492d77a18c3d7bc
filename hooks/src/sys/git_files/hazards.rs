//! Showing from git's files that a command has nothing to destroy.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::io;

use checkrein_engine::binary::saves::Hazard;

use super::GitFiles;
use super::index::{Contents, Entry, GitIndex};
use super::layout::own_folder;
use super::objects::{Commit, FOLDER_MODE, Id, SUBMODULE_MODE, Tree};
use crate::hash::hex;
use crate::sys::{os, os_text};

/// How the index differs from HEAD.
#[derive(Default)]
struct Staging<'a> {
    new_or_changed: Vec<&'a Entry<'a>>,
    has_removal: bool,
}

impl GitFiles {
    pub fn rules_out(&self, hazard: &Hazard) -> bool {
        let has_no_index = || matches!(own_folder(&self.root).join("index").try_exists(), Ok(false));
        let may_hold = match hazard {
            Hazard::StagedWork | Hazard::StagedVersion if has_no_index() => Some(false),
            Hazard::StagedWork => self.with_staging(|_, _, staging| Some(!staging.new_or_changed.is_empty())),
            Hazard::StagedVersion => self.with_staging(|index, _, staging| {
                let is_on_disk =
                    |entry: &&Entry| self.on_disk(&entry.path).is_ok_and(|it| index.is_unchanged(entry, &it));
                Some(!staging.new_or_changed.iter().all(is_on_disk))
            }),
            Hazard::DisplacedFile => {
                self.with_staging(|_, entries, staging| Some(staging.has_removal || self.has_displaced(entries)?))
            }
            Hazard::StagedRemoval => match self.refs.find("HEAD").flatten() {
                Some(_) => self.with_staging(|_, _, staging| Some(staging.has_removal)),
                None => None,
            },
            Hazard::OverlookedEntry => self.has_entry(|entry| entry.is_overlooked()),
            Hazard::Tracked(paths) => {
                let paths: Vec<_> = paths.iter().map(|path| os_text::to_path(path)).collect();
                self.has_entry(|entry| paths.iter().any(|path| entry.is_within(path.as_os_str().as_encoded_bytes())))
            }
            // Only the usual layout gets this far.
            Hazard::OtherTop => self.refs.head_name().map(|_| false),
            Hazard::StagedVersionInStash => self.has_two_versions_in_stash(),
            Hazard::UnsharedHead => self.is_head_shared().map(|is_shared| !is_shared),
            Hazard::Revision(word) => self.refs.named(word).map(|ids| !ids.is_empty()),
            Hazard::Arrival { revision, names } => self.brings(revision, names),
        };
        may_hold == Some(false)
    }

    fn has_entry(&self, test: impl Fn(&Entry<'_>) -> bool) -> Option<bool> {
        Some(GitIndex::of(&self.root)?.contents()?.entries.iter().any(test))
    }

    fn on_disk(&self, path: &[u8]) -> io::Result<Metadata> {
        fs::symlink_metadata(self.root.join(os::from_bytes(path.to_vec())))
    }

    /// `None` for one that `git replace` has replaced.
    fn commit(&self, id: &Id) -> Option<Commit> {
        self.refs.find(&format!("refs/replace/{}", hex(id)))?.is_none().then(|| self.objects.commit(id))?
    }

    fn with_staging(&self, test: impl Fn(&GitIndex, &[Entry<'_>], Staging<'_>) -> Option<bool>) -> Option<bool> {
        let index = GitIndex::of(&self.root)?;
        let contents = index.contents()?;
        test(&index, &contents.entries, self.staging(&contents)?)
    }

    /// Only the trees of folders in which something is staged are read.
    fn staging<'a>(&self, index: &'a Contents<'a>) -> Option<Staging<'a>> {
        let top = match self.refs.find("HEAD")? {
            Some(head) => Some(self.commit(&head)?.tree),
            None => None,
        };
        let (mut staging, mut pending) = (Staging::default(), vec![(&b""[..], &index.entries[..], top)]);
        while let Some((folder, mut entries, tree)) = pending.pop() {
            let Some(tree) = tree else {
                staging.new_or_changed.extend(entries);
                continue;
            };
            if index.trees.get(folder) == Some(&tree) {
                continue;
            }
            let (committed, mut still_there) = (self.objects.tree(&tree)?, 0);
            while let Some(entry) = entries.first() {
                let below = entry.path.strip_prefix(folder)?;
                let slash = memchr::memchr(b'/', below);
                let name = &below[..slash.unwrap_or(below.len())];
                let old = committed.get(name).filter(|(mode, _)| (*mode == FOLDER_MODE) == slash.is_some());
                still_there += usize::from(old.is_some());
                if slash.is_some() {
                    let inner = &entry.path[..=folder.len() + name.len()];
                    let count = entries.partition_point(|it| it.path.starts_with(inner)).max(1);
                    pending.push((inner, entries.split_off(..count)?, old.map(|(_, id)| *id)));
                } else {
                    staging.new_or_changed.extend((old != Some(&entry.mode_and_id()?)).then_some(entry));
                    entries = &entries[1..];
                }
            }
            staging.has_removal |= still_there < committed.len();
        }
        Some(staging)
    }

    /// Listing each folder costs a fraction of asking about each file.
    fn has_displaced(&self, entries: &[Entry<'_>]) -> Option<bool> {
        let mut folders: BTreeMap<&[u8], Vec<&Entry<'_>>> = BTreeMap::new();
        for entry in entries {
            let end = memchr::memrchr(b'/', &entry.path).unwrap_or(0);
            folders.entry(&entry.path[..end]).or_default().push(entry);
        }
        let is_other_kind = |path: &[u8], is_folder: bool| match self.on_disk(path) {
            Ok(found) => Some(found.is_dir() != is_folder),
            Err(error) => (error.kind() == io::ErrorKind::NotFound).then_some(false),
        };
        let mut checked = BTreeSet::new();
        for (folder, entries) in folders {
            for above in memchr::memchr_iter(b'/', folder).map(|end| &folder[..end]).chain([folder]) {
                if checked.insert(above) && is_other_kind(above, true)? {
                    return Some(true);
                }
            }
            let listing = fs::read_dir(self.root.join(os::from_bytes(folder.to_vec()))).into_iter().flatten().flatten();
            let files = listing.filter(|found| found.file_type().is_ok_and(|kind| !kind.is_dir()));
            let files: BTreeSet<_> = files.map(|file| file.file_name().into_encoded_bytes()).collect();
            for entry in entries {
                let is_submodule = entry.mode_and_id()?.0 == SUBMODULE_MODE;
                let is_listed = !is_submodule && files.contains(entry.path.rsplit(|byte| *byte == b'/').next()?);
                if !is_listed && is_other_kind(&entry.path, is_submodule)? {
                    return Some(true);
                }
            }
        }
        Some(false)
    }

    fn has_two_versions_in_stash(&self) -> Option<bool> {
        let Some(stash) = self.refs.find("refs/stash")? else { return Some(false) };
        let stash = self.commit(&stash)?;
        let [base, index, ..] = &stash.parents[..] else { return None };
        let staged = self.commit(index)?.tree;
        Some(staged != stash.tree && staged != self.commit(base)?.tree)
    }

    fn is_head_shared(&self) -> Option<bool> {
        let (name, head) = (self.refs.head_name()?, self.refs.find("HEAD")??);
        for folder in ["refs/heads", "refs/remotes", "refs/tags"] {
            if self.refs.below(folder)?.iter().any(|(other, id)| *id == head && *other != name) {
                return Some(true);
            }
        }
        Some(false)
    }

    fn brings(&self, revision: &str, names: &[String]) -> Option<bool> {
        let head = self.refs.find("HEAD")??;
        let top = |commit| self.objects.tree(&self.commit(commit)?.tree);
        let is_folder = |tree: &Tree, name| {
            tree.get(os_text::to_path(name).as_os_str().as_encoded_bytes()).map(|(mode, _)| *mode == FOLDER_MODE)
        };
        let commits = self.refs.named(revision).filter(|commits| !commits.is_empty())?;
        for commit in commits.iter().filter(|commit| **commit != head) {
            let theirs = top(commit)?;
            let tracked: Vec<_> = names.iter().filter(|name| is_folder(&theirs, name).is_some()).collect();
            let ours = if tracked.is_empty() { Tree::new() } else { top(&head)? };
            if tracked.into_iter().any(|name| is_folder(&ours, name) != is_folder(&theirs, name)) {
                return Some(true);
            }
        }
        Some(false)
    }
}
