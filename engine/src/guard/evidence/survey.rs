//! What some paths hold that exists nowhere else, in whichever repositories they lie or contain.
//!
//! Git is asked first, once for each repository. Only what it does not look into is walked.

use std::collections::{BTreeMap, BTreeSet};

use super::disposable::{is_build_output, is_cache, is_data, is_in_cache, is_log};
use super::history;
use super::status::{Index, MOST_ARGUMENTS, WorkingTree};
use crate::guard::disk::{self, exists, is_working_tree};
use crate::hazard::Hazard;
use crate::host::{FileKind, Host};
use crate::names::CACHE_MARKERS;
use crate::paths::{self, is_within};
use crate::stakes::{Doubt, File, FileState, Item, MOST_FILES, Need, Stake};
use crate::wildcard::matches;

/// How far build output is searched for data and repositories: in levels, and in entries of one folder.
const BUILD_DEPTH: usize = 2;
const BUILD_BREADTH: usize = 200;
/// For each folder that git ignores or does not manage.
const CHECKPOINT_BUDGET: usize = 1000;
const MOST_COMMITTED: usize = 2000;

pub struct Survey<'a> {
    host: &'a dyn Host,
    /// The project's real path. Caches above it do not count.
    project: String,
    /// For a search, the name that is looked for, and whether a folder of that name goes with all that is in it.
    name: Option<(&'a str, bool)>,
    /// Nothing is about to go, so there is no need for committed files or history, nor time for large folders.
    is_checkpoint: bool,
    /// How many more entries of folders may be looked at.
    budget: usize,
    /// Whether each folder that was asked about holds a cache's marker.
    marked: BTreeMap<String, bool>,
    committed: Vec<Stake>,
    stakes: Vec<Stake>,
}

/// Where a walk is.
#[derive(Clone, Copy)]
struct Zone<'a> {
    state: FileState,
    tree: Option<&'a str>,
    /// In build output, how many more levels are searched.
    build_levels: Option<usize>,
    /// The call names a folder inside build output, which may be anything.
    is_spare: bool,
}

impl<'a> Zone<'a> {
    fn new(state: FileState, tree: Option<&'a str>) -> Self {
        Zone { state, tree, build_levels: None, is_spare: false }
    }
}

impl<'a> Survey<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        let project = disk::real(host, host.project());
        let (marked, committed, stakes) = Default::default();
        Survey { host, project, name: None, is_checkpoint: false, budget: 10 * MOST_FILES, marked, committed, stakes }
    }

    pub fn for_search(host: &'a dyn Host, name: &'a str, takes_folders: bool) -> Self {
        Survey { name: Some((name, takes_folders)), ..Survey::new(host) }
    }

    #[cfg(feature = "binary")]
    pub fn for_checkpoint(host: &'a dyn Host) -> Self {
        Survey { is_checkpoint: true, budget: CHECKPOINT_BUDGET, ..Survey::new(host) }
    }

    /// `paths` are real, and are there.
    pub fn of(mut self, paths: &[String]) -> Vec<Stake> {
        let mut by_tree: BTreeMap<Option<&str>, BTreeSet<&str>> = BTreeMap::new();
        let mut trees = BTreeMap::new();
        for path in paths {
            let folder = if self.host.file_kind(path) == Some(FileKind::Folder) { path } else { paths::parent(path) };
            let tree = *trees.entry(folder).or_insert_with(|| disk::working_tree(self.host, folder));
            by_tree.entry(tree).or_default().insert(path);
        }
        for (tree, paths) in by_tree {
            match tree {
                Some(root) => self.add_tree(root, &paths),
                None => paths.iter().for_each(|path| self.add_named(path, FileState::Unversioned, None)),
            }
        }
        if self.stakes.iter().any(|stake| stake.need > Need::Nothing) {
            self.stakes.append(&mut self.committed);
        }
        self.stakes
    }

    fn add_tree(&mut self, root: &str, paths: &BTreeSet<&str>) {
        let tree = WorkingTree { host: self.host, root };
        let is_whole = paths.contains(root);
        let named = paths.iter().filter(|_| !is_whole && paths.len() <= MOST_ARGUMENTS);
        let named: Vec<String> = named.map(|path| tree.relative(path).to_owned()).collect();
        let pathspecs: Vec<String> = named.iter().map(|path| format!(":(literal){path}")).collect();
        let is_untracked = !named.is_empty() && self.host.rules_out(root, Hazard::Tracked(named));
        // Whether git ignores a cache makes no difference.
        if is_untracked && paths.iter().all(|path| is_cache(path) && !is_within(&self.project, path)) {
            return paths.iter().for_each(|path| self.add_named(path, FileState::Ignored, Some(root)));
        }
        let pathspecs: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
        let needs_index = !is_untracked && (!self.is_checkpoint || exists(self.host, &format!("{root}/.gitmodules")));
        let index = || if needs_index { tree.index(root, &pathspecs) } else { Some(Index::default()) };
        let Some((mut status, index)) = tree.status(root, &pathspecs, true).and_then(|status| Some((status, index()?)))
        else {
            return self.add_unanswered(paths);
        };
        if !self.is_checkpoint {
            tree.see_through_filters(root, &mut status.changes);
        }

        let is_asked = |path: &String| paths::ancestors(path).any(|above| paths.contains(above));
        let mut changed = BTreeSet::new();
        for change in status.changes.iter().filter(|change| is_asked(&change.path)) {
            changed.insert(&change.path);
            let is_work = change.has_work() && !(change.is_submodule && self.is_checkpoint);
            self.add_all(is_work.then(|| tree.changed(change, Need::Stop)));
            self.add_all(tree.staged(change, if is_whole { Need::Stop } else { Need::Nothing }));
        }
        let overlooked = index.assumed_unchanged.into_iter().chain(index.skipped).filter(is_asked);
        self.add_all(overlooked.map(|path| tree.file(path, FileState::Overlooked, Need::Stop)));
        for (state, entries) in [(FileState::Untracked, &status.untracked), (FileState::Ignored, &status.ignored)] {
            for entry in entries {
                if is_asked(entry) && !paths.contains(&**entry) {
                    self.add_found(entry, state, root);
                }
                // Git names the whole ignored folder, even if it was asked about a part.
                let inside = paths.range::<&str, _>(&**entry..).take_while(|path| path.starts_with(&**entry));
                inside.filter(|path| is_within(path, entry)).for_each(|path| self.add_named(path, state, Some(root)));
            }
        }
        for submodule in index.submodules.iter().filter(|path| is_asked(path)) {
            self.add_tree(submodule, &BTreeSet::from([&**submodule]));
        }
        if self.is_checkpoint {
            return;
        }
        if is_whole && self.is_wanted(root) {
            self.add_history(root);
        }
        let committed = index.plain.into_iter().filter(|path| is_asked(path) && !paths.contains(&**path));
        let committed = committed.filter(|path| !changed.contains(path) && self.is_wanted(path));
        let committed: Vec<_> = committed.take(MOST_COMMITTED.saturating_sub(self.committed.len())).collect();
        self.committed.extend(committed.into_iter().map(|path| tree.file(path, FileState::Committed, Need::Nothing)));
    }

    /// Without git's word, any file may be the only copy.
    fn add_unanswered(&mut self, paths: &BTreeSet<&str>) {
        let first = paths.first().copied().unwrap_or_default().to_owned();
        let doubt = if self.host.is_out_of_time() { Doubt::OutOfTime } else { Doubt::NoAnswerAbout(first) };
        self.stakes.push(Stake::unknown(doubt, Need::Stop));
        if !self.is_checkpoint {
            let zone = Zone::new(FileState::Named, None);
            paths.iter().for_each(|path| self.walk(path, None, zone));
        }
    }

    /// A repository takes its history with it. A linked tree or a submodule takes only a detached HEAD.
    fn add_history(&mut self, root: &str) {
        let git = format!("{root}/.git");
        if self.host.file_kind(&git) == Some(FileKind::Folder) {
            return self.add_repository(root, &git);
        }
        let commits = history::detached(self.host, root);
        self.stakes
            .extend(commits.unwrap_or_else(|| vec![Stake::unknown(Doubt::NoAnswerAbout(root.into()), Need::Stop)]));
        self.committed.push(WorkingTree { host: self.host, root }.file(git, FileState::GitData, Need::Nothing));
    }

    fn add_repository(&mut self, folder: &str, git: &str) {
        let unanswered = || vec![Stake::unknown(Doubt::NoAnswerAbout(folder.to_owned()), Need::Stop)];
        let commits = history::unpushed(self.host, folder).unwrap_or_else(unanswered);
        // Its submodules and the files that its linked trees have staged are in there too.
        let holds_others = ["modules", "worktrees"].iter().any(|name| exists(self.host, &format!("{git}/{name}")));
        if !commits.is_empty() || holds_others {
            self.stakes.extend(commits);
            self.walk(git, None, Zone::new(FileState::GitData, None));
        }
    }

    /// A path that the call names. Of the folders above it, only a file's own can make it build output:
    /// `build/exports` is as likely a place that someone chose.
    fn add_named(&mut self, path: &str, state: FileState, tree: Option<&str>) {
        if path.contains("/.git/") && !exists(self.host, &format!("{path}/objects")) {
            return self.walk(path, None, Zone::new(FileState::GitData, tree));
        }
        if !self.is_in_cache(path, &self.project.clone()) {
            let is_built = !disk::is_folder(self.host, path) && self.is_built(paths::parent(path), state);
            let is_spare = paths::ancestors(path).any(|above| self.is_built(above, state));
            self.walk(path, None, Zone { state, tree, build_levels: is_built.then_some(0), is_spare });
        }
    }

    /// A path that git found below one that the call names.
    fn add_found(&mut self, path: &str, state: FileState, root: &str) {
        if self.is_checkpoint {
            self.budget = CHECKPOINT_BUDGET;
        }
        if !self.is_in_cache(path, root) {
            let mut folders = paths::ancestors(path).skip(1).take_while(|above| *above != root);
            let is_built = folders.any(|above| self.is_built(above, state));
            self.walk(path, None, Zone { build_levels: is_built.then_some(1), ..Zone::new(state, Some(root)) });
        }
    }

    /// Whether a folder above `path` and below `top` is a cache.
    fn is_in_cache(&mut self, path: &str, top: &str) -> bool {
        let has_marker = |folder: &str| CACHE_MARKERS.iter().any(|name| exists(self.host, &format!("{folder}/{name}")));
        let mut folders = paths::ancestors(path).skip(1).take_while(|above| !is_within(top, above));
        is_in_cache(paths::parent(path), top)
            || folders.any(|it| *self.marked.entry(it.to_owned()).or_insert_with(|| has_marker(it)))
    }

    /// Someone may be working on a dependency there. But tools clone into caches too, so it is only saved.
    fn add_repositories_in_cache(&mut self, cache: &str) {
        let is_searched = !self.is_checkpoint && self.name.is_none() && !cache.ends_with("__pycache__");
        let entries = is_searched.then(|| self.host.list_folder(cache)).flatten().unwrap_or_default();
        let folders = entries.into_iter().filter(|(_, kind)| *kind == FileKind::Folder).take(MOST_COMMITTED);
        let first = self.stakes.len();
        for root in folders.map(|(name, _)| format!("{cache}/{name}")) {
            if is_working_tree(self.host, &root) {
                self.add_tree(&root, &BTreeSet::from([&*root]));
            }
        }
        self.stakes[first..].iter_mut().for_each(|stake| stake.need = stake.need.min(Need::Copy));
    }

    fn is_built(&self, path: &str, state: FileState) -> bool {
        state != FileState::Untracked && !is_within(&self.project, path) && is_build_output(path)
    }

    fn walk(&mut self, path: &str, kind: Option<FileKind>, mut zone: Zone<'_>) {
        if self.stakes.len() > MOST_FILES {
            return self.give_up(paths::parent(path), zone);
        }
        let Some(kind) = kind.or_else(|| self.host.file_kind(path)).filter(|kind| *kind != FileKind::Missing) else {
            return;
        };
        if zone.state != FileState::GitData {
            if is_cache(path) && !is_within(&self.project, path) {
                return self.add_repositories_in_cache(path);
            } else if is_data(path) {
                (zone.build_levels, zone.is_spare) = (None, false);
            } else if zone.build_levels.is_none() && self.is_built(path, zone.state) {
                zone.build_levels = Some(BUILD_DEPTH);
            }
        }
        if kind == FileKind::Folder {
            self.walk_folder(path, zone);
        } else if zone.build_levels.is_none() {
            self.add_file(path, zone);
        }
    }

    fn walk_folder(&mut self, path: &str, mut zone: Zone<'_>) {
        let is_plain = !matches!(zone.state, FileState::GitData | FileState::Named);
        if is_plain && is_working_tree(self.host, path) {
            return self.add_tree(path, &BTreeSet::from([path]));
        }
        if zone.build_levels == Some(0) || (self.is_checkpoint && zone.build_levels.is_some()) {
            return;
        }
        let Some(entries) = self.list(path, zone) else { return };
        let has = |name: &str| entries.iter().any(|(entry, _)| entry == name);
        if is_plain && ["HEAD", "objects", "refs"].into_iter().all(has) {
            if !self.is_checkpoint && self.is_wanted(path) {
                self.add_repository(path, path);
            }
            return;
        }
        let is_cache = is_plain && CACHE_MARKERS.iter().copied().any(has);
        if is_cache || (zone.build_levels.is_some() && entries.len() > BUILD_BREADTH) {
            return;
        }
        if entries.is_empty() && zone.build_levels.is_none() && !self.is_checkpoint {
            let file = File { path: path.to_owned(), size: 0, state: zone.state, tree: None };
            self.committed.push(Stake { item: Item::File(file), need: Need::Nothing });
        }
        zone.build_levels = zone.build_levels.map(|levels| levels - 1);
        for (name, kind) in entries {
            self.walk(&format!("{}/{name}", path.trim_end_matches('/')), Some(kind), zone);
        }
    }

    /// The entries of a folder, unless the time or the room for them has run out, which is then on record.
    fn list(&mut self, folder: &str, zone: Zone<'_>) -> Option<Vec<(String, FileKind)>> {
        let Some(entries) = self.host.list_folder(folder) else {
            self.stakes.extend(self.host.is_out_of_time().then(|| Stake::unknown(Doubt::OutOfTime, Need::Copy)));
            return None;
        };
        if entries.len() > self.budget {
            self.give_up(folder, zone);
            return None;
        }
        self.budget -= entries.len();
        Some(entries)
    }

    /// Notes that not all in `folder` was looked at. Folders given up in a row are noted as the one above them all.
    fn give_up(&mut self, folder: &str, zone: Zone<'_>) {
        if zone.is_spare || zone.build_levels.is_some() {
            return;
        }
        let is_full = self.stakes.len() > MOST_FILES;
        match self.stakes.last_mut() {
            Some(Stake { item: Item::Unknown(Doubt::TooMany(known)), .. }) if !self.is_checkpoint || is_full => {
                let above_both = paths::ancestors(known).find(|above| is_within(folder, above)).map(str::to_owned);
                *known = above_both.unwrap_or_default();
            }
            _ => self.stakes.push(Stake::unknown(Doubt::TooMany(folder.to_owned()), Need::Copy)),
        }
    }

    fn add_file(&mut self, path: &str, zone: Zone<'_>) {
        let need = match zone.state {
            FileState::Untracked => Need::Stop,
            FileState::Ignored | FileState::Unversioned if zone.is_spare || is_log(path) => Need::Nothing,
            _ => Need::Copy,
        };
        if self.is_wanted(path) {
            let (size, tree) = (self.host.file_size(path).unwrap_or(0), zone.tree.map(str::to_owned));
            self.stakes
                .push(Stake { item: Item::File(File { path: path.to_owned(), size, state: zone.state, tree }), need });
        }
    }

    fn add_all(&mut self, stakes: impl IntoIterator<Item = Stake>) {
        for stake in stakes {
            if stake.file().is_none_or(|file| self.is_wanted(&file.path)) {
                self.stakes.push(stake);
            }
        }
    }

    fn is_wanted(&self, path: &str) -> bool {
        let Some((pattern, takes_folders)) = self.name else { return true };
        let below_project = paths::ancestors(path).take_while(|above| !is_within(&self.project, above));
        below_project.take(if takes_folders { usize::MAX } else { 1 }).any(|it| matches(pattern, paths::file_name(it)))
    }
}
