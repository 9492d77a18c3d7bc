//! What a git command would destroy, given the commands before it on the line.

use super::earlier::Earlier;
use super::remotes::{fetches, integrates};
use super::repository::Repository;
use super::{history, staging};
use crate::guard::disk;
use crate::guard::git_arguments::{checkout_operands, replaced_branch};
use crate::guard::line::Line;
use crate::hazard::Hazard;
use crate::host::Host;
use crate::paths;
use crate::rules::format::Loss;
use crate::shell::Invocation;
use crate::stakes::{Doubt, Need, Stake};

/// What `git` would destroy of the kind `loss`. `index` is its place on the line, if it has one.
pub fn stakes(loss: Loss, git: &Invocation, line: &Line<'_>, index: Option<usize>) -> Vec<Stake> {
    let host = line.host;
    let repository = Repository::new(git, host);
    let earlier_runs = || index.into_iter().flat_map(|index| line.changers_before(index)).map(|it| &*it.invocation);
    let acts_on_pushed = |run, acts_on: fn(&Invocation, &str) -> bool| {
        repository.updates().unwrap_or_default().iter().any(|update| acts_on(run, &update.branch))
    };
    match loss {
        // Taking a side is the routine end of a merge, so only a change that is there now counts against it.
        Loss::ChangesOutsideConflicts => return repository.changes_to_paths().unwrap_or_default(),
        // A lease is the safe form, so only a positive sign counts against it.
        Loss::LeasedCommits if repository.checks_its_lease() => return Vec::new(),
        Loss::LeasedCommits => {
            return match earlier_runs().find(|run| acts_on_pushed(*run, fetches) || acts_on_pushed(*run, integrates)) {
                Some(latest) if acts_on_pushed(latest, fetches) => vec![Stake::unknown(Doubt::Fetched, Need::Stop)],
                Some(_) => Vec::new(),
                None => repository.commits_never_had().unwrap_or_default(),
            };
        }
        _ if !repository.is_plain() => return vec![Stake::unknown(Doubt::NoAnswer, Need::Stop)],
        _ if line.creates_repository_around(&acted_on(git)) => return Vec::new(),
        _ => {}
    }
    let earlier = index.map_or_else(Earlier::default, |index| Earlier::than(line, index));
    let switch = earlier.switch.as_ref().filter(|(tree, ..)| repository.root().as_ref() == Some(tree));
    let switched = Repository { switched_to: switch.map(|(_, branch, _)| &**branch), ..repository };
    // A switch that may have failed leaves either branch checked out.
    let either = [Some(switched), switch.filter(|(.., is_certain)| !is_certain).map(|_| repository)];
    let Some(stakes) = either.iter().flatten().map(|it| found(loss, it)).collect::<Option<Vec<_>>>() else {
        return vec![Stake::unknown(
            if host.is_out_of_time() { Doubt::OutOfTime } else { Doubt::NoAnswer },
            Need::Stop,
        )];
    };
    let mut stakes: Vec<_> = stakes.concat().into_iter().map(|stake| earlier.relieve(stake, host)).collect();

    let (changed, moves_head) =
        (earlier.changed, git.arguments.operands.iter().any(|revision| revision.text != "HEAD"));
    let has_other_files = changed.files || earlier.has_applied_stash;
    let is_stale = match loss {
        Loss::DeletedBranches => changed.branches,
        Loss::ReplacedBranch | Loss::DroppedCommit => {
            changed.branches || changed.files || earlier.has_committed || switch.is_some()
        }
        Loss::RemoteBranches => {
            earlier_runs().any(|run| acts_on_pushed(run, fetches) || pushes_same_branch(run, &repository))
        }
        Loss::Stashes => changed.files || earlier.has_stashed || switch.is_some(),
        Loss::ChangesAndCommits => has_other_files || (earlier.has_committed && moves_head),
        Loss::Changes | Loss::ChangesToPaths => has_other_files,
        // The other branch may ignore other files.
        _ => has_other_files || switch.is_some(),
    };
    // What has been pushed is no loss for a reset, unless the line also drops the remote's branches.
    let drops_remotes = || earlier_runs().any(|run| run.arguments.has("--prune --delete --force"));
    let rests_on_remotes = || {
        let without_remotes = found(loss, &Repository { remotes_are_settled: false, ..switched });
        without_remotes.is_none_or(|stakes| stakes.into_iter().any(|it| earlier.relieve(it, host).need == Need::Stop))
    };
    let minds_remotes = loss == Loss::DeletedBranches || (loss != Loss::RemoteBranches && drops_remotes());
    if is_stale || (changed.remotes && minds_remotes && rests_on_remotes()) {
        stakes.push(Stake::unknown(Doubt::Stale, Need::Stop));
    } else if changed.remotes && loss == Loss::ChangesAndCommits && moves_head {
        stakes.extend(after_fetch(&switched));
    }
    stakes
}

fn found(loss: Loss, repository: &Repository<'_>) -> Option<Vec<Stake>> {
    match loss {
        Loss::Changes => repository.changes(),
        Loss::ChangesAndCommits => Some([repository.changes()?, repository.commits_reset_away()?].concat()),
        Loss::ChangesToPaths | Loss::ChangesOutsideConflicts => repository.changes_to_paths(),
        Loss::DeletedBranches => repository.commits_of_deleted_branches(),
        Loss::DroppedCommit => repository.dropped_commit(),
        Loss::ReplacedBranch => repository.commits_of_replaced_branch(),
        Loss::RemoteBranches => repository.commits_of_remote_branches(),
        Loss::LeasedCommits => repository.commits_never_had(),
        Loss::Stashes => repository.stashes(),
        Loss::Untracked => repository.untracked(),
        Loss::WorkingTree => repository.other_trees(),
        Loss::Uncommitted | Loss::OutsideData | Loss::TooLargeToSave | Loss::Hook => Some(Vec::new()),
    }
}

/// The folder whose content is at stake.
fn acted_on(git: &Invocation) -> String {
    let tree = git.arguments.operands.last().filter(|_| git.arguments.subcommand() == "worktree");
    paths::absolute(&git.folder, tree.map_or(".", |tree| &tree.text))
}

fn pushes_same_branch(run: &Invocation, push: &Repository<'_>) -> bool {
    let branches = |git| {
        let updates = Repository { git, ..*push }.updates().unwrap_or_default();
        updates.into_iter().map(|update| update.branch).collect::<Vec<_>>()
    };
    // Without a refspec it pushes whichever branch is checked out by then, which is the one that was merged into.
    run.arguments.operands.len() > 1 && branches(run).iter().any(|branch| branches(push.git).contains(branch))
}

/// A fetch can take pushed commits off the remote's branch, and bring a file where an untracked one lies.
fn after_fetch(repository: &Repository<'_>) -> Vec<Stake> {
    let head = repository.head().unwrap_or_default();
    let tip = history::commits(repository.host, &repository.git.folder, Some(&head), &[&format!("{head}^!")]);
    let spare = tip.into_iter().flatten().chain(repository.untracked_files().unwrap_or_default());
    spare.map(|stake| stake.at_most(Need::Nothing)).collect()
}

/// All that the git command at `index` would destroy, whether or not a rule is about it.
pub fn destroyed(line: &Line<'_>, index: usize) -> Vec<Stake> {
    let (git, host) = (&*line.invocations[index], line.host);
    let (arguments, repository) = (&git.arguments, Repository::new(git, host));
    let lost = |loss| stakes(loss, git, line, Some(index));
    let copied = |stakes: Option<Vec<Stake>>| -> Vec<Stake> {
        stakes.into_iter().flatten().map(|it| it.at_most(Need::Copy)).collect()
    };
    let replaced = || if replaced_branch(git, host).is_some() { lost(Loss::ReplacedBranch) } else { Vec::new() };
    let words: Vec<&str> = arguments.positional().take(2).collect();
    let mut stakes = match words[..] {
        _ if arguments.has("--dry-run") => return Vec::new(),
        ["reset", ..] if arguments.has("--hard --merge") => lost(Loss::ChangesAndCommits),
        ["reset", ..] => {
            let moves_head = matches!(checkout_operands(git, host), ([revision], []) if revision.text != "HEAD");
            let commits =
                moves_head.then(|| repository.at_risk_of(Hazard::UnsharedHead)?.commits_reset_away()).flatten();
            let obstacles = arguments.has("--keep").then(|| repository.ignored_data_in_the_way()).flatten();
            [copied(commits), copied(obstacles)].concat()
        }
        ["restore", ..] if arguments.has("--staged") && !arguments.has("--worktree") => Vec::new(),
        ["rm", ..] if arguments.has("--cached") => Vec::new(),
        ["restore", ..] => lost(Loss::ChangesToPaths),
        ["rm" | "checkout-index", ..] if arguments.has("--force") => lost(Loss::ChangesToPaths),
        ["apply", ..] if arguments.has("-R --reverse") => lost(Loss::ChangesToPaths),
        ["read-tree", ..] if arguments.has("-u") => lost(Loss::Changes),
        ["checkout", ..]
            if arguments.has("--patch --pathspec-from-file") || !checkout_operands(git, host).1.is_empty() =>
        {
            lost(Loss::ChangesToPaths)
        }
        ["checkout" | "switch", ..] => {
            let changes = if arguments.has("--force --discard-changes") { lost(Loss::Changes) } else { Vec::new() };
            let leaves_commits = !arguments.operands.is_empty() && is_detached(host, &git.folder);
            let commits = leaves_commits.then(|| repository.commits_of_head()).flatten();
            [changes, replaced(), copied(commits), copied(repository.ignored_data_in_the_way())].concat()
        }
        ["clean", ..] => lost(Loss::Untracked),
        ["stash", "drop" | "clear"] | ["update-ref", "refs/stash"] => lost(Loss::Stashes),
        ["stash"] | ["stash", "push" | "save"] if !arguments.has("--include-untracked --all") => {
            copied(repository.in_place_of_deleted())
        }
        ["branch" | "update-ref", ..] if arguments.has("--remotes") => Vec::new(),
        ["branch", ..] if arguments.has("-D") || (arguments.has("--delete") && arguments.has("--force")) => {
            lost(Loss::DeletedBranches)
        }
        ["update-ref", ..] if arguments.has("-d") => lost(Loss::DeletedBranches),
        ["branch", ..] if arguments.has("--force -M -C") => replaced(),
        ["update-ref" | "fetch", ..] | ["worktree", "add"] => replaced(),
        ["worktree", "remove"] | ["submodule", "deinit"] => lost(Loss::WorkingTree),
        ["submodule", "update"] if arguments.has("--force") => lost(Loss::WorkingTree),
        ["submodule", "update"] => copied(repository.detached_in_submodules()),
        ["merge" | "rebase" | "am" | "cherry-pick" | "revert", ..] if arguments.has("--abort --skip") => {
            let skips = words[0] == "rebase" && arguments.has("--skip");
            let skipped = skips.then(|| history::being_rebased(host, repository.folder_for(&[])?)).flatten();
            [copied(repository.changes()), copied(history::detached(host, &git.folder)), copied(skipped)].concat()
        }
        ["rebase", ..] if !arguments.has("--continue --quit --edit-todo") => {
            [copied(repository.commits_of_head()), copied(repository.ignored_data_in_the_way())].concat()
        }
        ["history", _] => copied(repository.commits_of_head()),
        ["merge", ..] => copied(repository.ignored_data_in_the_way()),
        ["push", ..] if arguments.has("--delete") || arguments.positional().any(|word| word.starts_with(':')) => {
            copied(repository.commits_of_remote_branches())
        }
        ["push", ..]
            if arguments.has("--force --force-with-lease") || arguments.positional().any(|it| it.starts_with('+')) =>
        {
            copied(repository.commits_never_had())
        }
        ["filter-branch" | "filter-repo", ..] => vec![Stake::unknown(Doubt::NoAnswer, Need::Copy)],
        _ => Vec::new(),
    };
    if staging::may_autostash(git) {
        stakes.extend(copied(repository.in_place_of_deleted()));
    }
    stakes.extend(staging::destroyed(line, index));
    stakes
}

/// Told from the disk, so that an ordinary switch of branches starts no git.
fn is_detached(host: &dyn Host, folder: &str) -> bool {
    let head = disk::git_folder(host, folder).and_then(|git| host.read_file(&format!("{git}/HEAD")));
    match head.as_deref().map(str::trim_end) {
        None | Some("") => false,
        // With reftable, the file is only a placeholder.
        Some("ref: refs/heads/.invalid") => host.git(folder, &["symbolic-ref", "--quiet", "HEAD"]).is_none(),
        Some(head) => !head.starts_with("ref:"),
    }
}
