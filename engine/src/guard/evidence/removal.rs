//! Uncommitted work in the files that a command removes or writes over.

use super::stakes::{Doubt, Evidence, Stake};
use super::status::{Entry, blind_spots, status};
use super::trees::{work_in_linked_trees, work_in_tree};
use crate::guard::effects::{Route, Target};
use crate::guard::line::{Changer, Line};
use crate::host::{FileKind, Host};
use crate::names::LITTER;
use crate::paths::{self, is_within};
use crate::rules::format::Effect;
use crate::shell::is_known;
use crate::wildcard::has_wildcard;

/// Unlike git's discards, clean-up is routine: outside a repository, or with no known path, it passes.
/// `index` is the place on the line of the program that does it.
pub fn weigh(line: &Line<'_>, index: Option<usize>, targets: &[Target]) -> Evidence {
    let mut items = Vec::new();
    // `rm file` says what it means. A pattern or a folder may hold more than the agent knows.
    for target in targets.iter().filter(|target| {
        is_known(&target.path)
            && (target.effect != Effect::Remove || target.route == Route::Recursion || target.is_glob)
    }) {
        for path in
            [target.path.clone()].into_iter().chain(index.into_iter().flat_map(|at| moved_in(line, at, &target.path)))
        {
            match work_in(line.host, &path, target) {
                Some(work) => items.extend(work),
                None => return Evidence::Unknown(Doubt::NoAnswerAbout(path)),
            }
        }
        if items.is_empty()
            && target.effect == Effect::RemoveTree
            && index.is_some_and(|at| may_gain_work(line, at, target))
        {
            return Evidence::Unknown(Doubt::StaleAbout(target.path.clone()));
        }
    }
    Evidence::of(Some(items))
}

/// The closest folder to `path` that git can be asked in, if that is inside a working tree.
fn folder_in_repository<'p>(host: &dyn Host, path: &'p str, target: &Target) -> Option<&'p str> {
    let exists = |path: &str| host.file_kind(path).is_some_and(|kind| kind != FileKind::Missing);
    let ancestors = || std::iter::successors(Some(path), |path| (*path != "/").then(|| paths::parent(path)));
    let fixed = ancestors().find(|path| !target.is_glob || !has_wildcard(path)).filter(|path| exists(path))?;
    // A link is entered when it is written as `link/` or `link/*`.
    let is_entered = |kind| {
        kind == FileKind::Folder || (kind == FileKind::Link && (target.effect == Effect::RemoveTree || fixed != path))
    };
    let folder = if host.file_kind(fixed).is_some_and(is_entered) { fixed } else { paths::parent(fixed) };
    let is_repository = |git: &str| host.file_kind(git) == Some(FileKind::File) || exists(&format!("{git}/HEAD"));
    let in_tree = ancestors().any(|above| is_repository(&format!("{above}/.git")))
        && !path.split('/').any(|component| component == ".git");
    in_tree.then_some(folder)
}

fn work_in(host: &dyn Host, path: &str, target: &Target) -> Option<Vec<Stake>> {
    let Some(folder) = folder_in_repository(host, path, target) else { return Some(Vec::new()) };
    let is_tree = target.effect == Effect::RemoveTree;
    let has_own_git =
        |folder: &str| host.file_kind(&format!("{folder}/.git")).is_some_and(|kind| kind != FileKind::Missing);
    if is_tree && folder == path && has_own_git(path) {
        return work_in_tree(host, path);
    }
    let pathspecs = match path[folder.len()..].trim_start_matches('/') {
        "" if target.effect == Effect::Write => return Some(Vec::new()),
        "" => vec![".".to_owned()],
        below if target.is_glob && is_tree => vec![format!(":(glob){below}"), format!(":(glob){below}/**")],
        below if target.is_glob => vec![format!(":(glob){below}")],
        below => vec![format!(":(literal){below}")],
    };
    let pathspecs: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
    // Untracked files that are picked out by name, as in `rm *.orig`, are the litter that was meant.
    let entries = status(host, folder, target.route == Route::Recursion, &pathspecs)?;
    let is_litter = |path: &String| path.split('/').any(|name| LITTER.contains(&name));
    let mut work: Vec<_> = entries
        .into_iter()
        .filter(Entry::holds_work)
        .map(|entry| entry.path)
        .filter(|path| !is_litter(path))
        .map(Stake::Changed)
        .collect();
    if is_tree {
        let spots = blind_spots(host, folder, &pathspecs)?;
        work.extend(spots.assumed_unchanged.into_iter().map(Stake::Changed));
        for submodule in spots
            .submodules
            .iter()
            .map(|submodule| paths::absolute(folder, submodule))
            .filter(|submodule| has_own_git(submodule))
        {
            work.extend(work_in_tree(host, &submodule)?);
        }
        work.extend(work_in_linked_trees(host, folder, path)?);
    }
    Some(work)
}

/// What earlier commands on the line move into `folder`.
fn moved_in(line: &Line<'_>, index: usize, folder: &str) -> Vec<String> {
    let moves = line.changers_before(index).map(|changer| &changer.targets);
    let arriving = moves.filter(|targets| {
        targets.iter().any(|target| target.effect == Effect::Write && is_within(&target.path, folder))
    });
    arriving
        .flatten()
        .filter(|target| target.effect == Effect::Move && is_known(&target.path))
        .map(|target| target.path.clone())
        .collect()
}

/// Whether an earlier command writes into `path`, or applies saved changes, and git tracks files there.
fn may_gain_work(line: &Line<'_>, index: usize, removed: &Target) -> bool {
    let path = &*removed.path;
    let adds_work = line.changers_before(index).any(|Changer { invocation, targets, .. }| {
        let writes_here = |target: &Target| {
            matches!(target.effect, Effect::Write | Effect::Append | Effect::Edit) && is_within(&target.path, path)
        };
        let words: Vec<_> =
            [&*invocation.program].into_iter().chain(invocation.arguments.positional().take(2)).collect();
        matches!(
            words[..],
            ["git", "stash", "pop" | "apply"] | ["git", "apply", ..] | ["git", "reset", _] | ["patch", ..]
        ) || targets.iter().any(writes_here)
    });
    let is_tracked =
        |folder: &str| line.host.git(folder, &["ls-files", "--", path]).is_none_or(|files| !files.is_empty());
    adds_work && folder_in_repository(line.host, path, removed).is_some_and(is_tracked)
}
