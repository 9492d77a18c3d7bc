//! Work in working trees other than the one at hand: linked trees, submodules and nested repositories.

use super::repository::Repository;
use super::stakes::Stake;
use super::status::{Entry, blind_spots, status};
use crate::host::{FileKind, Host};
use crate::paths::{self, is_within};

/// What is lost with the whole working tree at `root`. Submodules in it are not entered, and count as work.
pub fn work_in_tree(host: &dyn Host, root: &str) -> Option<Vec<Stake>> {
    let name = paths::file_name(root);
    let spots = blind_spots(host, root, &[])?;
    let changed = status(host, root, true, &[])?.into_iter().filter(Entry::holds_work).map(|entry| entry.path);
    let present = spots
        .submodules
        .into_iter()
        .filter(|path| host.file_kind(&format!("{root}/{path}/.git")) != Some(FileKind::Missing));
    let mut work: Vec<_> = changed
        .chain(present)
        .chain(spots.assumed_unchanged)
        .map(|path| Stake::Changed(format!("{name}/{path}")))
        .collect();
    // A repository takes its branches with it. A linked tree takes only a detached HEAD.
    let is_repository = host.file_kind(&format!("{root}/.git")) == Some(FileKind::Folder);
    let range: &[&str] = if is_repository {
        &["--all", "--not", "--remotes", "--tags"]
    } else {
        &["HEAD", "--not", "--remotes", "--tags", "--branches"]
    };
    let commits = host.git(root, &[&["rev-list", "--max-count=10", "--oneline"], range].concat())?;
    work.extend(commits.lines().map(Stake::commit));
    Some(work)
}

fn linked_trees(host: &dyn Host, folder: &str) -> Option<Vec<String>> {
    let listing = host.git(folder, &["worktree", "list", "--porcelain"])?;
    let trees = listing.lines().filter_map(|line| line.strip_prefix("worktree ")).skip(1);
    Some(trees.filter(|tree| host.file_kind(tree) == Some(FileKind::Folder)).map(str::to_owned).collect())
}

/// The work in the linked trees below `path`. They are usually ignored, so `git status` shows none of it.
pub fn work_in_linked_trees(host: &dyn Host, folder: &str, path: &str) -> Option<Vec<Stake>> {
    let below = linked_trees(host, folder)?.into_iter().filter(|tree| tree != path && is_within(tree, path));
    below.map(|tree| work_in_tree(host, &tree)).collect::<Option<Vec<_>>>().map(|work| work.concat())
}

impl Repository<'_> {
    /// For `git worktree remove`, `git submodule deinit` and `git submodule update`.
    pub(super) fn work_in_other_trees(&self) -> Option<Vec<Stake>> {
        let (host, folder) = (self.host, &self.git.folder);
        let named: Vec<&str> = self.git.arguments.positional().skip(2).collect();
        // This also makes sure that the folder is known and on this machine.
        self.ask(&[&["rev-parse", "--git-dir", "--"], &named[..]].concat())?;
        let trees: Vec<String> = if self.git.arguments.subcommand() == "worktree" {
            let (name, path) = (named.first()?, paths::absolute(folder, named.first()?));
            let by_name = || linked_trees(host, folder)?.into_iter().find(|tree| tree.ends_with(&format!("/{name}")));
            vec![if host.file_kind(&format!("{path}/.git")) == Some(FileKind::File) { path } else { by_name()? }]
        } else {
            let pathspecs = if named.is_empty() { &[":/"] } else { &named[..] };
            let submodules =
                blind_spots(host, folder, pathspecs)?.submodules.into_iter().map(|path| paths::absolute(folder, &path));
            submodules.filter(|tree| host.file_kind(&format!("{tree}/.git")) != Some(FileKind::Missing)).collect()
        };
        Some(trees.iter().map(|tree| work_in_tree(host, tree)).collect::<Option<Vec<_>>>()?.concat())
    }
}
