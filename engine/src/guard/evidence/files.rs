//! Changed and untracked files that a git command would overwrite or delete.

use super::repository::Repository;
use super::stakes::Stake;
use super::status::{blind_spots, status};
use super::trees::work_in_linked_trees;
use crate::guard::git_arguments::{checkout_operands, cleaned, is_doubly_forced};
use crate::host::FileKind;
use crate::paths;
use crate::shell::Value;

fn texts(values: &[Value]) -> Vec<&str> {
    values.iter().map(|value| &*value.text).collect()
}

impl Repository<'_> {
    /// For a command that resets the whole working tree to a revision.
    pub(super) fn changes(&self) -> Option<Vec<Stake>> {
        self.overwritten(self.git.arguments.operands.first().map(|revision| &*revision.text), &[":/"], true)
    }

    pub(super) fn changes_to_paths(&self) -> Option<Vec<Stake>> {
        let arguments = &self.git.arguments;
        let (revision, paths) = match arguments.subcommand() {
            "checkout" => {
                let (revisions, paths) = checkout_operands(self.git, self.host);
                (revisions.first(), paths)
            }
            _ => (arguments.value("--source"), &arguments.operands[..]),
        };
        let paths = if paths.is_empty() || arguments.has("--pathspec-from-file") { vec![":/"] } else { texts(paths) };
        // Git would refuse paths that it does not know, unless it runs somewhere other than we think.
        if self.ask(&[&["ls-files", "--"], &paths[..]].concat())?.is_empty() {
            let tree = revision.map_or("HEAD", |revision| &revision.text);
            self.ask(&[&["ls-tree", "--name-only", "--end-of-options", tree, "--"], &paths[..]].concat())
                .filter(|found| !found.is_empty())?;
        }
        let resets_index = match arguments.subcommand() {
            "checkout" => revision.is_some(),
            "restore" => arguments.has("--staged"),
            subcommand => subcommand == "rm",
        };
        self.overwritten(revision.map(|revision| &*revision.text), &paths, resets_index)
    }

    /// The work under `pathspecs` that is lost when they are taken from `revision`, or else from the index.
    fn overwritten(&self, revision: Option<&str>, pathspecs: &[&str], resets_index: bool) -> Option<Vec<Stake>> {
        if self.git.remote {
            return None;
        }
        let entries = status(self.host, &self.git.folder, false, pathspecs)?;
        let lost = entries
            .into_iter()
            .filter(|entry| entry.holds_work() && (resets_index || !matches!(entry.unstaged, b' ' | b'D')));
        let takes_side = self.git.arguments.has("--ours --theirs");
        let lost = lost.filter(|entry| !(takes_side && entry.is_conflict()));
        let spots = blind_spots(self.host, &self.git.folder, pathspecs)?;
        let enters_submodules = || {
            self.git.arguments.subcommand() == "rm"
                || self.git.arguments.has("--recurse-submodules")
                || self
                    .ask(&["config", "--type=bool", "--default=false", "--get", "submodule.recurse"])
                    .is_none_or(|value| value.trim() != "false")
        };
        let submodules =
            if !spots.submodules.is_empty() && enters_submodules() { spots.submodules } else { Vec::new() };
        let in_the_way = self.untracked_in_the_way(revision.unwrap_or("HEAD"), pathspecs)?;
        let mut stakes: Vec<_> = lost.map(|entry| Stake::Changed(entry.path)).collect();
        stakes.extend(spots.assumed_unchanged.into_iter().map(Stake::Overlooked));
        stakes.extend(submodules.into_iter().map(Stake::Submodule));
        stakes.extend(in_the_way.into_iter().map(Stake::Untracked));
        Some(stakes)
    }

    /// Files on disk that git does not track now, and that `revision` has.
    fn untracked_in_the_way(&self, revision: &str, pathspecs: &[&str]) -> Option<Vec<String>> {
        let revision = if revision == "-" { "@{-1}" } else { revision };
        let query = [
            "diff-index",
            "--cached",
            "-z",
            "--name-only",
            "--no-renames",
            "--diff-filter=D",
            "--end-of-options",
            revision,
            "--",
        ];
        let arriving = self.ask(&[&query, pathspecs].concat())?;
        if arriving.is_empty() {
            return Some(Vec::new());
        }
        let root = self.ask(&["rev-parse", "--show-toplevel"])?;
        let kind = |path: &str| self.host.file_kind(&paths::absolute(root.trim_end_matches('\n'), path));
        Some(
            arriving
                .split_terminator('\0')
                .filter(|path| kind(path) != Some(FileKind::Missing))
                .map(str::to_owned)
                .collect(),
        )
    }

    /// For `git clean`. Ignored files are build output, and not counted as work.
    pub(super) fn untracked(&self) -> Option<Vec<Stake>> {
        let items = cleaned(self.git, self.host, None)?;
        let removes_trees = is_doubly_forced(self.git);
        let in_trees = if removes_trees {
            work_in_linked_trees(self.host, &self.git.folder, &self.git.folder)?
        } else {
            Vec::new()
        };
        Some(items.into_iter().map(Stake::Untracked).chain(in_trees).collect())
    }
}
