//! How one program in a finished shell call went. The client reports only how the whole line did.

use super::ruling::Attempt;
use super::signals::{Signal, Signals};
use super::{Call, Status};
use crate::command::Command;
use crate::shell::{Invocation, decides_exit};

/// Options with which a test runner or a build succeeds without doing its work.
const IDLE_FLAGS: &str = "--no-run --list --list-tests --listTests --collect-only --co --dry-run --version";

pub fn is_idle(invocation: &Invocation) -> bool {
    invocation.arguments.asks_for_help() || invocation.arguments.has(IDLE_FLAGS)
}

/// Whether the end of `output` sums up a pass or a failure.
pub fn printed(output: &str, signals: &Signals) -> Attempt {
    const SUMMARY_LINES: usize = 25;
    let plain = |line: &str| {
        let mut pieces = line.split('\x1b');
        let uncoloured =
            pieces.next().into_iter().chain(pieces.map(|piece| piece.split_once('m').map_or("", |(_, rest)| rest)));
        signals.mark(&uncoloured.collect::<String>())
    };
    let lines: Vec<_> = output.lines().rev().take(SUMMARY_LINES).map(plain).collect();
    match [Signal::PrintedFailure, Signal::PrintedPass].map(|signal| lines.iter().any(|line| line.has(signal))) {
        [true, _] => Attempt::Failed,
        [false, true] => Attempt::Passed,
        [false, false] => Attempt::Unclear,
    }
}

pub fn attempt(call: &Call, command: &Command<'_>, invocation: &Invocation, signals: &Signals) -> Attempt {
    let decides = decides_exit(&command.resolution, invocation.span);
    let is_last = command.resolution.invocations.last().is_some_and(|last| last.span == invocation.span);
    match call.status {
        Status::Refused | Status::Running => Attempt::None,
        Status::Succeeded if decides => Attempt::Passed,
        Status::Failed if decides && is_last => Attempt::Failed,
        _ => printed(&call.output, signals),
    }
}
