//! Whether each gate's command has passed since the last change that the gate covers.

use super::ruling::{Attempt, Unmet, excerpt};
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
        for call in turn.calls().filter(|call| call.status != Status::Refused) {
            match &call.action {
                Action::Shell { command, folder } => {
                    let then = Then { host, folder: paths::absolute(host.folder(), folder.as_deref().unwrap_or(".")) };
                    self.follow(call, &Command::new(command, &then), &mut watches);
                }
                Action::Change(changes) if call.status != Status::Failed => {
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
        for run in &command.resolution.invocations {
            for watch in watches.iter_mut() {
                // A command's own output file is written before it ends.
                if let Some(path) = changed_files(run, command.host, &watch.gate.when).pop() {
                    watch.changed = Some(path);
                    watch.ways.iter_mut().for_each(|(_, attempts)| attempts.fill(Attempt::None));
                }
                for (way, attempts) in &mut watch.ways {
                    for (wanted, attempt) in programs(way).zip(attempts) {
                        let is_in_place = wanted.folder == command.host.project() || wanted.folder == run.folder;
                        if is_in_place && is_run_of(wanted, run) {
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
            only_warns: self.gate.level == Level::Warn,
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

/// The same program, with at least the wanted arguments and options.
fn is_run_of(wanted: &Invocation, run: &Invocation) -> bool {
    let arguments = |run: &'_ Invocation| -> Vec<String> {
        run.words.iter().skip(1).map(|word| word.text.trim_start_matches("./").to_owned()).collect()
    };
    let mut given = arguments(run);
    if run.program != wanted.program {
        // `bash check.sh` and `python -m pytest`.
        let interprets = run.arguments.grammar.runs.is_some() && !run.is_wrapper;
        match given.iter().position(|word| !word.starts_with('-')) {
            Some(at) if interprets && paths::file_name(&given[at]) == wanted.program => drop(given.drain(..=at)),
            _ => return false,
        }
    }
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
        let is_subcommand = wanted_words.first() == Some(first);
        found.filter(|at| !is_subcommand || could_be_first(*at)).is_some_and(|at| {
            let mut rest = given[at + 1..].iter();
            operands.all(|operand| rest.any(|word| word == operand))
        })
    });
    has_operands
        && wanted_words.iter().filter(is_option).all(has_option)
        && (runs::is_idle(wanted) || !runs::is_idle(run))
}
