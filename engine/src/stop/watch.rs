//! Whether one gate is armed, and whether what it needs has been done since.

use super::ruling::{Attempt, Need, Unmet, excerpt};
use super::same_command::is_run_of;
use super::signals::Signals;
use crate::command::Command;
use crate::guard::{Step, covered, uncommitted_paths};
use crate::host::Host;
use crate::paths::is_within;
use crate::rules::Active;
use crate::rules::format::{CallPattern, Condition, Gate, Level};
use crate::shell::{Invocation, is_known, readable};
use crate::wildcard;

/// One gate, followed through a turn or a session.
pub struct Watch<'a> {
    pub gate: Active<Gate>,
    host: &'a dyn Host,
    after: Vec<Condition>,
    before: Vec<Condition>,
    needs_call: Vec<Condition>,
    /// For each command that meets the gate, the programs in it and how each has gone since the gate was armed.
    ways: Vec<(Command<'a>, Vec<Outcome>)>,
    changed: Option<String>,
    /// The call that armed it.
    called: Option<String>,
    has_needed_change: bool,
    /// The paths that the needed calls named. `None` while there has been no such call.
    needed_calls: Option<Vec<String>>,
}

#[derive(Clone)]
pub enum Outcome {
    Past(Attempt),
    /// It is on the line that is about to run.
    Pending(Box<Invocation>),
}

impl<'a> Watch<'a> {
    pub fn new(gate: Active<Gate>, host: &'a dyn Host) -> Self {
        let way = |text: &String| {
            let command = Command::new(text, host);
            let outcomes = programs(&command).map(|_| Outcome::Past(Attempt::None)).collect();
            (command, outcomes)
        };
        let conditions = |patterns: &[CallPattern]| patterns.iter().map(CallPattern::condition).collect();
        Watch {
            ways: gate.when.run.iter().map(way).collect(),
            after: conditions(&gate.when.after),
            before: conditions(&gate.when.before),
            needs_call: conditions(&gate.when.needs_call),
            gate,
            host,
            changed: None,
            called: None,
            has_needed_change: false,
            needed_calls: None,
        }
    }

    pub fn note(
        &mut self,
        step: &Step<'_>,
        signals: &Signals,
        outcome: impl Fn(&Invocation) -> Outcome,
        has_acted: bool,
    ) {
        let outcome = || step.invocation().map(&outcome);
        let has_failed = || matches!(outcome(), Some(Outcome::Past(Attempt::Failed)));
        if has_acted {
            // A command's own output file is written before it ends.
            self.note_changes(step);
            if step.meets(&self.after).is_some() && step.is_in_project() && !has_failed() {
                self.called = Some(step.invocation().map_or_else(|| named(&self.gate.when.after), spelled));
                self.forget_runs();
            }
            if step.meets(&self.needs_call).is_some() && !has_failed() {
                self.needed_calls.get_or_insert_default().extend(step.named_paths());
            }
            // Each commit or release needs a change of its own.
            if self.changed.is_some() && self.has_needed_change && step.meets(&self.before).is_some() && !has_failed() {
                (self.changed, self.has_needed_change) = (None, false);
            }
        }
        let Some(run) = step.invocation() else { return };
        for (way, outcomes) in &mut self.ways {
            for (wanted, earlier) in programs(way).zip(outcomes) {
                let Some(outcome) = is_wanted(wanted, run, self.host, signals).then(outcome).flatten() else {
                    continue;
                };
                // A pass stands against a run that was refused, or is yet to come.
                let is_news = has_acted && matches!(outcome, Outcome::Past(_));
                if is_news || !matches!(earlier, Outcome::Past(Attempt::Passed)) {
                    *earlier = outcome;
                }
            }
        }
    }

    fn note_changes(&mut self, step: &Step<'_>) {
        let (Gate { changed, unless_changed, needs_change, after, same_file, .. }, changes) =
            (&self.gate.when, step.changes());
        if changes.is_empty() {
            return;
        }
        self.has_needed_change |= !covered(&changes, needs_change, &[], self.host).is_empty();
        // With no paths named, any change in the project makes an earlier run stale.
        let everything = ["**".to_owned()];
        let watched = if changed.is_empty() && after.is_empty() { &everything[..] } else { changed };
        let Some(last) = covered(&changes, watched, unless_changed, self.host).pop() else { return };
        let keeps_calls = changed.is_empty() || *same_file;
        self.changed = (!changed.is_empty()).then(|| last.path.clone());
        let calls = self.needed_calls.take().filter(|_| keeps_calls);
        self.forget_runs();
        self.needed_calls = calls;
    }

    fn forget_runs(&mut self) {
        self.ways.iter_mut().for_each(|(_, outcomes)| outcomes.fill(Outcome::Past(Attempt::None)));
        self.needed_calls = None;
    }

    /// If the gate is before `step`, the paths that this is about.
    pub fn holds(&self, step: &Step<'_>, signals: &Signals) -> Option<Vec<String>> {
        step.meets(&self.before).filter(|_| step.is_in_project() && !self.is_met_by(step, signals))
    }

    /// A gate never holds what it asks for.
    fn is_met_by(&self, step: &Step<'_>, signals: &Signals) -> bool {
        let is_run = |run: &Invocation| {
            self.ways.iter().flat_map(|(way, _)| programs(way)).any(|it| is_wanted(it, run, self.host, signals))
        };
        step.invocation().is_some_and(is_run)
            || step.meets(&self.needs_call).is_some()
            || !covered(&step.changes(), &self.gate.when.needs_change, &[], self.host).is_empty()
    }

    /// `held` is the step that the gate is before, which is about `paths`.
    pub fn unmet(&self, held: Option<&Step<'_>>, paths: &[String]) -> Option<Unmet> {
        let (gate, project) = (&self.gate.when, format!("{}/", self.host.project()));
        let short = |path: &str| excerpt(path.strip_prefix(&project).unwrap_or(path));
        if (!gate.changed.is_empty() && self.changed.is_none()) || (!gate.after.is_empty() && self.called.is_none()) {
            return None;
        }
        let is_named = |path: &String| {
            self.needed_calls.iter().flatten().any(|named| wildcard::matches(named, path) || named == path)
        };
        let unnamed = paths.iter().find(|path| gate.same_file && !is_named(path));
        let lacks_change = || match &uncommitted_paths(&gate.needs_change, &[], self.host)[..] {
            [] => !self.has_needed_change,
            changed => held.is_some_and(|step| step.commits_without(changed)),
        };
        let (need, attempt) = if let Some((command, attempt)) = self.shortfall(held) {
            (Need::Run(command.to_owned()), attempt)
        } else if !gate.needs_change.is_empty() && lacks_change() {
            (Need::Change(gate.needs_change.join(" or ")), Attempt::None)
        } else if !gate.needs_call.is_empty() && (self.needed_calls.is_none() || unnamed.is_some()) {
            let file = unnamed.map(|path| format!(" for {}", short(path))).unwrap_or_default();
            (Need::Call(named(&gate.needs_call) + &file), Attempt::None)
        } else if !gate.needs_work() && held.is_some() {
            (Need::Request, Attempt::None)
        } else if !gate.needs_work() {
            let [unwanted, wanted] = [&gate.says, &gate.unless_says].map(|patterns| patterns.join("` or `"));
            let fault = if wanted.is_empty() { format!("matches `{unwanted}`") } else { format!("lacks `{wanted}`") };
            (Need::Words(fault), Attempt::None)
        } else {
            return None;
        };
        let causes = [
            self.changed.as_ref().map(|path| format!("{} changed", short(path))),
            self.called.as_ref().map(|call| format!("{call} was called")),
            (!gate.says.is_empty() && gate.needs_work()).then(|| "the final message makes a claim".to_owned()),
        ];
        Some(Unmet {
            id: self.gate.id.clone(),
            reason: gate.reason.clone(),
            cause: causes.into_iter().flatten().collect::<Vec<_>>().join(", "),
            need,
            attempt,
            only_warns: self.gate.level == Level::Warn || matches!(attempt, Attempt::Running | Attempt::Refused),
        })
    }

    /// Unless one of the commands has passed: the one that was tried, or else the first, and how it went.
    fn shortfall(&self, held: Option<&Step<'_>>) -> Option<(&str, Attempt)> {
        let attempt = |outcome: &Outcome| match outcome {
            Outcome::Past(attempt) => *attempt,
            Outcome::Pending(run) if held.is_some_and(|step| step.waits_for(run)) => Attempt::Passed,
            Outcome::Pending(_) => Attempt::Unclear,
        };
        let shortfall = |outcomes: &[Outcome]| outcomes.iter().map(attempt).find(|it| *it != Attempt::Passed);
        let shortfalls = self.ways.iter().map(|(_, outcomes)| shortfall(outcomes)).collect::<Option<Vec<_>>>()?;
        let tried = shortfalls.iter().position(|attempt| *attempt != Attempt::None).unwrap_or(0);
        Some((self.ways.get(tried)?.0.text(), shortfalls[tried]))
    }
}

/// A run in another project does not count. One above this project may reach into it, as `make -C` does.
fn is_wanted(wanted: &Invocation, run: &Invocation, host: &dyn Host, signals: &Signals) -> bool {
    let (project, folder) = (host.project(), &*run.folder);
    let is_near = !is_known(folder) || is_within(folder, project) || is_within(project, folder);
    ((wanted.folder == project && is_near) || wanted.folder == folder) && is_run_of(wanted, run, signals)
}

/// The programs that do a gate's work: `cd web && npx vitest` asks for vitest.
pub fn programs<'c>(command: &'c Command<'_>) -> impl Iterator<Item = &'c Invocation> {
    let does_work = |run: &&Invocation| !run.is_wrapper && !matches!(&*run.program, "" | "cd" | "export" | "set");
    command.resolution.invocations.iter().map(|run| &**run).filter(does_work)
}

fn named(patterns: &[CallPattern]) -> String {
    patterns.iter().map(|pattern| format!("`{pattern}`")).collect::<Vec<_>>().join(" or ")
}

/// The program and its subcommands, without what may be a message or a secret.
fn spelled(run: &Invocation) -> String {
    format!("`{}`", readable(&[std::slice::from_ref(&run.program), &run.arguments.subcommands].concat().join(" ")))
}
