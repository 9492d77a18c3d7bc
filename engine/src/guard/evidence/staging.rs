//! What goes when a git command replaces entries of the index: staged versions, and the sides of a conflict.

use super::earlier::Earlier;
use super::history;
use super::removal::destroys;
use super::repository::Repository;
use super::status::{Change, WorkingTree};
use crate::guard::disk;
use crate::guard::effects::Target;
use crate::guard::line::Line;
use crate::hazard::Hazard;
use crate::paths::{self, is_within};
use crate::shell::{Invocation, Value, is_known};
use crate::stakes::{Item, Need, Staged, Stake};
use crate::wildcard::has_wildcard;

/// What the git command at `index` destroys in this way. No rule is about that, so it is only saved.
pub fn destroyed(line: &Line<'_>, index: usize) -> Vec<Stake> {
    let git = &*line.invocations[index];
    let (arguments, repository) = (&git.arguments, Repository::new(git, line.host));
    let (operands, subcommand) = (&arguments.operands[..], arguments.subcommand());
    let staged_over = |paths| repository.staged_over(paths, line, index);
    let versions = match subcommand {
        "reset" if !arguments.has("--soft --hard --merge") => repository.staged_versions(),
        "restore" if arguments.has("--staged") && !arguments.has("--worktree") => repository.staged_versions(),
        "rm" if arguments.has("--cached") => repository.staged_versions(),
        "read-tree" if !arguments.has("-u") => repository.staged_versions(),
        // A pop does not put back what was only staged.
        "stash" if arguments.positional().nth(1) == Some("pop") && !arguments.has("--index") => {
            if Earlier::than(line, index).has_stashed {
                repository.staged_versions()
            } else {
                repository.staged_in_stash()
            }
        }
        "add" | "stage" | "update-index" if !arguments.has("--intent-to-add --refresh") => staged_over(operands),
        "commit" if !operands.is_empty() || arguments.has("--all --patch --interactive --pathspec-from-file") => {
            staged_over(operands)
        }
        "apply" if arguments.has("--cached") => staged_over(&[]),
        _ if may_autostash(git) => staged_over(&[]),
        _ => None,
    };
    let clears_conflicts = arguments.has("--abort --skip")
        || matches!(subcommand, "add" | "stage" | "update-index" | "read-tree" | "rm")
        || (subcommand == "commit" && arguments.has("--all --include"))
        || matches!(subcommand, "reset" | "restore" | "checkout" | "switch");
    let sides = clears_conflicts.then(|| repository.commits_being_applied()).flatten();
    [versions, sides].into_iter().flatten().flatten().map(|stake| stake.at_most(Need::Copy)).collect()
}

/// Whether `git` stashes and pops by itself, if a flag or a setting says so.
pub fn may_autostash(git: &Invocation) -> bool {
    matches!(git.arguments.subcommand(), "pull" | "merge" | "rebase")
        && !git.arguments.has("--abort --skip --continue --quit --edit-todo")
}

impl Repository<'_> {
    /// The staged versions that are not on disk.
    fn staged_versions(&self) -> Option<Vec<Stake>> {
        let root = self.at_risk_of(Hazard::StagedVersion)?.root()?;
        let tree = WorkingTree { host: self.host, root: &root };
        let changes = tree.status(&root, &[], false)?.changes;
        Some(changes.iter().filter_map(|change| tree.staged(change, Need::Copy)).collect())
    }

    /// For a command that stages what is on disk at `pathspecs`, or with none anywhere.
    fn staged_over(&self, pathspecs: &[Value], line: &Line<'_>, index: usize) -> Option<Vec<Stake>> {
        // A file is not copied while the index has it, so the line may destroy both of its copies in turn.
        let earlier = line.changers_before(index).flat_map(|changer| &changer.targets);
        let is_there = |it: &Target| it.is_glob || !is_known(&it.path) || disk::exists(self.host, &it.path);
        let earlier: Vec<_> =
            earlier.filter(|it| destroys(it) && !is_within(&it.path, "/dev") && is_there(it)).collect();
        let root =
            self.at_risk_of(if earlier.is_empty() { Hazard::StagedVersion } else { Hazard::StagedWork })?.root()?;
        let (tree, folder) = (WorkingTree { host: self.host, root: &root }, disk::real(self.host, &self.git.folder));

        // `None` may be anywhere.
        let place = |path: &str| {
            let is_plain = is_known(path) && !has_wildcard(path) && !path.starts_with(':');
            is_plain.then(|| paths::absolute(&folder, path))
        };
        let places = |path: &str| [place(path), place(path).map(|path| disk::real(self.host, &path))];
        let named: Vec<_> = pathspecs.iter().flat_map(|pathspec| places(&pathspec.text)).collect();
        let written: Vec<_> = earlier.iter().flat_map(|target| places(&target.path)).collect();
        let is_in = |places: &[Option<String>], change: &Change| {
            places.iter().any(|place| place.as_ref().is_none_or(|place| is_within(&change.path, place)))
        };
        let stake = |change: &Change| match change.unstaged {
            _ if !change.has_staged_work() || change.is_submodule => None,
            b'.' => is_in(&written, change).then(|| tree.changed(change, Need::Copy)),
            b'D' => tree.staged(change, Need::Copy),
            // Staging a newer version is routine, so the older one is only spare.
            _ => tree.staged(change, Need::Nothing),
        };
        let changes = tree.status(&root, &[], false)?.changes;
        Some(changes.iter().filter(|change| named.is_empty() || is_in(&named, change)).filter_map(stake).collect())
    }

    /// The versions that were staged, and changed again, when the stash that is named was made.
    fn staged_in_stash(&self) -> Option<Vec<Stake>> {
        let stash = match self.git.arguments.positional().nth(2) {
            None => self.at_risk_of(Hazard::StagedVersionInStash).map(|_| "stash".to_owned())?,
            Some(number) if number.parse::<usize>().is_ok() => format!("stash@{{{number}}}"),
            Some(name) => name.to_owned(),
        };
        let index = format!("{stash}^2");
        let restaged = self.ask(&["diff-tree", "-r", "-z", "--name-only", "--end-of-options", &index, &stash, "--"])?;
        let staged = self.ask(&["diff-tree", "-r", "-z", "--end-of-options", &format!("{stash}^1"), &index, "--"])?;
        let root = self.root()?;
        let restaged: Vec<_> = restaged.split_terminator('\0').map(|name| paths::absolute(&root, name)).collect();
        let versions = new_versions(&staged, &root).filter(|version| restaged.contains(&version.path));
        Some(versions.map(|version| Stake { item: Item::Staged(version), need: Need::Copy }).collect())
    }

    /// What an unfinished merge, rebase or pick brings in, if no ref has that. A conflict is then all that shows it.
    fn commits_being_applied(&self) -> Option<Vec<Stake>> {
        // Git may leave such a ref behind, and with reftable it is no file.
        const SIGNS: [(&str, &str); 4] = [
            ("MERGE_HEAD", "MERGE_HEAD"),
            ("rebase-merge", "REBASE_HEAD"),
            ("rebase-apply", "REBASE_HEAD"),
            ("MERGE_MSG", "CHERRY_PICK_HEAD"),
        ];
        let folder = self.folder_for(&[])?;
        let git = disk::git_folder(self.host, folder)?;
        let (_, tip) = SIGNS.into_iter().find(|(file, _)| disk::exists(self.host, &format!("{git}/{file}")))?;
        let range = ["--ignore-missing", tip, "--not", "HEAD", "--branches", "--tags", "--remotes"];
        history::commits(self.host, folder, Some("HEAD"), &range)
    }
}

/// The files on the new side of a raw diff with `-z` and no renames.
pub fn new_versions(diff: &str, root: &str) -> impl Iterator<Item = Staged> {
    const SUBMODULE: u32 = 0o160000;
    let mut fields = diff.split_terminator('\0');
    std::iter::from_fn(move || fields.next().zip(fields.next())).filter_map(move |(details, name)| {
        let [_, mode, _, blob, _] = details.split(' ').collect::<Vec<_>>()[..] else { return None };
        let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| !matches!(*mode, 0 | SUBMODULE))?;
        Some(Staged { path: paths::absolute(root, name), tree: root.to_owned(), blob: blob.to_owned(), mode })
    })
}
