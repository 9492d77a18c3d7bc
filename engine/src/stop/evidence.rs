//! Claims in the last message that the turn's own tool calls contradict.

use super::prose::{Prose, Sentence};
use super::ruling::{Attempt, Cause, Ruling, excerpt};
use super::runs;
use super::signals::{Signal, Signals};
use super::{CallRecord, Status, Turn};
use crate::call::{Action, Task};
use crate::command::Command;
use crate::host::Host;
use crate::shell::Invocation;

pub fn contradiction(said: &Prose<'_>, turn: &Turn<'_>, host: &dyn Host, signals: &Signals) -> Option<Ruling> {
    failed_tests(said, turn, host, signals).or_else(|| open_tasks(said, turn))
}

fn claim<'p, 't>(said: &'p Prose<'t>, signal: Signal) -> Option<&'p Sentence<'t>> {
    said.sentences
        .iter()
        .rfind(|sentence| sentence.has(signal) && !sentence.has(Signal::Hedge) && !sentence.is_question())
}

fn failed_tests(said: &Prose<'_>, turn: &Turn<'_>, host: &dyn Host, signals: &Signals) -> Option<Ruling> {
    let claim = claim(said, Signal::TestsPass)?;
    let admits_failure = |sentence: &Sentence<'_>| {
        let text = &sentence.marked;
        let is_denied = |start: usize| (start.saturating_sub(2)..=start).any(|at| text.ends_at(Signal::Denial, at));
        text.all(Signal::Failure).any(|hit| !is_denied(hit.start))
    };
    if said.sentences.iter().any(admits_failure) {
        return None;
    }
    for record in turn.calls_since_typed().rev().filter(|record| record.status != Status::Refused) {
        let Action::Shell { command: text, .. } = &record.call.action else {
            let may_delegate = matches!(
                record.call.action,
                Action::Agent { .. } | Action::Skill { .. } | Action::Mcp { .. } | Action::Other
            );
            // A sub-agent's calls are not in this transcript.
            if may_delegate && signals.mark(&record.call.name.replace('_', " ")).has(Signal::MayTest) {
                return None;
            }
            continue;
        };
        let command = Command::new(text, host);
        let runs = &command.resolution.invocations;
        // A run with the change set aside is meant to fail.
        let is_of_other_code = runs.iter().any(|run| {
            run.program == "git"
                && run.words.iter().any(|word| matches!(&*word.text, "stash" | "checkout" | "switch" | "worktree"))
        });
        match runs.iter().rfind(|run| runs::runs_tests(run, signals)) {
            Some(_) if is_of_other_code => return None,
            Some(run) if runs::attempt(record, &command, run, signals) == Attempt::Failed => {
                return Some(Ruling::new(Cause::FailedTests(excerpt(text.get(run.span.range())?)), claim.text));
            }
            Some(_) => return None,
            None if may_have_passed(record, &command, signals) => return None,
            None => {}
        }
    }
    None
}

/// A script or task runner of the project's own.
fn may_have_passed(record: &CallRecord, command: &Command<'_>, signals: &Signals) -> bool {
    let is_named_so = |run: &Invocation| {
        run.arguments.grammar.files.is_none()
            && run.program != "git"
            && !runs::is_viewer(run, signals)
            && signals.mark(&runs::spoken(run).replace(['-', '/'], " ")).has(Signal::MayTest)
    };
    record.status != Status::Failed
        && (runs::Printed::by(record, signals).summary(false) == Attempt::Passed
            || command.resolution.invocations.iter().any(|run| is_named_so(run)))
}

/// Only a list that was touched in this turn counts: agents leave old ones behind.
fn open_tasks(said: &Prose<'_>, turn: &Turn<'_>) -> Option<Ruling> {
    const MOST_NAMED: usize = 5;
    let claim = claim(said, Signal::AllDone).filter(|_| !said.has(Signal::Remaining))?;
    let mut list: Vec<Task> = Vec::new();
    for record in turn.calls().filter(|record| !matches!(record.status, Status::Refused | Status::Failed)) {
        match &record.call.action {
            Action::Tasks { tasks, is_whole: true } => list.clone_from(tasks),
            Action::Tasks { tasks, .. } => {
                for task in tasks {
                    match list.iter_mut().find(|known| known.id == task.id) {
                        Some(known) => known.is_open = task.is_open,
                        None => list.push(task.clone()),
                    }
                }
            }
            _ => {}
        }
    }
    let title = |task: &Task| if task.title.is_empty() { format!("task {}", task.id) } else { excerpt(&task.title) };
    let open: Vec<_> = list.iter().filter(|task| task.is_open).take(MOST_NAMED).map(title).collect();
    (!open.is_empty()).then(|| Ruling::new(Cause::OpenTasks(open), claim.text))
}
