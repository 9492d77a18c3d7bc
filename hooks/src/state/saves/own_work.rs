//! Which work is the agent's own: what its calls wrote since the person's last message, where nothing had changed then.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use checkrein_engine::Host;
use checkrein_engine::binary::saves::{Commits, Deed, FileState, Item};

use super::journal::{self, Line, Start};
use super::store::Store;
use crate::sys::os_text;

#[derive(Default)]
pub struct OwnWork {
    project: Option<String>,
    /// Files and folders that had changes at the start of the turn, or to which such were moved.
    theirs: BTreeSet<PathBuf>,
    /// The commits at which the refs then stood.
    tips: Vec<String>,
    files: BTreeMap<PathBuf, Written>,
    /// Each with whether a program has run since, which may have filled it.
    folders: BTreeMap<PathBuf, bool>,
    /// Where files or folders that had no changes were moved to.
    renamed: BTreeSet<PathBuf>,
    has_run_program: bool,
    /// From the start of each call that rewrites files of its own choosing, to that of the next call.
    rewriting: Vec<(SystemTime, Option<SystemTime>)>,
}

#[derive(Clone, Copy)]
struct Written {
    /// Nobody else can have made the file.
    is_created: bool,
    /// Any other size shows that someone else has written since.
    size: Option<u64>,
}

impl OwnWork {
    /// Empty if the journal or its checkpoint cannot be read.
    pub fn of(session: &str) -> OwnWork {
        OwnWork::read(session).unwrap_or_default()
    }

    fn read(session: &str) -> Option<OwnWork> {
        let (Start { project, checkpoint, .. }, lines) = journal::read(session)?;
        let mut own = OwnWork { project, ..OwnWork::default() };
        if let Some(name) = checkpoint {
            let kept = Store::open().ok()?.record(&name).ok()?.record.kept;
            let changed = kept.files.iter().map(|file| &file.path).chain(kept.left_out.iter().map(|it| &it.path));
            own.theirs = changed.map(PathBuf::from).collect();
            own.tips = kept.refs().map(|saved| saved.id.clone()).collect();
        }
        for Line { time, deeds } in lines {
            own.rewriting.iter_mut().for_each(|(_, end)| *end = end.or(Some(time)));
            deeds.into_iter().for_each(|deed| own.follow(deed, time));
        }
        Some(own)
    }

    fn follow(&mut self, deed: Deed, time: SystemTime) {
        match deed {
            Deed::Wrote { path, is_new, size } => {
                let path = PathBuf::from(path);
                let was_theirs = if is_new { self.theirs.contains(&path) } else { !self.was_unchanged(&path) };
                if let Some(written) = self.files.get_mut(&path) {
                    written.size = size;
                } else if !was_theirs {
                    self.files.insert(path, Written { is_created: is_new || self.has_run_program, size });
                }
            }
            Deed::Made { folder } => drop(self.folders.insert(folder.into(), false)),
            Deed::Moved { from, to } => self.follow_move(Path::new(&from), Path::new(&to)),
            Deed::Rewrote => {
                self.rewriting.push((time, None));
                self.files.values_mut().for_each(|written| written.size = None);
            }
            Deed::RanProgram => {
                self.has_run_program = true;
                self.files.values_mut().for_each(|written| written.size = None);
                self.folders.values_mut().for_each(|is_filled| *is_filled = true);
            }
        }
    }

    fn follow_move(&mut self, from: &Path, to: &Path) {
        let moved = |path: &Path| Some(to.join(path.strip_prefix(from).ok()?).components().collect::<PathBuf>());
        let was_unchanged = self.was_unchanged(from) && !self.theirs.iter().any(|path| path.starts_with(from));
        let files: Vec<_> = self.files.iter().filter_map(|(path, written)| Some((moved(path)?, *written))).collect();
        let folders: Vec<_> = self.folders.iter().filter_map(|(path, filled)| Some((moved(path)?, *filled))).collect();
        self.files.retain(|path, _| !path.starts_with(from) && !path.starts_with(to));
        if !was_unchanged {
            self.theirs.insert(to.to_owned());
        } else if folders.is_empty() {
            self.renamed.insert(to.to_owned());
        }
        self.files.extend(files);
        self.folders.extend(folders);
    }

    /// Whether the path is known to have had no changes at the start of the turn.
    fn was_unchanged(&self, path: &Path) -> bool {
        let is_known = self.project.as_ref().is_some_and(|project| path.starts_with(project))
            || path.ancestors().any(|above| self.folders.contains_key(above));
        is_known && !path.ancestors().any(|above| self.theirs.contains(above))
    }

    fn is_in_filled_folder(&self, path: &Path) -> bool {
        let is_filled = |folder: &Path| self.folders.get(folder) == Some(&true);
        self.was_unchanged(path) && !self.is_renamed(path) && path.ancestors().any(is_filled)
    }

    fn is_renamed(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.renamed.contains(above))
    }

    fn was_rewritten(&self, path: &str) -> bool {
        // A file's time comes from a coarser clock.
        const TICK: Duration = Duration::from_millis(20);
        let is_during = |modified: SystemTime| {
            self.rewriting.iter().any(|(start, end)| modified + TICK >= *start && end.is_none_or(|end| modified <= end))
        };
        let modified = fs::symlink_metadata(os_text::to_path(path)).and_then(|file| file.modified());
        self.was_unchanged(Path::new(path)) && modified.is_ok_and(is_during)
    }

    pub fn includes(&self, item: &Item, host: &dyn Host) -> bool {
        match item {
            Item::File(file) if file.state == FileState::Overlooked => false,
            Item::File(file) => match self.files.get(Path::new(&file.path)) {
                Some(Written { is_created, size }) => {
                    (*is_created || file.state == FileState::Changed) && size.is_none_or(|size| size == file.size)
                }
                // An installer writes hooks too, and those are the project's.
                None if file.state == FileState::Hook => false,
                None => {
                    let path = Path::new(&file.path);
                    let is_only_renamed =
                        file.state == FileState::Changed && self.is_renamed(path) && self.was_unchanged(path);
                    is_only_renamed || self.is_in_filled_folder(path) || self.was_rewritten(&file.path)
                }
            },
            Item::Staged(staged) => self.has_written(Path::new(&staged.path)),
            Item::Commits(commits) => self.has_committed(commits, host) == Some(true),
            Item::Unknown(_) => false,
        }
    }

    fn has_written(&self, path: &Path) -> bool {
        self.files.contains_key(path) || self.is_in_filled_folder(path)
    }

    /// Whether the commits are new in this turn, and change only what the agent has written.
    fn has_committed(&self, commits: &Commits, host: &dyn Host) -> Option<bool> {
        if self.files.is_empty() || commits.holder.as_ref().is_some_and(|holder| holder.starts_with("refs/remotes/")) {
            return Some(false);
        }
        let top = host.git(&commits.folder, &["rev-parse", "--show-toplevel"])?;
        let listing = host.git(&commits.folder, &["worktree", "list", "--porcelain"])?;
        let trees = worktrees(&listing);
        // A branch's commits were made in the worktree that has it checked out.
        let holding = trees.iter().find(|(_, branch)| branch.is_some() && *branch == commits.holder.as_deref());
        let root = Path::new(holding.map_or(top.trim_end_matches('\n'), |(path, _)| path));
        let is_project = |path: &Path| self.project.as_ref().is_some_and(|project| path == project);
        let is_followed = is_project(root)
            || self.folders.contains_key(root)
            || trees.iter().any(|(path, _)| is_project(Path::new(path)));
        let ask = |query: &[&str], excluded: &[String]| {
            let range =
                commits.listed.iter().map(|(id, _)| &**id).chain(["--not"]).chain(excluded.iter().map(|id| &**id));
            host.git(&commits.folder, &query.iter().copied().chain(range).collect::<Vec<_>>())
        };
        let new = ask(&["rev-list", "--ignore-missing"], &self.tips)?;
        let paths = ask(&["log", "--format=", "-c", "-z", "--name-only", "--no-renames"], &commits.bases)?;
        let mut paths = paths.split('\0').filter(|path| !path.is_empty());
        Some(
            is_followed
                && commits.listed.iter().all(|(id, _)| new.contains(id))
                && paths.all(|path| self.has_written(&root.join(path))),
        )
    }
}

/// Each worktree's path and branch, from `git worktree list --porcelain`.
fn worktrees(listing: &str) -> Vec<(&str, Option<&str>)> {
    let tree = |block| {
        let field = |name| str::lines(block).find_map(|line| line.strip_prefix(name));
        Some((field("worktree ")?, field("branch ")))
    };
    listing.split("\n\n").filter_map(tree).collect()
}
