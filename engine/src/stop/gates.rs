//! The gates that hold the end of a turn or a call, found by following what came before.

use super::ruling::{Attempt, Unmet};
use super::watch::{Outcome, Watch, programs};
use super::{CallRecord, Entry, Judge, Status, Turn, runs};
use crate::call::ToolCall;
use crate::guard::{Guard, Verdict, each_step};
use crate::host::{Host, InFolder};
use crate::rules::format::Gate;
use crate::rules::patterns::Patterns;
use crate::shell::Invocation;

impl Judge {
    /// The gates that hold the end of `turn`.
    pub fn unmet_gates(&self, turn: &Turn<'_>, guard: &Guard, host: &dyn Host) -> Vec<Unmet> {
        let root = InFolder::new(host, host.project());
        let is_due = |gate: &Gate| {
            gate.before.is_empty()
                && fits(&gate.says, &gate.unless_says, turn.final_text)
                && is_prompted(gate, turn.entries)
        };
        let gates = guard.rules().gates().into_iter().filter(|gate| is_due(&gate.when));
        let mut watches: Vec<_> = gates.map(|gate| Watch::new(gate, &root)).collect();
        self.follow(turn.calls_of_work(), &mut watches, host);
        watches.iter().filter_map(|watch| watch.unmet(None, &[])).collect()
    }

    /// Adds the gates that hold `call` to its `verdict`. Without the session's `past`, only its own line can arm one.
    pub fn hold(&self, call: &ToolCall, past: Option<&[Entry]>, guard: &Guard, host: &dyn Host, verdict: &mut Verdict) {
        let root = InFolder::new(host, host.project());
        let can_tell = |gate: &Gate| past.is_some() || !gate.changed.is_empty() || !gate.after.is_empty();
        let gates =
            guard.rules().gates().into_iter().filter(|gate| !gate.when.before.is_empty() && can_tell(&gate.when));
        let gates = gates.filter(|gate| is_prompted(&gate.when, past.unwrap_or_default()));
        let mut watches: Vec<_> = gates.map(|gate| Watch::new(gate, &root)).collect();
        self.follow(Turn::all_calls(past.unwrap_or_default()), &mut watches, host);
        each_step(call, host, |step| {
            watches.retain_mut(|watch| {
                let held = watch.holds(step, &self.signals);
                let Some(unmet) = held.and_then(|paths| watch.unmet(Some(step), &paths)) else {
                    watch.note(step, &self.signals, |run| Outcome::Pending(Box::new(run.clone())), true);
                    return true;
                };
                let span = step.invocation().map_or(0..0, |run| run.span.range());
                verdict.add_gate(unmet.id.clone(), watch.gate.level, unmet.objection(), unmet.way_ahead(), span);
                false
            });
        });
    }

    fn follow<'r>(&self, records: impl Iterator<Item = &'r CallRecord>, watches: &mut [Watch<'_>], host: &dyn Host) {
        if watches.is_empty() {
            return;
        }
        for record in records {
            each_step(&record.call, host, |step| {
                let has_acted = match (record.status, step.command) {
                    // A longer line may have been refused for another of its parts.
                    (Status::Refused, Some(command))
                        if programs(command).filter(|it| !runs::is_viewer(it, &self.signals)).count() > 1 =>
                    {
                        return;
                    }
                    (Status::Refused, _) | (Status::Failed, None) => false,
                    _ => true,
                };
                let outcome = |run: &Invocation| {
                    Outcome::Past(
                        step.command.map_or(Attempt::None, |it| runs::attempt(record, it, run, &self.signals)),
                    )
                };
                for watch in watches.iter_mut() {
                    watch.note(step, &self.signals, outcome, has_acted);
                }
            });
        }
    }
}

fn fits(wanted: &[String], unwanted: &[String], text: &str) -> bool {
    let patterns = Patterns::default();
    (wanted.is_empty() || patterns.any_in_prose(wanted, text)) && !patterns.any_in_prose(unwanted, text)
}

fn is_prompted(gate: &Gate, entries: &[Entry]) -> bool {
    let last_typed = || Turn { entries, final_text: "", has_running_task: false }.typed().next_back();
    !gate.is_about_prompt() || last_typed().is_some_and(|text| fits(&gate.prompt, &gate.unless_prompt, text))
}
