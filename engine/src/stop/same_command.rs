//! Whether a command that ran is the one that a gate asks for.

use super::runs;
use super::signals::{Signal, mark};
use crate::names::{FOLDER_OPTIONS, NEUTRAL_ARGUMENTS};
use crate::shell::Invocation;
use crate::{paths, wildcard};

/// `python3.12` is `python`.
fn unversioned(program: &str) -> &str {
    program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.')
}

/// Without the differences in spelling that change nothing.
fn arguments(run: &Invocation) -> Vec<String> {
    let plain =
        |text: &str| if text.len() > 2 { text.trim_start_matches("./").trim_end_matches('/') } else { text }.to_owned();
    let mut words: Vec<String> = run.words.iter().skip(1).map(|word| plain(&word.text)).collect();
    if mark(&run.program).has(Signal::ScriptRunner)
        && let Some(at) = words.iter().position(|word| word == "run" || word == "run-script")
    {
        words.remove(at);
    }
    words
}

/// What `run` gives the program that is wanted, if it starts that one.
fn given_to(wanted: &Invocation, run: &Invocation) -> Option<Vec<String>> {
    let mut given = arguments(run);
    if unversioned(&run.program) != unversioned(&wanted.program) {
        // `bash check.sh` and `python -m pytest`.
        let interprets = run.arguments.grammar.runs.is_some() && !run.is_wrapper;
        let at = given.iter().position(|word| !word.starts_with('-'));
        given.drain(..=at.filter(|at| interprets && paths::file_name(&given[*at]) == wanted.program)?);
    }
    Some(given)
}

/// The same program, with at least the wanted arguments and options.
pub fn is_run_of(wanted: &Invocation, run: &Invocation) -> bool {
    let Some(given) = given_to(wanted, run) else { return false };
    let wanted_words = arguments(wanted);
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
        let is_subcommand = wanted_words.first() == Some(first) && !mark(&wanted.program).has(Signal::GoalRunner);
        found.filter(|at| !is_subcommand || could_be_first(*at)).is_some_and(|at| {
            let mut rest = given[at + 1..].iter();
            operands.all(|operand| rest.any(|word| word == operand))
        })
    });
    has_operands
        && wanted_words.iter().filter(is_option).all(has_option)
        && (runs::is_idle(wanted) || !runs::is_idle(run))
}

/// Whether a run of `wanted` has no further argument that could leave a part out. One that we do not know could.
pub fn is_whole_run(wanted: &Invocation, run: &Invocation) -> bool {
    let (wanted_words, takes_goals) = (arguments(wanted), mark(&wanted.program).has(Signal::GoalRunner));
    let is_neutral = |text: &str| {
        let is_folder = |option: &str| text.split_once('=').is_some_and(|(name, _)| name == option);
        runs::listed(NEUTRAL_ARGUMENTS, &wanted.program).any(|entry| wildcard::matches(entry, &text.replace('/', "")))
            || runs::listed(FOLDER_OPTIONS, &wanted.program).any(is_folder)
    };
    let mut given = given_to(wanted, run).unwrap_or_default().into_iter().peekable();
    while let Some(word) = given.next() {
        let is_goal = takes_goals && !word.starts_with('-') && !word.contains('=');
        let is_value = |next: &String| !next.starts_with('-') && is_neutral(&format!("{word}={next}"));
        // A word after an option that stands alone too may be a filter, unless it is a count.
        let is_known = wanted_words.contains(&word) || is_goal || is_neutral(&word);
        let has_value = given.next_if(|next| is_value(next) && (!is_known || next.parse::<u32>().is_ok())).is_some();
        if !is_known && !has_value {
            return false;
        }
    }
    true
}
