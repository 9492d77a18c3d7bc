//! What some calls changed, by the work tree: no transcript shows what a script, a formatter or a sub-agent wrote.
//!
//! A file's time tells during which call it was written. That puts it before or after a gate's run, and leaves out
//! what the person saved in between. The checkpoint tells a file that was only touched from one that differs.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::check_kind::CheckKind;
use super::runs::{is_viewer, may_delegate};
use super::{Baseline, CallRecord, Status};
use crate::call::Action;
use crate::guard::{WorkingTree, each_step, uncommitted};
use crate::host::{FileKind, Host};
use crate::paths;
use crate::shell::Invocation;
use crate::stakes::FileState;

/// In milliseconds. A file's time comes from a coarser clock, and a transcript is written a moment before or after.
const TICK: i64 = 20;
const SLACK: i64 = 2000;

/// The most that a call may have done to files which it does not name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Nothing,
    /// A checkout, a stash or a commit's hook writes files again, and makes no change of the agent's.
    Rewrites,
    Changes,
}

pub struct TreeChanges<'a> {
    calls: &'a [&'a CallRecord],
    baseline: Option<&'a Baseline>,
    host: &'a dyn Host,
    /// The calls have times, and those fit the checkpoint's.
    is_timed: bool,
    differing: OnceCell<BTreeSet<String>>,
}

impl<'a> TreeChanges<'a> {
    pub fn new(calls: &'a [&'a CallRecord], baseline: Option<&'a Baseline>, host: &'a dyn Host) -> Self {
        let last = calls.last().and_then(|call| call.began);
        let is_timed = last.is_some_and(|time| baseline.is_none_or(|baseline| time + SLACK >= baseline.time));
        TreeChanges { calls, baseline, host, is_timed, differing: OnceCell::new() }
    }

    /// Each path, with how many of the calls came before its change.
    pub fn unseen(&self) -> Vec<(usize, String)> {
        let Some(start) = self.start() else { return Vec::new() };
        let reaches: Vec<_> = self.calls.iter().map(|call| reach(call, self.host)).collect();
        if !reaches.contains(&Reach::Changes) {
            return Vec::new();
        }
        let placed = |path: &String| {
            // A removal is only known to be no later than the last change to its folder.
            let (at, time) = paths::ancestors(path).find_map(|at| Some((at, self.host.modified(at)?)))?;
            if time < start || self.is_as_at_checkpoint(path) == Some(true) {
                return None;
            }
            let place = if self.is_timed { self.place(time, &reaches)? } else { 0 };
            Some((if at == path { place } else { 0 }, path.clone()))
        };
        self.differing().iter().filter_map(placed).collect()
    }

    /// Whether the file has been written, and is again what it was before the calls.
    pub fn is_restored(&self, path: &str) -> bool {
        let is_written = self.start().zip(self.host.modified(path)).is_some_and(|(start, time)| time >= start);
        let is_committed = || {
            let tracked = self
                .host
                .git(paths::parent(path), &["ls-files", "--", &format!(":(literal){}", paths::file_name(path))]);
            tracked.is_some_and(|it| !it.is_empty()) && !self.differing().contains(path) && !self.host.is_out_of_time()
        };
        is_written && self.is_as_at_checkpoint(path).unwrap_or_else(is_committed)
    }

    /// Whether a file that is gone was not there before the calls either.
    pub fn was_temporary(&self, path: &str) -> bool {
        let is_within = |known: &String| paths::is_within(known, path);
        let was_there =
            self.baseline.is_none_or(|it| it.files.keys().any(is_within)) || self.differing().iter().any(is_within);
        !was_there && self.host.file_kind(path) == Some(FileKind::Missing) && !self.host.is_out_of_time()
    }

    fn start(&self) -> Option<i64> {
        Some(self.baseline.map(|baseline| baseline.time).or_else(|| self.calls.first()?.began)? - TICK)
    }

    /// `None` if the checkpoint does not hold the file.
    fn is_as_at_checkpoint(&self, path: &str) -> Option<bool> {
        let then = self.baseline?.files.get(&self.host.real_path(path)?)?;
        Some(self.host.sha256(path).as_ref() == Some(then))
    }

    /// How many calls had ended before `time`. `None` if none of them can have written at that time.
    fn place(&self, time: i64, reaches: &[Reach]) -> Option<usize> {
        let calls = || self.calls.iter().zip(reaches.iter().copied());
        let has_begun = |call: &CallRecord, slack| call.began.is_some_and(|began| began - slack <= time);
        let most_during = |slack| {
            let is_during = |call: &CallRecord| has_begun(call, slack) && end(call).is_none_or(|it| time <= it + slack);
            calls().filter(|(call, _)| is_during(call)).map(|(_, reach)| reach).max()
        };
        match most_during(0).filter(|reach| *reach > Reach::Nothing).or_else(|| most_during(SLACK))? {
            Reach::Changes => {
                let has_ended = |call: &&CallRecord| end(call).is_some_and(|end| end < time);
                let ended = self.calls.iter().rposition(has_ended).map_or(0, |at| at + 1);
                let is_after_check = |call: &&CallRecord| has_begun(call, 0) && writes_after_checks(call, self.host);
                Some(ended + usize::from(self.calls.get(ended).is_some_and(is_after_check)))
            }
            Reach::Rewrites => calls().any(|(call, reach)| reach == Reach::Changes && has_begun(call, 0)).then_some(0),
            Reach::Nothing => None,
        }
    }

    /// The files that differ from the last commit, and those in the commits made here since the start.
    fn differing(&self) -> &BTreeSet<String> {
        self.differing.get_or_init(|| {
            let (host, project) = (self.host, self.host.project());
            let root = host.real_path(project).unwrap_or_else(|| project.to_owned());
            let stakes = uncommitted(host);
            let written = stakes.iter().filter_map(|stake| stake.file()).filter(|it| it.state != FileState::Ignored);
            let status = WorkingTree { host, root: &root }.status(&root, &[], true).unwrap_or_default();
            let removed = status.changes.into_iter().filter(|change| [change.staged, change.unstaged].contains(&b'D'));
            let real = written.map(|file| file.path.clone()).chain(removed.map(|change| change.path));
            let relative = real.filter_map(|path| Some(path.strip_prefix(&root)?.strip_prefix('/')?.to_owned()));
            relative.chain(self.committed(&root)).map(|path| paths::absolute(project, &path)).collect()
        })
    }

    /// The reflog tells the agent's commits from those that a pull or a checkout brought.
    fn committed(&self, root: &str) -> Vec<String> {
        let since = format!("--since=@{}", self.start().unwrap_or(0) / 1000);
        let query = ["log", "-g", "-E", "--grep-reflog=^(commit|cherry-pick|revert|am)", &since];
        let listing = self.host.git(root, &[&query[..], &["--format=", "--name-only", "--no-renames", "-z"]].concat());
        listing.iter().flat_map(|text| text.split('\0')).filter(|path| !path.is_empty()).map(str::to_owned).collect()
    }
}

/// A sub-agent goes on writing in the background. A server that does so makes no change of the agent's.
fn end(call: &CallRecord) -> Option<i64> {
    let is_at_work = call.status == Status::Running && matches!(call.call.action, Action::Agent { .. });
    call.ended.filter(|_| !is_at_work)
}

/// Whether a line has checks first and scripts last, as `pytest && ./generate` does.
fn writes_after_checks(record: &CallRecord, host: &dyn Host) -> bool {
    let mut are_checks = Vec::new();
    each_step(&record.call, host, |step| {
        let may_write =
            |run: &&Invocation| !run.is_wrapper && !is_viewer(run) && !matches!(&*run.program, "git" | "gh");
        are_checks.extend(step.invocation().filter(may_write).map(|run| CheckKind::of(run).is_some()));
    });
    are_checks.dedup();
    are_checks == [true, false]
}

fn reach(record: &CallRecord, host: &dyn Host) -> Reach {
    let mut most = Reach::Nothing;
    match record.call.action {
        _ if record.status == Status::Refused => {}
        Action::Shell { .. } => each_step(&record.call, host, |step| {
            let Some(run) = step.invocation().filter(|run| !run.is_wrapper) else { return };
            most = most.max(match (&*run.program, run.arguments.subcommand()) {
                ("git", "apply" | "am" | "cherry-pick" | "revert") => Reach::Changes,
                ("git" | "gh" | "glab", _) => Reach::Rewrites,
                _ if is_viewer(run) && step.changes().iter().all(|it| it.path.starts_with("/dev/")) => Reach::Nothing,
                _ => Reach::Changes,
            });
        }),
        Action::Mcp { .. } | Action::Skill { .. } => most = Reach::Changes,
        _ if may_delegate(&record.call) => most = Reach::Changes,
        _ => {}
    }
    most
}
