//! Commits that no other branch, tag or remote holds, and whose changes were not merged another way.

use super::history;
use super::repository::Repository;
use crate::guard::git_arguments::replaced_branch;
use crate::hazard::Hazard;
use crate::shell::is_known;
use crate::stakes::{Need, Stake};

/// The names of the branches that work is usually merged into.
pub const MAINLINES: [&str; 6] = ["HEAD", "main", "master", "develop", "dev", "trunk"];

impl Repository<'_> {
    pub(super) fn commits_reset_away(&self) -> Option<Vec<Stake>> {
        let Some(revision) = self.git.arguments.operands.first() else { return Some(Vec::new()) };
        let head = self.head()?;
        self.lost(&head, head.strip_prefix("refs/heads/").as_slice(), Some(&self.after_switch(&revision.text)))
    }

    /// What only the current branch, or a detached HEAD, holds.
    pub(super) fn commits_of_head(&self) -> Option<Vec<Stake>> {
        let head = self.at_risk_of(Hazard::UnsharedHead)?.head()?;
        self.unheld(&head, head.strip_prefix("refs/heads/").as_slice(), None)
    }

    /// `git history drop` takes the commit off every local branch, so only a tag or a remote keeps it.
    pub(super) fn dropped_commit(&self) -> Option<Vec<Stake>> {
        let commit = self.git.arguments.positional().nth(2).filter(|commit| !commit.starts_with('-'))?;
        let range = [&format!("{commit}^!"), "--not", "--tags", "--remotes"];
        history::commits(self.host, self.folder_for(&range)?, Some(&self.head()?), &range)
    }

    pub(super) fn commits_of_deleted_branches(&self) -> Option<Vec<Stake>> {
        let arguments = &self.git.arguments;
        let operands = arguments.operands.iter().take(if arguments.subcommand() == "branch" { usize::MAX } else { 1 });
        let branches: Vec<&str> = operands.map(|operand| operand.text.trim_start_matches("refs/heads/")).collect();
        self.commits_of(&branches, None)
    }

    pub(super) fn commits_of_replaced_branch(&self) -> Option<Vec<Stake>> {
        let (branch, new_tip) = replaced_branch(self.git, self.host)?;
        if is_known(branch) {
            return self.commits_of(&[branch], new_tip);
        }
        // It may be any of them.
        let listing = self.ask(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])?;
        let each = listing.lines().map(|branch| self.commits_of(&[branch], new_tip));
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    }

    fn commits_of(&self, branches: &[&str], new_tip: Option<&str>) -> Option<Vec<Stake>> {
        let each = branches.iter().map(|branch| self.lost(&format!("refs/heads/{branch}"), branches, new_tip));
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    }

    /// The commits of `holder` that are gone once the branches `leaving` no longer hold them and `new_tip` is kept.
    fn lost(&self, holder: &str, leaving: &[&str], new_tip: Option<&str>) -> Option<Vec<Stake>> {
        let stakes = self.unheld(holder, leaving, new_tip)?;
        if stakes.is_empty() {
            return Some(stakes);
        }
        let mainlines = self.mainlines(leaving)?;
        let mut targets = mainlines.iter().map(String::as_str).chain(new_tip);
        let is_merged = targets.any(|target| self.is_merged_by_content(holder, target) == Some(true));
        Some(stakes.into_iter().map(|stake| stake.at_most(if is_merged { Need::Copy } else { Need::Stop })).collect())
    }

    fn unheld(&self, holder: &str, leaving: &[&str], new_tip: Option<&str>) -> Option<Vec<Stake>> {
        let exclusions: Vec<String> = leaving.iter().map(|branch| format!("--exclude={branch}")).collect();
        let mut range = vec![holder, "--not"];
        range.extend(exclusions.iter().map(String::as_str).chain(["--branches", "--tags"]));
        range.extend(self.remotes_are_settled.then_some("--remotes"));
        range.extend(["--end-of-options"].into_iter().chain(new_tip));
        history::commits(self.host, self.folder_for(&range)?, Some(holder), &range)
    }

    /// The usual mainlines and the current branch, each commit once.
    pub(super) fn mainlines(&self, leaving: &[&str]) -> Option<Vec<String>> {
        let listing =
            self.ask(&["for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", "refs/heads", "refs/remotes"])?;
        let mut targets = Vec::new();
        for line in listing.lines() {
            let (id, reference) = line.get(1..)?.split_once(' ')?;
            let is_usual = reference.rsplit('/').next().is_some_and(|name| MAINLINES.contains(&name));
            let stays = reference
                .strip_prefix("refs/heads/")
                .map_or(self.remotes_are_settled, |branch| !leaving.contains(&branch));
            if stays && (is_usual || line.starts_with('*')) && !targets.iter().any(|known| known == id) {
                targets.push(id.to_owned());
            }
        }
        Some(targets)
    }

    /// Whether `target` has the changes of `tip` under other commit ids: rebased, or squashed into one.
    /// A trial merge would write objects and run the repository's merge drivers, and patch ids ignore indentation.
    pub(super) fn is_merged_by_content(&self, tip: &str, target: &str) -> Option<bool> {
        const PATCH: [&str; 8] = [
            "--patch",
            "-U0",
            "--binary",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            "--no-prefix",
        ];
        let base = self.ask(&["merge-base", target, tip])?;
        let base = base.trim();
        let patches = |options: &[&str], range: &str, pathspecs: &[&str]| {
            let log =
                self.ask(&[&["log", "--format=%x01"], &PATCH[..], options, &[range, "--"], pathspecs].concat())?;
            Some(format!("\n{log}").split("\n\u{1}\n").skip(1).map(changed_lines).collect::<Vec<_>>())
        };
        let own = patches(&["-m"], &format!("{base}..{tip}"), &[])?;
        let names =
            self.ask(&["log", "--format=", "-m", "-z", "--name-only", "--no-renames", &format!("{base}..{tip}")])?;
        let mut pathspecs: Vec<_> = names.split_terminator('\0').map(|path| format!(":(top,literal){path}")).collect();
        pathspecs.sort();
        pathspecs.dedup();
        let pathspecs: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
        let theirs = patches(&["--no-merges", "--max-count=1000"], &format!("{base}..{target}"), &pathspecs)?;
        if own.iter().all(|patch| !patch.is_empty() && theirs.contains(patch)) {
            return Some(true);
        }
        let squashed = changed_lines(&self.ask(&[&["diff-tree"], &PATCH[..], &[base, tip]].concat())?);
        Some(!squashed.is_empty() && theirs.contains(&squashed))
    }
}

/// A patch without the line numbers and blob ids, which differ with the commit it was applied to.
fn changed_lines(patch: &str) -> String {
    let is_kept = |line: &&str| !line.is_empty() && !line.starts_with("@@") && !line.starts_with("index ");
    patch.split('\n').filter(is_kept).collect::<Vec<_>>().join("\n")
}
