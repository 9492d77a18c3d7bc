//! Uncommitted work in what a recursive removal would delete.

use super::files::{Entry, blind_spots, status};
use super::{Line, Stake, described};
use crate::guard::effects::{self, Route, Target};
use crate::guard::rule::Effect;
use crate::host::{FileKind, Host};
use crate::paths::{self, is_within};
use crate::shell::is_known;
use crate::wildcard::has_wildcard;

/// Unlike git's discards, clean-up is routine: outside a repository, or with no known path, it passes.
pub fn at_stake(line: &Line<'_>, index: usize, targets: &[&Target]) -> Option<String> {
    if line.invocations[index].remote {
        return None;
    }
    let mut items = Vec::new();
    for target in targets.iter().filter(|target| target.route == Route::Recursion && is_known(&target.path)) {
        for path in [target.path.clone()].into_iter().chain(moved_in(line, index, &target.path)) {
            match work_in(line.host, &path, target.is_glob) {
                Some(work) => items.extend(work),
                None => return Some(format!("git could not say in time what {path} holds.")),
            }
        }
        if items.is_empty() && may_gain_work(line, index, &target.path) {
            return Some(format!("An earlier command on this line may put changes into {}.", target.path));
        }
    }
    described(&[Stake { what: "changes to", items }])
}

/// The closest folder to `path` that git can be asked in, if that is inside a working tree.
fn folder_in_repository<'p>(host: &dyn Host, path: &'p str, is_glob: bool) -> Option<&'p str> {
    let exists = |path: &str| host.file_kind(path).is_some_and(|kind| kind != FileKind::Missing);
    let ancestors = || std::iter::successors(Some(path), |path| (*path != "/").then(|| paths::parent(path)));
    let fixed = ancestors().find(|path| !is_glob || !has_wildcard(path)).filter(|path| exists(path))?;
    let folder = if host.file_kind(fixed) == Some(FileKind::Folder) { fixed } else { paths::parent(fixed) };
    let in_tree = ancestors().any(|above| exists(&format!("{above}/.git")))
        && !path.split('/').any(|component| component == ".git");
    in_tree.then_some(folder)
}

fn work_in(host: &dyn Host, path: &str, is_glob: bool) -> Option<Vec<String>> {
    let Some(folder) = folder_in_repository(host, path, is_glob) else { return Some(Vec::new()) };
    let pathspecs = match path[folder.len()..].trim_start_matches('/') {
        "" => vec![".".to_owned()],
        below if is_glob => vec![format!(":(glob){below}"), format!(":(glob){below}/**")],
        below => vec![format!(":(literal){below}")],
    };
    let pathspecs: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
    let mut work: Vec<_> =
        status(host, folder, true, &pathspecs)?.into_iter().filter(Entry::holds_work).map(|entry| entry.path).collect();
    let spots = blind_spots(host, folder, &pathspecs)?;
    work.extend(spots.assumed_unchanged);
    for submodule in spots.submodules {
        let inside = paths::absolute(folder, &submodule);
        if inside != folder && host.file_kind(&format!("{inside}/.git")) != Some(FileKind::Missing) {
            work.extend(work_in(host, &inside, false)?.into_iter().map(|file| format!("{submodule}/{file}")));
        }
    }
    Some(work)
}

/// What earlier commands on the line move into `folder`.
fn moved_in(line: &Line<'_>, index: usize, folder: &str) -> Vec<String> {
    let movers =
        line.changers_before(index).map(|(invocation, _)| invocation).filter(|invocation| invocation.program == "mv");
    let moves = movers.map(|mover| effects::of(mover, line.host));
    let arriving = moves.filter(|targets| {
        targets.iter().any(|target| target.effect == Effect::Write && is_within(&target.path, folder))
    });
    arriving
        .flatten()
        .filter(|target| target.effect == Effect::Move && is_known(&target.path))
        .map(|target| target.path)
        .collect()
}

/// Whether an earlier command writes into `path`, or applies saved changes, and git tracks files there.
fn may_gain_work(line: &Line<'_>, index: usize, path: &str) -> bool {
    let mut earlier = line.changers_before(index).map(|(invocation, _)| invocation);
    let adds_work = earlier.any(|invocation| {
        let writes_here = |target: &Target| {
            matches!(target.effect, Effect::Write | Effect::Append | Effect::Edit) && is_within(&target.path, path)
        };
        let words: Vec<_> =
            [&*invocation.program].into_iter().chain(invocation.arguments.positional().take(2)).collect();
        matches!(words[..], ["git", "stash", "pop" | "apply"] | ["git", "apply", ..] | ["patch", ..])
            || effects::of(invocation, line.host).iter().any(writes_here)
    });
    let is_tracked =
        |folder: &str| line.host.git(folder, &["ls-files", "--", path]).is_none_or(|files| !files.is_empty());
    adds_work && folder_in_repository(line.host, path, false).is_some_and(is_tracked)
}
