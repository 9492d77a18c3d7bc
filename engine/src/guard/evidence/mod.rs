//! Looks at the repository once a rule has fired, to see whether anything would really be lost.
//!
//! Only a positive "nothing" lets a command through. When git cannot answer, or the answer may be
//! stale by the time the command runs, the rule stands.

mod commits;
mod files;
mod removal;
mod repository;
mod stakes;
mod stashes;
mod status;
mod trees;

use super::effects::Target;
use super::line::{Changed, Line};
use super::subject::{Act, Subject};
use crate::rules::format::Loss;
use crate::shell::Invocation;
use repository::Repository;
use stakes::{Doubt, Evidence, Stake};

/// What `subject` would destroy of the kind `loss`. `targets` are the paths that the rule is about.
pub fn weigh(loss: Loss, line: &Line<'_>, subject: &Subject<'_>, targets: &[Target]) -> Evidence {
    match subject.act {
        Act::Run { invocation, .. } if invocation.remote && loss == Loss::Uncommitted => Evidence::Safe,
        Act::Run { index, .. } if loss == Loss::Uncommitted => removal::weigh(line, Some(index), targets),
        Act::File { .. } if loss == Loss::Uncommitted => removal::weigh(line, None, targets),
        Act::Run { invocation, index } => in_repository(loss, invocation, line, line.changes_before(index)),
        // A file tool names no revision or branch, so the question is about the repository as a whole.
        Act::File { .. } => {
            let bare = Invocation { folder: line.host.folder().to_owned(), ..Invocation::default() };
            in_repository(loss, &bare, line, Changed::default())
        }
    }
}

fn in_repository(loss: Loss, git: &Invocation, line: &Line<'_>, earlier: Changed) -> Evidence {
    let repository = Repository { git, host: line.host, remotes_are_settled: true };
    if loss == Loss::ChangesOutsideConflicts {
        // Taking a side is the routine end of a merge, so only a change that is there now counts against it.
        return Evidence::of(Some(repository.changes_to_paths().unwrap_or_default()));
    }
    if !repository.is_plain() {
        return Evidence::Unknown(Doubt::NoAnswer);
    }
    if line.creates_repository_around(&git.folder) {
        return Evidence::Safe;
    }
    let evidence = Evidence::of(stakes(&repository, loss));
    if !evidence.is_safe() {
        return evidence;
    }
    let is_stale = match loss {
        Loss::DeletedBranches => earlier.branches,
        Loss::ReplacedBranch => earlier.branches || earlier.files,
        _ => earlier.files,
    };
    let without_remotes = Repository { remotes_are_settled: false, ..repository };
    let rests_on_remotes = || !Evidence::of(stakes(&without_remotes, loss)).is_safe();
    if is_stale || (earlier.remotes && rests_on_remotes()) { Evidence::Unknown(Doubt::Stale) } else { Evidence::Safe }
}

fn stakes(repository: &Repository<'_>, loss: Loss) -> Option<Vec<Stake>> {
    match loss {
        Loss::Changes => repository.changes(),
        Loss::ChangesAndCommits => {
            Some(repository.changes()?.into_iter().chain(repository.commits_reset_away()?).collect())
        }
        Loss::ChangesToPaths | Loss::ChangesOutsideConflicts => repository.changes_to_paths(),
        Loss::DeletedBranches => repository.commits_of_deleted_branches(),
        Loss::ReplacedBranch => repository.commits_of_replaced_branch(),
        Loss::Stashes => repository.stashes(),
        Loss::Untracked | Loss::Uncommitted => repository.untracked(),
        Loss::WorkingTree => repository.work_in_other_trees(),
    }
}
