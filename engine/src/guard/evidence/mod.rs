//! Looks at the repository once a rule has fired, to see whether anything would really be lost.
//!
//! Only a positive "nothing" lets a command through. When git cannot answer, or the answer may be
//! stale by the time the command runs, the rule stands.

mod commits;
mod earlier;
mod files;
mod removal;
mod stashes;
mod status;
mod trees;

use super::effects::Target;
use super::rule::Loss;
use crate::host::Host;
use crate::shell::Invocation;
pub use earlier::Line;

/// One kind of thing that would be lost, and its instances.
struct Stake {
    what: &'static str,
    items: Vec<String>,
}

/// The repository that one git invocation would work on.
struct Repository<'a> {
    git: &'a Invocation,
    host: &'a dyn Host,
    /// No earlier command on the line fetches or pushes.
    remotes_are_settled: bool,
}

impl Repository<'_> {
    fn ask(&self, arguments: &[&str]) -> Option<String> {
        super::checks::ask_git(self.git, self.host, arguments)
    }

    fn stakes(&self, loss: Loss) -> Option<Vec<Stake>> {
        match loss {
            Loss::Changes => self.changes(),
            Loss::ChangesAndCommits => Some(self.changes()?.into_iter().chain(self.commits_reset_away()?).collect()),
            Loss::ChangesToPaths | Loss::ChangesOutsideConflicts => self.changes_to_paths(),
            Loss::DeletedBranches => self.commits_of_deleted_branches(),
            Loss::ReplacedBranch => self.commits_of_replaced_branch(),
            Loss::Stashes => self.stashes(),
            Loss::Untracked | Loss::Uncommitted => self.untracked(),
            Loss::WorkingTree => self.work_in_other_trees(),
        }
    }

    /// Whether the command is sure to see the repository as our own queries do.
    fn is_plain(&self) -> bool {
        let redirecting = [
            "GIT_DIR",
            "GIT_WORK_TREE",
            "GIT_INDEX_FILE",
            "GIT_COMMON_DIR",
            "GIT_NAMESPACE",
            "GIT_CONFIG_",
            "HOME",
            "XDG_",
        ];
        let is_redirecting =
            |name: &String| redirecting.iter().any(|prefix| name.starts_with(prefix)) || name.ends_with("_PATHSPECS");
        let is_cosmetic = |key: &str| {
            matches!(key, "core.pager" | "core.quotepath")
                || ["alias.", "user.", "color.", "advice.", "clean."].iter().any(|section| key.starts_with(section))
        };
        !self.git.environment.keys().any(is_redirecting)
            && self.git.git_config.iter().all(|(key, _)| is_cosmetic(key))
            && self
                .git
                .arguments
                .outer_options
                .iter()
                .all(|option| option.is_any("-C -c --no-pager --no-optional-locks"))
    }
}

/// A sentence on what the invocation at `index` would lose, or `None` if it would lose nothing.
pub fn at_stake(loss: Loss, line: &Line<'_>, index: usize, targets: &[&Target]) -> Option<String> {
    if loss == Loss::Uncommitted {
        return removal::at_stake(line, index, targets);
    }
    let earlier = line.changes_before(index);
    let mut repository = Repository { git: &line.invocations[index], host: line.host, remotes_are_settled: true };
    if loss == Loss::ChangesOutsideConflicts {
        // Taking a side is the routine end of a merge, so only a change that is there now counts against it.
        return described(&repository.changes_to_paths()?);
    }
    if !repository.is_plain() {
        return Some(String::new());
    }
    if line.creates_repository_around(&repository.git.folder) {
        return None;
    }
    let Some(stakes) = repository.stakes(loss) else { return Some(String::new()) };
    if let Some(found) = described(&stakes) {
        return Some(found);
    }
    repository.remotes_are_settled = false;
    let is_stale = match loss {
        Loss::DeletedBranches => earlier.branches,
        Loss::ReplacedBranch => earlier.branches || earlier.files,
        _ => earlier.files,
    };
    let rests_on_remotes = || repository.stakes(loss).is_none_or(|stakes| described(&stakes).is_some());
    let hint = "An earlier command on this line may change what is at stake; on a line of its own this passes if nothing would be lost.";
    (is_stale || (earlier.remotes && rests_on_remotes())).then(|| hint.to_owned())
}

fn described(stakes: &[Stake]) -> Option<String> {
    const MOST_NAMED: usize = 10;
    let describe = |Stake { what, items }: &Stake| match items.split_at_checked(MOST_NAMED) {
        Some((named, more @ [_, ..])) => format!("{what} {} and {} more", named.join(", "), more.len()),
        _ => format!("{what} {}", items.join(", ")),
    };
    let parts: Vec<_> = stakes.iter().filter(|stake| !stake.items.is_empty()).map(describe).collect();
    (!parts.is_empty()).then(|| format!("At stake: {}.", parts.join("; ")))
}
