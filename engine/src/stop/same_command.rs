//! Whether a command that ran is the one that a gate asks for.

use super::runs;
use super::signals::{Signal, Signals};
use crate::paths;
use crate::shell::Invocation;

/// `python3.12` is `python`.
fn unversioned(program: &str) -> &str {
    program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.')
}

/// Without the differences in spelling that change nothing.
fn arguments(run: &Invocation, signals: &Signals) -> Vec<String> {
    let plain =
        |text: &str| if text.len() > 2 { text.trim_start_matches("./").trim_end_matches('/') } else { text }.to_owned();
    let mut words: Vec<String> = run.words.iter().skip(1).map(|word| plain(&word.text)).collect();
    if signals.mark(&run.program).has(Signal::ScriptRunner)
        && let Some(at) = words.iter().position(|word| word == "run" || word == "run-script")
    {
        words.remove(at);
    }
    words
}

/// The same program, with at least the wanted arguments and options.
pub fn is_run_of(wanted: &Invocation, run: &Invocation, signals: &Signals) -> bool {
    let mut given = arguments(run, signals);
    if unversioned(&run.program) != unversioned(&wanted.program) {
        // `bash check.sh` and `python -m pytest`.
        let interprets = run.arguments.grammar.runs.is_some() && !run.is_wrapper;
        match given.iter().position(|word| !word.starts_with('-')) {
            Some(at) if interprets && paths::file_name(&given[at]) == wanted.program => drop(given.drain(..=at)),
            _ => return false,
        }
    }
    let wanted_words = arguments(wanted, signals);
    let is_option = |word: &&String| word.starts_with(['-', '+']);
    let has_option = |option: &String| given.contains(option) || run.arguments.find(option).is_some();
    // The first operand is usually a subcommand. Before it may stand only options and their values.
    let could_be_first = |at: usize| {
        at == 0
            || (0..at).all(|before| is_option(&&given[before]) || (before > 0 && given[before - 1].starts_with('-')))
    };
    let mut operands = wanted_words.iter().filter(|word| !is_option(word));
    let has_operands = operands.next().is_none_or(|first| {
        let found = given.iter().position(|word| word == first);
        let is_subcommand =
            wanted_words.first() == Some(first) && !signals.mark(&wanted.program).has(Signal::GoalRunner);
        found.filter(|at| !is_subcommand || could_be_first(*at)).is_some_and(|at| {
            let mut rest = given[at + 1..].iter();
            operands.all(|operand| rest.any(|word| word == operand))
        })
    });
    has_operands
        && wanted_words.iter().filter(is_option).all(has_option)
        && (runs::is_idle(wanted) || !runs::is_idle(run))
}
