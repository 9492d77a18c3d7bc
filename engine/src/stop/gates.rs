//! Whether each gate's command has passed since the last change that the gate covers.

use super::ruling::{Attempt, Unmet, excerpt};
use super::same_command::is_run_of;
use super::{CallRecord, Judge, Status, Turn, runs};
use crate::call::Action;
use crate::command::Command;
use crate::guard::{Guard, Target, covered_change, effects_of_operation, effects_of_run};
use crate::host::{Host, InFolder};
use crate::rules::ActiveGate;
use crate::rules::format::Level;
use crate::shell::Invocation;

/// One gate, followed through a turn.
struct Watch<'a> {
    gate: ActiveGate,
    /// For each command that meets the gate, the programs in it and how each has gone since the change.
    ways: Vec<(Command<'a>, Vec<Attempt>)>,
    changed: Option<String>,
}

impl Judge {
    pub fn unmet_gates(&self, turn: &Turn<'_>, guard: &Guard, host: &dyn Host) -> Vec<Unmet> {
        let root = InFolder::new(host, host.project());
        let mut watches: Vec<Watch<'_>> =
            guard.rules().gates().into_iter().map(|gate| Watch::new(gate, &root)).collect();
        if watches.is_empty() {
            return Vec::new();
        }
        for record in turn.calls_of_work() {
            match &record.call.action {
                Action::Shell { command, folder } => {
                    let start = InFolder::new(host, folder.as_deref().unwrap_or("."));
                    self.follow(record, &Command::new(command, &start), &mut watches);
                }
                Action::Files(operations) if !matches!(record.status, Status::Failed | Status::Refused) => {
                    let targets: Vec<_> = operations.iter().flat_map(|it| effects_of_operation(it, host)).collect();
                    watches.iter_mut().for_each(|watch| watch.note_changes(&targets, host));
                }
                _ => {}
            }
        }
        watches.into_iter().filter_map(|watch| watch.unmet(host)).collect()
    }

    fn follow(&self, record: &CallRecord, command: &Command<'_>, watches: &mut [Watch<'_>]) {
        let is_refused = record.status == Status::Refused;
        // A longer line may have been refused for another of its parts.
        if is_refused && programs(command).filter(|run| !runs::is_viewer(run, &self.signals)).count() > 1 {
            return;
        }
        for run in &command.resolution.invocations {
            let targets = if is_refused || run.remote { Vec::new() } else { effects_of_run(run, command.host) };
            for watch in watches.iter_mut() {
                // A command's own output file is written before it ends.
                watch.note_changes(&targets, command.host);
                for (way, attempts) in &mut watch.ways {
                    for (wanted, attempt) in programs(way).zip(attempts) {
                        let is_in_place = wanted.folder == command.host.project() || wanted.folder == run.folder;
                        if is_in_place
                            && is_run_of(wanted, run, &self.signals)
                            && !(is_refused && *attempt == Attempt::Passed)
                        {
                            *attempt = runs::attempt(record, command, run, &self.signals);
                        }
                    }
                }
            }
        }
    }
}

impl<'a> Watch<'a> {
    fn new(gate: ActiveGate, host: &'a dyn Host) -> Self {
        let way = |text: &String| {
            let command = Command::new(text, host);
            let attempts = programs(&command).map(|_| Attempt::None).collect();
            (command, attempts)
        };
        Watch { ways: gate.when.run.iter().map(way).collect(), gate, changed: None }
    }

    fn note_changes(&mut self, targets: &[Target], host: &dyn Host) {
        if let Some(path) = covered_change(targets, &self.gate.when, host) {
            self.changed = Some(path.to_owned());
            self.ways.iter_mut().for_each(|(_, attempts)| attempts.fill(Attempt::None));
        }
    }

    fn unmet(self, host: &dyn Host) -> Option<Unmet> {
        let changed = self.changed?;
        let shortfall = |attempts: &[Attempt]| attempts.iter().copied().find(|attempt| *attempt != Attempt::Passed);
        let shortfalls = self.ways.iter().map(|(_, attempts)| shortfall(attempts)).collect::<Option<Vec<_>>>()?;
        let tried = shortfalls.iter().position(|attempt| *attempt != Attempt::None).unwrap_or(0);
        Some(Unmet {
            changed: excerpt(changed.strip_prefix(&format!("{}/", host.project())).unwrap_or(&changed)),
            command: self.ways.get(tried)?.0.text().to_owned(),
            attempt: shortfalls[tried],
            only_warns: self.gate.level == Level::Warn
                || matches!(shortfalls[tried], Attempt::Running | Attempt::Refused),
            id: self.gate.id,
            reason: self.gate.when.reason,
        })
    }
}

/// The programs that do a gate's work: `cd web && npx vitest` asks for vitest.
fn programs<'c>(command: &'c Command<'_>) -> impl Iterator<Item = &'c Invocation> {
    let does_work = |run: &&Invocation| !run.is_wrapper && !matches!(&*run.program, "" | "cd" | "export" | "set");
    command.resolution.invocations.iter().map(|run| &**run).filter(does_work)
}
