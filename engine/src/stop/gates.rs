//! The gates that hold the end of a turn or a call, found by following what came before.

use super::changes::TreeChanges;
use super::ruling::{Attempt, Unmet};
use super::runs::{self, programs};
use super::watch::{Outcome, Watch};
use super::{CallRecord, Entry, Status, Turn};
use crate::call::ToolCall;
use crate::guard::{Guard, Target, Verdict, each_step};
use crate::host::{FileKind, Host};
use crate::in_folder::InFolder;
use crate::paths;
use crate::rules::format::{Effect, Gate};
use crate::rules::patterns::Patterns;
use crate::shell::Invocation;

impl Turn<'_> {
    /// The gates that hold its end.
    pub fn unmet_gates(&self, guard: &Guard, host: &dyn Host) -> Vec<Unmet> {
        let root = InFolder::new(host, host.project());
        let mut watches = watches(guard, self.entries, &root, |gate| {
            gate.before.is_empty()
                && (gate.subagents || !self.is_subagent)
                && fits(&gate.says, &gate.unless_says, self.final_text)
        });
        if watches.is_empty() {
            return Vec::new();
        }
        let calls: Vec<_> = self.calls_of_work().collect();
        // A checkpoint from the middle of the work has some of the agent's changes in it.
        let is_from_start = calls.len() == Turn::all_calls(self.since_typed()).count();
        let tree = TreeChanges::new(&calls, self.baseline.as_ref().filter(|_| is_from_start), host);
        follow(&calls, &tree, &mut watches, host);
        let is_taken_back = |watch: &Watch<'_>| {
            let is_removed = |path: &str| watch.removed.iter().any(|it| paths::is_within(path, it));
            let is_undone = |path: &String| tree.is_restored(path) || (is_removed(path) && tree.was_temporary(path));
            !watch.changed.is_empty() && watch.changed.iter().all(is_undone)
        };
        watches.iter().filter_map(|watch| watch.unmet(None, &[]).filter(|_| !is_taken_back(watch))).collect()
    }
}

/// Adds the gates that hold `call` to its `verdict`. Without the session's `past`, only its own line can arm one.
pub fn hold(call: &ToolCall, past: Option<&[Entry]>, guard: &Guard, host: &dyn Host, verdict: &mut Verdict) {
    let root = InFolder::new(host, host.project());
    let can_tell = |gate: &Gate| past.is_some() || !gate.changed.is_empty() || !gate.after.is_empty();
    let mut watches = watches(guard, past.unwrap_or_default(), &root, |gate| !gate.before.is_empty() && can_tell(gate));
    let calls: Vec<_> = Turn::all_calls(past.unwrap_or_default()).collect();
    follow(&calls, &TreeChanges::new(&calls, None, host), &mut watches, host);
    each_step(call, host, |step| {
        watches.retain_mut(|watch| {
            let Some(unmet) = watch.holds(step).and_then(|paths| watch.unmet(Some(step), &paths)) else {
                watch.note(step, |run| Outcome::Pending(Box::new(run.clone())), true, "");
                return true;
            };
            let span = step.invocation().map_or(0..0, |run| run.span.range());
            verdict.add_gate(unmet.id.clone(), watch.gate.level, unmet.objection(), unmet.way_ahead(), span);
            false
        });
    });
}

fn watches<'a>(guard: &Guard, entries: &[Entry], root: &'a dyn Host, is_due: impl Fn(&Gate) -> bool) -> Vec<Watch<'a>> {
    let is_prompted = |gate: &Gate| {
        let last_typed = Turn::new(entries, "").typed().next_back();
        !gate.is_about_prompt() || last_typed.is_some_and(|text| fits(&gate.prompt, &gate.unless_prompt, text))
    };
    let exists = |path: &String| {
        root.file_kind(&paths::absolute(root.project(), path)).is_some_and(|it| it != FileKind::Missing)
    };
    let applies = |gate: &Gate| {
        is_due(gate) && is_prompted(gate) && (gate.if_exists.is_empty() || gate.if_exists.iter().any(exists))
    };
    guard.rules().gates().into_iter().filter(|gate| applies(&gate.when)).map(|gate| Watch::new(gate, root)).collect()
}

fn follow(calls: &[&CallRecord], tree: &TreeChanges<'_>, watches: &mut [Watch<'_>], host: &dyn Host) {
    if watches.is_empty() {
        return;
    }
    let unseen = if watches.iter().any(Watch::follows_changes) { tree.unseen() } else { Vec::new() };
    for at in 0..=calls.len() {
        let paths = unseen.iter().filter(|(place, _)| *place == at);
        let changes: Vec<_> = paths.map(|(_, path)| Target::plain(Effect::Edit, path.clone())).collect();
        watches.iter_mut().for_each(|watch| watch.note_changes(&changes.iter().collect::<Vec<_>>()));
        if let Some(record) = calls.get(at) {
            follow_call(record, watches, host);
        }
    }
}

fn follow_call(record: &CallRecord, watches: &mut [Watch<'_>], host: &dyn Host) {
    each_step(&record.call, host, |step| {
        let has_acted = match (record.status, step.command) {
            // A longer line may have been refused for another of its parts.
            (Status::Refused, Some(command)) if programs(command).filter(|it| !runs::is_viewer(it)).count() > 1 => {
                return;
            }
            (Status::Refused, _) | (Status::Failed, None) => false,
            _ => true,
        };
        let outcome =
            |run: &Invocation| Outcome::Past(step.command.map_or(Attempt::None, |it| runs::attempt(record, it, run)));
        for watch in watches.iter_mut() {
            watch.note(step, outcome, has_acted, &record.output);
        }
    });
}

fn fits(wanted: &[String], unwanted: &[String], text: &str) -> bool {
    let patterns = Patterns::default();
    (wanted.is_empty() || patterns.any_in_prose(wanted, text)) && !patterns.any_in_prose(unwanted, text)
}
