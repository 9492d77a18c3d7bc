//! Commits that no other branch, tag or remote holds, and whose changes were not merged another way.

use super::repository::Repository;
use super::stakes::Stake;
use crate::guard::git_arguments::replaced_branch;

impl Repository<'_> {
    pub(super) fn commits_reset_away(&self) -> Option<Vec<Stake>> {
        let Some(revision) = self.git.arguments.operands.first() else { return Some(Vec::new()) };
        let head = self.ask(&["rev-parse", "--symbolic-full-name", "HEAD"])?;
        let branch = head.trim().strip_prefix("refs/heads/");
        self.lost("HEAD", branch.as_slice(), Some(&revision.text))
    }

    pub(super) fn commits_of_deleted_branches(&self) -> Option<Vec<Stake>> {
        let arguments = &self.git.arguments;
        let operands = arguments.operands.iter().take(if arguments.subcommand() == "branch" { usize::MAX } else { 1 });
        let branches: Vec<&str> = operands.map(|operand| operand.text.trim_start_matches("refs/heads/")).collect();
        let mut items = Vec::new();
        for branch in &branches {
            items.extend(self.lost(&format!("refs/heads/{branch}"), &branches, None)?);
        }
        Some(items)
    }

    pub(super) fn commits_of_replaced_branch(&self) -> Option<Vec<Stake>> {
        let (branch, new_tip) = replaced_branch(self.git, self.host)?;
        self.lost(&format!("refs/heads/{branch}"), &[branch], new_tip)
    }

    /// The commits up to `tip` that are gone once `leaving` no longer hold them and `new_tip` is kept.
    fn lost(&self, tip: &str, leaving: &[&str], new_tip: Option<&str>) -> Option<Vec<Stake>> {
        let exclusions: Vec<String> = leaving.iter().map(|branch| format!("--exclude={branch}")).collect();
        let mut query = vec!["rev-list", "--max-count=1000", "--oneline", tip, "--not"];
        query.extend(exclusions.iter().map(String::as_str).chain(["--branches", "--tags"]));
        query.extend(self.remotes_are_settled.then_some("--remotes"));
        // After a fetch, a name such as origin/main may mean another commit.
        let is_settled = |revision: &&str| self.remotes_are_settled || revision.starts_with("HEAD");
        let new_tip = new_tip.filter(is_settled);
        query.extend(["--end-of-options"].into_iter().chain(new_tip).chain(["--"]));
        let commits = self.ask(&query)?;
        if commits.is_empty()
            || self
                .mainlines(leaving)?
                .iter()
                .map(String::as_str)
                .chain(new_tip)
                .any(|target| self.is_merged_by_content(tip, target) == Some(true))
        {
            return Some(Vec::new());
        }
        Some(commits.lines().map(Stake::commit).collect())
    }

    /// The branches that work is usually merged into, and the current one, each commit once.
    fn mainlines(&self, leaving: &[&str]) -> Option<Vec<String>> {
        let listing = self.ask(&[
            "for-each-ref",
            "--format=%(HEAD)%(objectname) %(refname) %(symref)",
            "refs/heads",
            "refs/remotes",
        ])?;
        let mut targets = Vec::new();
        for line in listing.lines() {
            let (id, reference) = line.get(1..)?.split_once(' ')?;
            let reference = reference.split(' ').next()?;
            let is_usual =
                matches!(reference.rsplit('/').next(), Some("HEAD" | "main" | "master" | "develop" | "dev" | "trunk"));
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
    /// A trial merge would tell too, but it writes objects and runs the repository's merge drivers.
    fn is_merged_by_content(&self, tip: &str, target: &str) -> Option<bool> {
        if self
            .ask(&["rev-list", "--max-count=1", "--cherry-pick", "--right-only", &format!("{target}...{tip}"), "--"])?
            .is_empty()
        {
            return Some(true);
        }
        let base = self.ask(&["merge-base", target, tip])?;
        let base = base.trim();
        let names = self.ask(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tip])?;
        let pathspecs: Vec<String> = names.split_terminator('\0').map(|path| format!(":(top,literal){path}")).collect();
        let pathspecs: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
        let patch = ["--patch", "--unified=0", "--binary", "--no-renames", "--no-ext-diff", "--no-textconv"];
        let diff =
            |from: &str, to: &str| self.ask(&[&["diff-tree"], &patch[..], &[from, to, "--"], &pathspecs].concat());
        let wanted = diff(base, tip).filter(|patch| !patch.is_empty())?;
        let candidates = self.ask(
            &[
                &["rev-list", "--max-count=200", "--no-merges", "--reverse", &format!("{base}..{target}"), "--"],
                &pathspecs[..],
            ]
            .concat(),
        )?;
        Some(candidates.lines().any(|commit| {
            diff(&format!("{commit}^"), commit).is_some_and(|found| changed_lines(&found).eq(changed_lines(&wanted)))
        }))
    }
}

/// A patch without the line numbers and blob ids, which differ with the commit it was applied to.
fn changed_lines(patch: &str) -> impl Iterator<Item = &str> {
    patch.split('\n').filter(|line| !line.starts_with("@@") && !line.starts_with("index "))
}
