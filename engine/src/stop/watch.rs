//! Whether one gate is armed, and whether what it needs has been done since.

use super::ruling::{Attempt, Need, Unmet, excerpt};
use super::runs::programs;
use super::same_command::{is_run_of, is_whole_run};
use super::trees;
use crate::command::Command;
use crate::guard::{Step, Target, covered, uncommitted_paths};
use crate::host::Host;
use crate::rules::Active;
use crate::rules::format::{CallPattern, Condition, Effect, Gate, Level};
use crate::rules::patterns::Patterns;
use crate::shell::{Invocation, readable};
use crate::{paths, wildcard};

/// One gate, followed through a turn or a session.
pub struct Watch<'a> {
    pub gate: Active<Gate>,
    host: &'a dyn Host,
    after: Vec<Condition>,
    before: Vec<Condition>,
    needs_call: Vec<Condition>,
    /// For each command that meets the gate, the programs in it and how each has gone since the gate was armed.
    ways: Vec<(Command<'a>, Vec<Outcome>)>,
    /// The paths that armed it, the latest last.
    pub changed: Vec<String>,
    /// What has been removed, and not written since.
    pub removed: Vec<String>,
    /// The outcomes from before a `git stash`. A run while the changes are set aside says nothing about them.
    before_stash: Option<Vec<Vec<Outcome>>>,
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
            changed: Vec::new(),
            removed: Vec::new(),
            before_stash: None,
            called: None,
            has_needed_change: false,
            needed_calls: None,
        }
    }

    pub fn note(&mut self, step: &Step<'_>, outcome: impl Fn(&Invocation) -> Outcome, has_acted: bool, output: &str) {
        let outcome = || step.invocation().map(&outcome);
        let has_failed = || matches!(outcome(), Some(Outcome::Past(Attempt::Failed)));
        if has_acted {
            // A command's own output file is written before it ends.
            self.note_changes(&step.changes());
            if step.meets(&self.after).is_some() && step.is_in_project() && !has_failed() {
                self.called = Some(step.invocation().map_or_else(|| format!("`{}`", step.tool), spelled));
                self.forget_runs();
            }
            let counts = || match &self.gate.when.unless_prints[..] {
                [] => !has_failed(),
                patterns => !Patterns::default().any_in_prose(patterns, output),
            };
            if step.meets(&self.needs_call).is_some() && counts() {
                self.needed_calls.get_or_insert_default().extend(step.named_paths());
            }
            // Each commit or release needs a change of its own.
            if !self.changed.is_empty() && self.has_needed_change && step.meets(&self.before).is_some() && !has_failed()
            {
                (self.changed, self.has_needed_change) = (Vec::new(), false);
            }
        }
        match step.invocation() {
            Some(run) if has_acted && run.program == "git" && run.arguments.subcommand() == "stash" => {
                self.note_stash(run)
            }
            Some(run) => self.note_run(run, outcome, has_acted),
            None => {}
        }
    }

    fn note_stash(&mut self, run: &Invocation) {
        let words: Vec<_> = run.arguments.positional().skip(1).collect();
        match words[..] {
            [] | ["push"] | ["save", ..] if !run.arguments.has("--keep-index --staged --patch") => {
                self.before_stash = Some(self.ways.iter().map(|(_, outcomes)| outcomes.clone()).collect());
            }
            ["pop" | "apply", ..] => {
                for ((_, outcomes), earlier) in self.ways.iter_mut().zip(self.before_stash.take().unwrap_or_default()) {
                    *outcomes = earlier;
                }
            }
            _ => {}
        }
    }

    fn note_run(&mut self, run: &Invocation, outcome: impl Fn() -> Option<Outcome>, has_acted: bool) {
        let mut ways = std::mem::take(&mut self.ways);
        for (wanted, earlier) in ways.iter_mut().flat_map(|(way, outcomes)| programs(way).zip(outcomes)) {
            let Some(mut outcome) = self.asks_for(wanted, run).then(&outcome).flatten() else { continue };
            let is_part = self.gate.when.whole_suite
                && !(is_whole_run(wanted, run) && trees::folder_of(run) == trees::folder_of(wanted));
            if is_part && !matches!(outcome, Outcome::Past(Attempt::Failed)) {
                outcome = Outcome::Past(Attempt::Partial);
            }
            // A pass stands against a run that was refused, is only of a part, or is yet to come.
            let is_news = has_acted && matches!(outcome, Outcome::Past(attempt) if attempt != Attempt::Partial);
            if is_news || !matches!(earlier, Outcome::Past(Attempt::Passed)) {
                *earlier = outcome;
            }
        }
        self.ways = ways;
    }

    /// A gate that names no folder takes a run anywhere in the project's own tree.
    fn asks_for(&self, wanted: &Invocation, run: &Invocation) -> bool {
        let is_in_place = || {
            let (named, folder) = (trees::folder_of(wanted), trees::folder_of(run));
            if named == self.host.project() {
                trees::checks_project(run, &folder, self.changed.last().map(String::as_str), self.host)
            } else {
                named == folder
            }
        };
        is_run_of(wanted, run) && is_in_place()
    }

    pub fn follows_changes(&self) -> bool {
        let Gate { changed, after, needs_change, .. } = &self.gate.when;
        !changed.is_empty() || !needs_change.is_empty() || (after.is_empty() && self.gate.when.needs_work())
    }

    pub fn note_changes(&mut self, changes: &[&Target]) {
        if changes.is_empty() {
            return;
        }
        for Target { effect, path, .. } in changes {
            self.removed.retain(|removed| !paths::is_within(path, removed));
            self.removed.extend(matches!(effect, Effect::Remove | Effect::RemoveTree).then(|| path.clone()));
        }
        let Gate { changed, unless_changed, needs_change, after, same_file, .. } = &self.gate.when;
        self.has_needed_change |= !covered(changes, needs_change, &[], self.host).is_empty();
        // With no paths named, any change in the project makes an earlier run stale.
        let everything = ["**".to_owned()];
        let watched = if changed.is_empty() && after.is_empty() { &everything[..] } else { changed };
        let mut changes = covered(changes, watched, unless_changed, self.host);
        changes.retain(|target| !trees::is_in_other_worktree(&target.path, self.host));
        if changes.is_empty() {
            return;
        }
        let keeps_calls = changed.is_empty() || *same_file;
        self.changed.extend(changes.iter().filter(|_| !changed.is_empty()).map(|target| target.path.clone()));
        let calls = self.needed_calls.take().filter(|_| keeps_calls);
        self.forget_runs();
        self.needed_calls = calls;
    }

    fn forget_runs(&mut self) {
        self.ways.iter_mut().for_each(|(_, outcomes)| outcomes.fill(Outcome::Past(Attempt::None)));
        (self.needed_calls, self.before_stash) = (None, None);
    }

    /// If the gate is before `step`, the paths that this is about.
    pub fn holds(&self, step: &Step<'_>) -> Option<Vec<String>> {
        step.meets(&self.before).filter(|_| step.is_in_project() && !self.is_met_by(step))
    }

    /// A gate never holds what it asks for.
    fn is_met_by(&self, step: &Step<'_>) -> bool {
        let is_run =
            |run: &Invocation| self.ways.iter().flat_map(|(way, _)| programs(way)).any(|it| self.asks_for(it, run));
        step.invocation().is_some_and(is_run)
            || step.meets(&self.needs_call).is_some()
            || !covered(&step.changes(), &self.gate.when.needs_change, &[], self.host).is_empty()
    }

    /// `held` is the step that the gate is before, which is about `paths`.
    pub fn unmet(&self, held: Option<&Step<'_>>, paths: &[String]) -> Option<Unmet> {
        let (gate, project) = (&self.gate.when, format!("{}/", self.host.project()));
        let short = |path: &str| excerpt(path.strip_prefix(&project).unwrap_or(path));
        if (!gate.changed.is_empty() && self.changed.is_empty()) || (!gate.after.is_empty() && self.called.is_none()) {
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
            self.changed.last().map(|path| format!("{} changed", short(path))),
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

/// Tables of conditions are long, and are named only if nothing plainer would do.
fn named(patterns: &[CallPattern]) -> String {
    let is_text = |pattern: &CallPattern| matches!(pattern, CallPattern::Text(_));
    let shown = patterns.iter().filter(|pattern| is_text(pattern) || !patterns.iter().any(is_text));
    shown.map(|pattern| format!("`{pattern}`")).collect::<Vec<_>>().join(" or ")
}

/// The program and its subcommands, without what may be a message or a secret.
fn spelled(run: &Invocation) -> String {
    format!("`{}`", readable(&[std::slice::from_ref(&run.program), &run.arguments.subcommands].concat().join(" ")))
}
