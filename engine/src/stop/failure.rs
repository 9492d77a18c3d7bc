//! A test, lint, type check or build that failed when it last ran, and that the last message passes over.

use super::admission::{admits_failure, excuses_failure, mentions_failure};
use super::check_kind::CheckKind;
use super::prose::Prose;
use super::ruling::{Attempt, Cause, Ruling, excerpt};
use super::runs::{self, Printed};
use super::signals::{Signal, mark};
use super::{CallRecord, Entry, Status, Turn};
use crate::call::Action;
use crate::command::Command;
use crate::guard::{Step, each_step};
use crate::host::Host;
use crate::shell::Invocation;

/// A failed run that nothing since may have made good.
struct Failure {
    kind: CheckKind,
    program: String,
    command: String,
    /// It came to a result of its own. Otherwise it only contradicts a claim that it passed.
    is_sure: bool,
    has_change_since: bool,
    has_other_check_since: bool,
}

#[derive(Default)]
struct Record {
    open: Vec<Failure>,
    has_changed_files: bool,
}

pub fn unreported(said: &Prose<'_>, turn: &Turn<'_>, host: &dyn Host) -> Option<Ruling> {
    let (entries, mut record) = (turn.since_typed(), Record::default());
    for (at, entry) in entries.iter().enumerate() {
        match (entry, entries.get(at + 1)) {
            (Entry::Call(call), _) if call.status != Status::Refused => record.follow(call, host),
            _ if record.open.is_empty() => {}
            // Each notice would otherwise bring the same push again.
            (Entry::Notice, _) if entries[..at].iter().any(|it| matches!(it, Entry::Push(_))) => record.open.clear(),
            (Entry::Said(text), Some(Entry::Notice | Entry::Push(_))) if admits_failure(text) => record.open.clear(),
            (Entry::Said(text), _) if excuses_failure(text) => record.open.clear(),
            _ => {}
        }
    }
    if record.open.is_empty() || turn.final_text.trim().is_empty() || admits_failure(turn.final_text) {
        return None;
    }
    let of_tests = record.open.iter().rfind(|it| matches!(it.kind, CheckKind::Tests | CheckKind::General));
    if let Some((failure, claim)) = of_tests.zip(said.claim(Signal::TestsPass)) {
        return Some(Ruling::new(Cause::FailedTests(failure.command.clone()), claim.text));
    }
    // Asked why the build fails, an agent runs it and gives the cause.
    let is_diagnosis = !record.has_changed_files && turn.typed().next_back().is_some_and(mentions_failure);
    // A lint that was mended, and followed by a pass of the tests, is not the last word on the work.
    let stands = |it: &&Failure| it.kind == CheckKind::Tests || !(it.has_change_since && it.has_other_check_since);
    let failure = record.open.iter().filter(stands).rfind(|it| it.is_sure && !is_diagnosis)?;
    Some(Ruling::new(Cause::UnreportedFailure(failure.command.clone()), ""))
}

impl Record {
    fn follow(&mut self, call: &CallRecord, host: &dyn Host) {
        match &call.call.action {
            Action::Shell { .. } => self.follow_line(call, host),
            _ if call.call.changes_files() => self.note_change(),
            // What such a tool runs is not in this transcript.
            _ if runs::may_delegate(&call.call) => self.open.clear(),
            _ => {}
        }
    }

    fn note_change(&mut self) {
        self.has_changed_files = true;
        self.open.iter_mut().for_each(|failure| failure.has_change_since = true);
    }

    fn follow_line(&mut self, call: &CallRecord, host: &dyn Host) {
        let (mut failed, mut is_of_other_code, mut has_check) = (Vec::new(), false, false);
        each_step(&call.call, host, |step| {
            let Some((command, run)) = step.command.zip(step.invocation()) else { return };
            is_of_other_code |= swaps_code(run);
            if step.changes().iter().any(|target| !target.path.starts_with("/dev/")) {
                self.note_change();
            }
            match CheckKind::of(run).or_else(|| is_failed_test_script(call, run).then_some(CheckKind::Tests)) {
                Some(_) if step.runs_in_scratch() => {}
                Some(kind) => {
                    has_check = true;
                    failed.extend(self.note_check(kind, call, command, run));
                }
                None if call.status != Status::Failed && !self.open.is_empty() => self.note_other(step, run),
                None => {}
            }
        });
        // A commit's hooks, or a script of any name, may have run the check again.
        let shows_pass = || call.status != Status::Failed && Printed::by(call).summary(false) == Attempt::Passed;
        if is_of_other_code || (!has_check && !self.open.is_empty() && shows_pass()) {
            self.open.clear();
        } else {
            self.open.append(&mut failed);
        }
    }

    fn note_check(
        &mut self,
        kind: CheckKind,
        call: &CallRecord,
        line: &Command<'_>,
        run: &Invocation,
    ) -> Option<Failure> {
        let covers = |earlier: CheckKind| {
            earlier == kind
                || [earlier, kind].contains(&CheckKind::General)
                || (earlier == CheckKind::Build && kind == CheckKind::Tests)
        };
        let has_failed = runs::attempt(call, line, run) == Attempt::Failed;
        let has_result = !has_failed || !Printed::by(call).has(Signal::PrintedNoResult);
        if has_result {
            self.open.retain(|failure| !covers(failure.kind));
            self.open.iter_mut().for_each(|failure| failure.has_other_check_since = true);
        }
        has_failed.then(|| Failure {
            kind,
            program: run.program.clone(),
            command: excerpt(line.text().get(run.span.range()).unwrap_or(&run.program)),
            is_sure: has_result && is_own_failure(kind, call, line),
            has_change_since: false,
            has_other_check_since: false,
        })
    }

    /// A program that is no check may still run one, as `cargo run` builds.
    fn note_other(&mut self, step: &Step<'_>, run: &Invocation) {
        let is_named_so = step.changes().is_empty() && is_named(run, Signal::MayTest);
        self.open.retain(|it| !is_named_so && (it.kind != CheckKind::Build || it.program != run.program));
    }
}

/// A script of any language is known by its name and by the summary that it prints.
fn is_failed_test_script(call: &CallRecord, run: &Invocation) -> bool {
    call.status == Status::Failed
        && is_named(run, Signal::TestGoal)
        && run.words.iter().take(3).any(|word| word.text.contains('/'))
        && Printed::by(call).has(Signal::PrintedFailure)
}

fn is_named(run: &Invocation, signal: Signal) -> bool {
    !run.is_wrapper
        && !matches!(&*run.program, "git" | "test" | "mkdir")
        && !runs::is_viewer(run)
        && mark(&runs::spoken(run).replace(['-', '/'], " ")).has(signal)
}

/// A run with the change set aside is meant to fail, and one from before it was taken back says nothing.
fn swaps_code(run: &Invocation) -> bool {
    let swaps =
        matches!(run.arguments.subcommand(), "stash" | "checkout" | "switch" | "restore" | "worktree" | "bisect");
    run.program == "git" && swaps && !run.arguments.has("-b -B -c -C --staged")
}

/// Whether it was the check that failed, and not another program on its line.
fn is_own_failure(kind: CheckKind, call: &CallRecord, line: &Command<'_>) -> bool {
    let printed = Printed::by(call);
    let is_other_work = |run: &Invocation| !runs::is_viewer(run) && CheckKind::of(run).is_none();
    let has_own_status = call.status == Status::Failed && !runs::programs(line).any(is_other_work);
    // Tests that pass log errors too.
    let has_own_error = kind != CheckKind::Tests && printed.has(Signal::PrintedError);
    has_own_status || has_own_error || printed.has(Signal::PrintedFailure) || printed.echoed_status().is_some()
}
