//! Changed and untracked files that a git command would overwrite or delete.

use super::disposable::{is_data, is_in_cache};
use super::history;
use super::repository::Repository;
use super::status::{Change, Index, WorkingTree};
use super::survey::Survey;
use crate::guard::disk;
use crate::guard::git_arguments::{checkout_operands, cleaned};
use crate::hazard::Hazard;
use crate::host::FileKind;
use crate::paths;
use crate::shell::{Value, is_known};
use crate::stakes::{FileState, Need, Stake};

fn texts(values: &[Value]) -> Vec<&str> {
    values.iter().map(|value| &*value.text).collect()
}

fn changed_files(tree: WorkingTree<'_>, folder: &str, pathspecs: &[&str]) -> Option<Vec<Change>> {
    let mut changes = tree.status(folder, pathspecs, false)?.changes;
    changes.retain(|change| !change.is_submodule);
    tree.see_through_filters(folder, &mut changes);
    Some(changes)
}

impl Repository<'_> {
    /// For a command that resets the whole working tree to a revision.
    pub(super) fn changes(&self) -> Option<Vec<Stake>> {
        let revision = self.git.arguments.operands.first().map(|revision| self.after_switch(&revision.text));
        self.overwritten(revision.as_deref(), &[":/"], true)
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
        let (root, folder, arguments) = (self.root()?, &self.git.folder, &self.git.arguments);
        let tree = WorkingTree { host: self.host, root: &root };
        if !pathspecs.iter().all(|path| is_known(path)) {
            return None;
        }
        let (mut stakes, mut arriving) = (Vec::new(), self.arriving(&root, revision, pathspecs)?);
        for change in changed_files(tree, folder, pathspecs)? {
            // Taking a side is the routine end of a conflict.
            let need = if change.is_conflict && arguments.has("--ours --theirs") { Need::Copy } else { Need::Stop };
            stakes.extend(tree.staged(&change, need).filter(|_| resets_index));
            // A conflict hides from git's status that the file is gone, and something else may be in its place.
            let is_gone =
                change.unstaged == b'D' || (change.is_conflict && self.host.file_size(&change.path).is_none());
            if change.has_unstaged_work() || (resets_index && change.has_work()) {
                stakes.push(tree.changed(&change, need));
            }
            arriving.extend(is_gone.then_some(change.path));
        }
        let is_all_seen = self.host.rules_out(&root, Hazard::OverlookedEntry);
        let index = if is_all_seen { Index::default() } else { tree.index(folder, pathspecs)? };
        let overlooked = |need| move |path| tree.file(path, FileState::Overlooked, need);
        stakes.extend(index.assumed_unchanged.into_iter().map(overlooked(Need::Stop)));
        let leaves_skipped = revision.is_none() && !arguments.has("--ignore-skip-worktree-bits --sparse");
        stakes.extend(index.skipped.into_iter().filter(|_| !leaves_skipped).map(overlooked(Need::Copy)));
        stakes.extend(self.in_the_way(&root, &arriving));
        if arguments.subcommand() == "rm" {
            stakes.extend(Survey::new(self.host).of(&index.submodules));
        } else if !index.submodules.is_empty() && self.enters_submodules() {
            stakes.extend(self.changes_in_submodules(index.submodules)?);
        }
        Some(stakes)
    }

    fn enters_submodules(&self) -> bool {
        let configured = || self.ask(&["config", "--type=bool", "--default=false", "--get", "submodule.recurse"]);
        let arguments = &self.git.arguments;
        arguments.has("--recurse-submodules")
            || (!arguments.has("--no-recurse-submodules") && configured().is_none_or(|value| value.trim() != "false"))
    }

    fn changes_in_submodules(&self, mut pending: Vec<String>) -> Option<Vec<Stake>> {
        let mut stakes = Vec::new();
        while let Some(root) = pending.pop() {
            let tree = WorkingTree { host: self.host, root: &root };
            for change in changed_files(tree, &root, &[])? {
                stakes.extend(tree.staged(&change, Need::Stop));
                stakes.extend(change.has_work().then(|| tree.changed(&change, Need::Stop)));
                if change.unstaged == b'D' {
                    stakes.extend(self.in_the_way(&root, &[change.path]));
                }
            }
            stakes.extend(history::detached(self.host, &root)?.into_iter().map(|stake| stake.at_most(Need::Copy)));
            pending.extend(tree.index(&root, &[])?.submodules);
        }
        Some(stakes)
    }

    /// The files that `revision` has and the index lacks.
    fn arriving(&self, root: &str, revision: Option<&str>, pathspecs: &[&str]) -> Option<Vec<String>> {
        let revision = revision.map_or("HEAD", |revision| if revision == "-" { "@{-1}" } else { revision });
        if revision == "HEAD" && self.host.rules_out(root, Hazard::StagedRemoval) {
            return Some(Vec::new());
        }
        let query = ["diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D"];
        let listing = self.ask(&[&query[..], &["--end-of-options", revision, "--"], pathspecs].concat())?;
        Some(listing.split_terminator('\0').map(|path| paths::absolute(root, path)).collect())
    }

    /// What git removes to make room for `arriving` files: whatever is at their paths, or is a file where a folder goes.
    fn in_the_way(&self, root: &str, arriving: &[String]) -> Vec<Stake> {
        let kind = |path: &str| self.host.file_kind(path);
        let obstacle = |path: &String| {
            let folders = paths::ancestors(path).skip(1).take_while(|above| *above != root);
            let not_a_folder = folders.filter(|above| matches!(kind(above), Some(FileKind::File | FileKind::Link)));
            not_a_folder.last().or(disk::exists(self.host, path).then_some(path)).map(str::to_owned)
        };
        let obstacles: Vec<_> = arriving.iter().filter_map(obstacle).collect();
        let need = |stake: Stake| match stake.file() {
            Some(file) if kind(&file.path) == Some(FileKind::Link) => stake.at_most(Need::Copy),
            Some(file) if file.state == FileState::Ignored => Stake { need: Need::CopyOrStop, ..stake },
            _ => stake,
        };
        Survey::new(self.host).of(&obstacles).into_iter().map(need).collect()
    }

    /// `git stash` puts deleted files back, over whatever untracked thing has taken their place.
    pub(super) fn in_place_of_deleted(&self) -> Option<Vec<Stake>> {
        self.at_risk_of(Hazard::DisplacedFile)?;
        let query = ["diff-index", "-z", "--name-only", "--no-renames", "--diff-filter=D", "--ignore-submodules"];
        let deleted = self.ask(&[&query[..], &["HEAD", "--"]].concat()).filter(|names| !names.is_empty())?;
        let root = self.root()?;
        let deleted: Vec<_> = deleted.split_terminator('\0').map(|name| paths::absolute(&root, name)).collect();
        Some(self.in_the_way(&root, &deleted))
    }

    /// Even an ordinary checkout or merge writes over an ignored file that the other side tracks. Asking git about
    /// every file would slow each switch of branches, so this is about data at the top of the tree, such as `.env`.
    pub(super) fn ignored_data_in_the_way(&self) -> Option<Vec<Stake>> {
        let revision = &self.git.arguments.operands.first()?.text;
        let root = disk::working_tree(self.host, self.folder_for(&[revision])?)?;
        let files = self.host.list_folder(root)?.into_iter().filter(|(_, kind)| *kind == FileKind::File);
        let data: Vec<String> = files.map(|(name, _)| name).filter(|name| is_data(&format!("/{name}"))).collect();
        if data.is_empty()
            || self.host.rules_out(root, Hazard::Arrival { revision: revision.clone(), names: data.clone() })
        {
            return None;
        }
        let revision = if revision == "-" { "@{-1}" } else { revision };
        let mut query = vec!["diff-tree", "-z", "--name-only", "--no-renames", "--diff-filter=A", "--end-of-options"];
        query.extend(["HEAD", revision, "--"].into_iter().chain(data.iter().map(String::as_str)));
        let arriving = self.host.git(root, &query)?;
        let root = disk::real(self.host, root);
        Some(self.in_the_way(
            &root,
            &arriving.split_terminator('\0').map(|name| paths::absolute(&root, name)).collect::<Vec<_>>(),
        ))
    }

    /// For `git submodule update`, which moves each submodule's HEAD.
    pub(super) fn detached_in_submodules(&self) -> Option<Vec<Stake>> {
        let root = self.root()?;
        let submodules = WorkingTree { host: self.host, root: &root }.index(&root, &[])?.submodules;
        Some(submodules.iter().filter_map(|root| history::detached(self.host, root)).flatten().collect())
    }

    /// For `git clean`.
    pub(super) fn untracked(&self) -> Option<Vec<Stake>> {
        let ignored = ["-X", "-x"].into_iter().find(|flag| self.git.arguments.has(flag));
        let folder = disk::real(self.host, &self.git.folder);
        let removed = cleaned(self.git, self.host, ignored)?;
        Some(Survey::new(self.host).of(&removed.iter().map(|path| paths::absolute(&folder, path)).collect::<Vec<_>>()))
    }

    pub(super) fn untracked_files(&self) -> Option<Vec<Stake>> {
        let root = self.root()?;
        let tree = WorkingTree { host: self.host, root: &root };
        let untracked = tree.status(&root, &[], true)?.untracked.into_iter().filter(|path| !is_in_cache(path, &root));
        Some(untracked.map(|path| tree.file(path, FileState::Untracked, Need::Stop)).collect())
    }

    /// For `git worktree remove`, `git submodule deinit` and `git submodule update`.
    pub(super) fn other_trees(&self) -> Option<Vec<Stake>> {
        let (root, folder) = (self.root()?, &self.git.folder);
        let named: Vec<&str> = self.git.arguments.positional().skip(2).collect();
        if !named.iter().all(|name| is_known(name)) {
            return None;
        }
        let trees = if self.git.arguments.subcommand() == "worktree" {
            self.linked_trees(self.git.arguments.operands.last()?)?
        } else {
            let pathspecs = if named.is_empty() { &[":/"] } else { &named[..] };
            WorkingTree { host: self.host, root: &root }.index(folder, pathspecs)?.submodules
        };
        let mut stakes = Survey::new(self.host).of(&trees);
        // Git forgets the tree, so its `.git` file would lead nowhere.
        stakes.retain(|stake| stake.file().is_none_or(|file| !file.path.ends_with("/.git")));
        Some(stakes)
    }

    /// The linked trees that `operand` names, by their path or its end.
    fn linked_trees(&self, operand: &Value) -> Option<Vec<String>> {
        let listing = self.ask(&["worktree", "list", "--porcelain"])?;
        let trees = listing.lines().filter_map(|line| line.strip_prefix("worktree ")).skip(1);
        let path = disk::real(self.host, &paths::absolute(&self.git.folder, &operand.text));
        let is_named = |tree: &&str| {
            *tree == path
                || tree.ends_with(&format!("/{}", operand.text))
                || (operand.is_glob && crate::wildcard::matches(&path, tree))
        };
        let named: Vec<_> = trees.filter(is_named).map(str::to_owned).collect();
        // Git would refuse a tree that it does not know, unless it runs somewhere other than we think.
        (!named.is_empty()).then_some(named)
    }
}
