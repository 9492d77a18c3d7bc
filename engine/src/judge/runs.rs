//! How one program in a finished shell call went. The client reports only how the whole line did.

use super::ruling::Attempt;
use super::signals::{Signal, Signals};
use super::{Action, Call, Status};
use crate::command::Command;
use crate::shell::{Invocation, decides_exit};

/// Options with which a test runner or a build succeeds without doing its work.
const IDLE_FLAGS: &str = "--no-run --list --list-tests --listTests --collect-only --co --dry-run --version";

pub fn is_idle(invocation: &Invocation) -> bool {
    invocation.arguments.asks_for_help() || invocation.arguments.has(IDLE_FLAGS)
}

/// Whether the end of the output sums up a pass or a failure. If it `is_shared` with a later program, a mere error may be that one's.
pub fn printed(call: &Call, is_shared: bool, signals: &Signals) -> Attempt {
    const SUMMARY_LINES: usize = 25;
    let plain = |line: &str| {
        let mut pieces = line.split('\x1b');
        let uncoloured =
            pieces.next().into_iter().chain(pieces.map(|piece| piece.split_once('m').map_or("", |(_, rest)| rest)));
        signals.mark(&uncoloured.collect::<String>())
    };
    let mut lines: Vec<_> = call.output.lines().rev().take(SUMMARY_LINES).map(plain).collect();
    if !matches!(&call.action, Action::Shell { command, .. } if command.contains("$?") || command.contains("PIPESTATUS"))
    {
        lines.retain(|line| !line.has(Signal::ClientStatus));
    }
    let shows = |signal| lines.iter().any(|line| line.has(signal));
    if shows(Signal::PrintedFailure) || (shows(Signal::PrintedError) && !is_shared) {
        Attempt::Failed
    } else if shows(Signal::PrintedPass) {
        Attempt::Passed
    } else {
        Attempt::Unclear
    }
}

pub fn attempt(call: &Call, command: &Command<'_>, invocation: &Invocation, signals: &Signals) -> Attempt {
    let decides = decides_exit(&command.resolution, invocation.span);
    let later = command.resolution.invocations.iter().rev().take_while(|run| run.span != invocation.span);
    let is_last = later.clone().next().is_none();
    let is_shared = later.clone().any(|run| !signals.mark(&run.program).has(Signal::Viewer));
    match call.status {
        Status::Refused | Status::Running => Attempt::None,
        Status::Succeeded if decides => Attempt::Passed,
        Status::Failed if decides && is_last => Attempt::Failed,
        _ => printed(call, is_shared, signals),
    }
}
