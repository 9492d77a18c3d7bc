//! How one program in a finished shell call went. The client reports only how the whole line did.

use std::rc::Rc;

use super::ruling::Attempt;
use super::signals::{Marked, Signal, mark};
use super::{CallRecord, Status};
use crate::call::{Action, ToolCall};
use crate::command::Command;
use crate::names::IDLE_ARGUMENTS;
use crate::shell::{Invocation, Value, decides_exit};
use crate::wildcard;

/// The programs that do a line's work: `cd web && npx vitest` is about vitest.
pub fn programs<'c>(command: &'c Command<'_>) -> impl Iterator<Item = &'c Invocation> {
    let does_work = |run: &&Invocation| !run.is_wrapper && !matches!(&*run.program, "" | "cd" | "export" | "set");
    command.resolution.invocations.iter().map(|run| &**run).filter(does_work)
}

/// The entries of a list of arguments in `names.toml` that hold for `program`.
pub fn listed(list: &'static [&'static str], program: &str) -> impl Iterator<Item = &'static str> {
    list.iter().filter_map(move |entry| match entry.split_once(':') {
        Some((programs, entry)) => wildcard::matches(programs, program).then_some(entry),
        None => Some(*entry),
    })
}

/// Whether a check succeeds without doing its work. Options after `--` count, since they are passed on.
pub fn is_idle(run: &Invocation) -> bool {
    let has = |entry: &str| {
        let is_attached = |word: &Value| {
            word.text == entry
                || word.text.split_once('=').is_some_and(|(name, value)| name == entry && value != "false")
        };
        let is_apart = |pair: &[Value]| entry.split_once('=') == Some((&pair[0].text, &pair[1].text));
        run.words.iter().skip(1).any(is_attached) || run.words.windows(2).any(is_apart)
    };
    run.arguments.asks_for_help() || listed(IDLE_ARGUMENTS, &run.program).any(has)
}

/// Whether a tool other than the shell may run commands of its own.
pub fn may_delegate(call: &ToolCall) -> bool {
    match call.action {
        Action::Agent { .. } => true,
        Action::Mcp { .. } | Action::Other => mark(&call.name.replace(['_', '-'], " ")).has(Signal::MayTest),
        _ => false,
    }
}

pub fn is_viewer(run: &Invocation) -> bool {
    mark(&run.program).has(Signal::Viewer)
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
    pub fn by(record: &CallRecord) -> Self {
        const SUMMARY_LINES: usize = 25;
        let uncoloured = |line: &str| -> String {
            let mut pieces = line.split('\x1b');
            let first = pieces.next().into_iter();
            first.chain(pieces.map(|piece| piece.split_once('m').map_or("", |(_, rest)| rest))).collect()
        };
        let lines =
            record.output.lines().rev().filter(|line| !line.trim().is_empty()).take(SUMMARY_LINES).map(uncoloured);
        let names_passed_test = |line: &str| {
            let line = line.trim_start();
            (line.starts_with(['✓', '✔', '√']) && !line.contains("built in")) || line.starts_with("(pass)")
        };
        // Compilers' codes, and counts such as "2 error(s)".
        let plain =
            |line: String| line.replace("error[", "error: [").replace("error TS", "error: TS").replace("(s)", "s");
        Printed(
            lines
                .filter(|line| !names_passed_test(line) && !line.contains(" 0 remaining)"))
                .map(|line| mark(&plain(line)))
                .collect(),
        )
    }

    pub fn has(&self, signal: Signal) -> bool {
        self.age_of(signal).is_some()
    }

    fn age_of(&self, signal: Signal) -> Option<usize> {
        self.0.iter().position(|line| line.has(signal))
    }

    /// A mere error counts only after the last pass, and not if it `may_be_anothers`.
    pub fn summary(&self, may_be_anothers: bool) -> Attempt {
        let error = self.age_of(Signal::PrintedError).filter(|_| !may_be_anothers);
        match (self.age_of(Signal::PrintedPass), error) {
            _ if self.has(Signal::PrintedFailure) => Attempt::Failed,
            (Some(pass), Some(error)) if error <= pass => Attempt::Failed,
            (Some(_), _) => Attempt::Passed,
            (None, Some(_)) => Attempt::Failed,
            (None, None) => Attempt::Unclear,
        }
    }

    pub fn echoed_status(&self) -> Option<Attempt> {
        let last = self.0.first()?;
        let statuses = [(Signal::BadStatus, Attempt::Failed), (Signal::GoodStatus, Attempt::Passed)];
        statuses.into_iter().find_map(|(signal, attempt)| last.has(signal).then_some(attempt))
    }
}

pub fn attempt(record: &CallRecord, command: &Command<'_>, invocation: &Invocation) -> Attempt {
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
    let printed = Printed::by(record);
    // After a pipe, `$?` is the last program's.
    let echoes_status = command.text().contains("PIPESTATUS") || (later.len() == 1 && command.text().contains("$?"));
    if let Some(attempt) = printed.echoed_status().filter(|_| echoes_status) {
        return attempt;
    }
    match printed.summary(!later.iter().all(|run| is_viewer(run))) {
        Attempt::Unclear
            if record.status == Status::Succeeded && is_quiet_pass(record, command, invocation, &later) =>
        {
            Attempt::Passed
        }
        Attempt::Unclear if printed.has(Signal::PrintedBuild) && !mark(&spoken(invocation)).has(Signal::TestGoal) => {
            Attempt::Passed
        }
        attempt => attempt,
    }
}

/// Git names each failure, and so does any program whose two streams only `head` or `tail` have cut.
fn is_quiet_pass(record: &CallRecord, command: &Command<'_>, run: &Invocation, later: &[&Rc<Invocation>]) -> bool {
    const GIT_FAILURES: [&str; 7] = ["fatal", "error", "rejected", "failed", "nothing", "no changes", "abort"];
    let output = record.output.trim().to_lowercase();
    if run.program == "git" {
        // A later `git status` says "nothing to commit" after a commit that worked.
        let has_committed = output.lines().any(|line| line.starts_with('[') && line.contains("] "));
        let is_commit = run.arguments.subcommand() == "commit";
        return (is_commit && has_committed)
            || (!output.is_empty() && !GIT_FAILURES.iter().any(|it| output.contains(it)));
    }
    let is_cut =
        !later.is_empty() && later.iter().all(|it| matches!(&*it.program, "head" | "tail") && it.writes.is_empty());
    // PowerShell's own filter is no program.
    let is_cut = is_cut || (later.is_empty() && command.text().contains("2>&1 | Select-Object"));
    is_cut && command.text().contains("2>&1 |") && (output.is_empty() || output.ends_with("no output)"))
}
