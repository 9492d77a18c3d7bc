//! Whether each gate's command has passed since the last change that the gate covers.

use super::ruling::{Attempt, Unmet, excerpt};
use super::same_command::is_run_of;
use super::{Action, Call, Judge, Status, Turn, runs};
use crate::command::Command;
use crate::guard::{ActiveGate, Guard, Level, changed_files};
use crate::host::{FileKind, Host};
use crate::paths;
use crate::shell::Invocation;

/// The place where a call ran, whose folder may no longer be the current one.
struct Then<'a> {
    host: &'a dyn Host,
    folder: String,
}

impl Host for Then<'_> {
    fn folder(&self) -> &str {
        &self.folder
    }

    fn project(&self) -> &str {
        self.host.project()
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.host.variable(name)
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        self.host.file_kind(path)
    }
}

/// One gate, followed through a turn.
struct Watch<'a> {
    gate: ActiveGate,
    /// For each command that meets the gate, the programs in it and how each has gone since the change.
    ways: Vec<(Command<'a>, Vec<Attempt>)>,
    changed: Option<String>,
}

impl Judge {
    pub fn unmet_gates(&self, turn: &Turn<'_>, guard: &Guard, host: &dyn Host) -> Vec<Unmet> {
        let root = Then { host, folder: host.project().to_owned() };
        let mut watches: Vec<Watch<'_>> = guard.gates().into_iter().map(|gate| Watch::new(gate, &root)).collect();
        if watches.is_empty() {
            return Vec::new();
        }
        for call in turn.calls_of_work() {
            match &call.action {
                Action::Shell { command, folder } => {
                    let then = Then { host, folder: paths::absolute(host.folder(), folder.as_deref().unwrap_or(".")) };
                    self.follow(call, &Command::new(command, &then), &mut watches);
                }
                Action::Change(changes) if !matches!(call.status, Status::Failed | Status::Refused) => {
                    let paths: Vec<_> = changes.iter().map(|change| change.path.clone()).collect();
                    self.follow(
                        call,
                        &Command::file_change(&call.tool, &paths, &[(None, String::new())], host),
                        &mut watches,
                    );
                }
                _ => {}
            }
        }
        watches.into_iter().filter_map(|watch| watch.unmet(host)).collect()
    }

    fn follow(&self, call: &Call, command: &Command<'_>, watches: &mut [Watch<'_>]) {
        let is_refused = call.status == Status::Refused;
        // A longer line may have been refused for another of its parts.
        if is_refused && programs(command).filter(|run| !runs::is_viewer(run, &self.signals)).count() > 1 {
            return;
        }
        for run in &command.resolution.invocations {
            for watch in watches.iter_mut() {
                // A command's own output file is written before it ends.
                if let Some(path) = changed_files(run, command.host, &watch.gate.when).pop().filter(|_| !is_refused) {
                    watch.changed = Some(path);
                    watch.ways.iter_mut().for_each(|(_, attempts)| attempts.fill(Attempt::None));
                }
                for (way, attempts) in &mut watch.ways {
                    for (wanted, attempt) in programs(way).zip(attempts) {
                        let is_in_place = wanted.folder == command.host.project() || wanted.folder == run.folder;
                        if is_in_place
                            && is_run_of(wanted, run, &self.signals)
                            && !(is_refused && *attempt == Attempt::Passed)
                        {
                            *attempt = runs::attempt(call, command, run, &self.signals);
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
