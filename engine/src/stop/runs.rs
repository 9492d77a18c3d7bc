//! How one program in a finished shell call went. The client reports only how the whole line did.

use super::ruling::Attempt;
use super::signals::{Marked, Signal, Signals};
use super::{CallRecord, Status};
use crate::command::Command;
use crate::shell::{Invocation, decides_exit};

/// Options with which a test runner or a build succeeds without doing its work.
const IDLE_FLAGS: &str = "--no-run --list --list-tests --listTests --collect-only --co --dry-run --version";

pub fn is_idle(invocation: &Invocation) -> bool {
    invocation.arguments.asks_for_help() || invocation.arguments.has(IDLE_FLAGS)
}

pub fn runs_tests(run: &Invocation, signals: &Signals) -> bool {
    !is_idle(run) && signals.mark(&spoken(run)).has(Signal::TestRunner)
}

pub fn is_viewer(run: &Invocation, signals: &Signals) -> bool {
    signals.mark(&run.program).has(Signal::Viewer)
}

/// A program and its arguments without their dashes, with `test:unit` as two words.
pub fn spoken(run: &Invocation) -> String {
    let arguments = run.words.iter().skip(1).filter(|word| word.text != "-m").take(4);
    let words = [&run.program].into_iter().chain(arguments.map(|word| &word.text));
    words
        .filter(|word| !word.starts_with('+'))
        .flat_map(|word| word.split([':', '.', '_']))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The last lines of what a call printed, latest first.
pub struct Printed(Vec<Marked>);

impl Printed {
    pub fn by(record: &CallRecord, signals: &Signals) -> Self {
        const SUMMARY_LINES: usize = 25;
        let uncoloured = |line: &str| -> String {
            let mut pieces = line.split('\x1b');
            let first = pieces.next().into_iter();
            first.chain(pieces.map(|piece| piece.split_once('m').map_or("", |(_, rest)| rest))).collect()
        };
        let lines =
            record.output.lines().rev().filter(|line| !line.trim().is_empty()).take(SUMMARY_LINES).map(uncoloured);
        let names_passed_test = |line: &str| line.trim_start().starts_with(['✓', '✔', '√']);
        Printed(
            lines
                .filter(|line| !names_passed_test(line))
                .map(|line| signals.mark(&line.replace("error[", "error: [")))
                .collect(),
        )
    }

    fn age_of(&self, signal: Signal) -> Option<usize> {
        self.0.iter().position(|line| line.has(signal))
    }

    /// A mere error counts only after the last pass, and not if it `may_be_anothers`.
    pub fn summary(&self, may_be_anothers: bool) -> Attempt {
        let error = self.age_of(Signal::PrintedError).filter(|_| !may_be_anothers);
        match (self.age_of(Signal::PrintedPass), error) {
            _ if self.age_of(Signal::PrintedFailure).is_some() => Attempt::Failed,
            (Some(pass), Some(error)) if error <= pass => Attempt::Failed,
            (Some(_), _) => Attempt::Passed,
            (None, Some(_)) => Attempt::Failed,
            (None, None) => Attempt::Unclear,
        }
    }

    fn echoed_status(&self) -> Option<Attempt> {
        let last = self.0.first()?;
        let statuses = [(Signal::BadStatus, Attempt::Failed), (Signal::GoodStatus, Attempt::Passed)];
        statuses.into_iter().find_map(|(signal, attempt)| last.has(signal).then_some(attempt))
    }
}

pub fn attempt(record: &CallRecord, command: &Command<'_>, invocation: &Invocation, signals: &Signals) -> Attempt {
    let decides = decides_exit(&command.resolution, invocation.span);
    let later: Vec<_> =
        command.resolution.invocations.iter().rev().take_while(|run| run.span != invocation.span).collect();
    match record.status {
        Status::Refused => return Attempt::Refused,
        Status::Running => return Attempt::Running,
        Status::Succeeded if decides => return Attempt::Passed,
        Status::Failed if decides && later.is_empty() => return Attempt::Failed,
        _ => {}
    }
    let printed = Printed::by(record, signals);
    // After a pipe, `$?` is the last program's.
    let echoes_status = command.text().contains("PIPESTATUS") || (later.len() == 1 && command.text().contains("$?"));
    if let Some(attempt) = printed.echoed_status().filter(|_| echoes_status) {
        return attempt;
    }
    match printed.summary(!later.iter().all(|run| is_viewer(run, signals))) {
        Attempt::Unclear if printed.age_of(Signal::PrintedBuild).is_some() && !runs_tests(invocation, signals) => {
            Attempt::Passed
        }
        attempt => attempt,
    }
}
