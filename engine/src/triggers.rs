//! The checks and notes that are due after a call, at a moment, or at the person's message.

use crate::call::ToolCall;
use crate::guard::{Guard, covered, each_step, uncommitted_paths};
use crate::host::Host;
use crate::rules::Active;
use crate::rules::format::{CallPattern, CommandCheck, Moment, Note};
use crate::rules::patterns::Patterns;

pub struct DueCheck {
    pub check: Active<CommandCheck>,
    /// The changed paths that it covers.
    pub files: Vec<String>,
}

impl Guard {
    /// `call` has just succeeded.
    pub fn checks_after(&self, call: &ToolCall, host: &dyn Host) -> Vec<DueCheck> {
        let checks = self.rules().checks().into_iter().filter(|check| check.when.at.is_empty());
        let mut all: Vec<_> =
            checks.map(|check| (check.when.after.is_empty(), DueCheck { check, files: Vec::new() })).collect();
        if all.is_empty() {
            return Vec::new();
        }
        each_step(call, host, |step| {
            let changes = step.written_files();
            for (is_called, DueCheck { check, files }) in &mut all {
                let CommandCheck { changed, unless_changed, after, .. } = &check.when;
                let after: Vec<_> = after.iter().map(CallPattern::condition).collect();
                *is_called = *is_called || (step.meets(&after).is_some() && step.is_in_project());
                for target in covered(&changes, changed, unless_changed, host) {
                    if !files.contains(&target.path) {
                        files.push(target.path.clone());
                    }
                }
            }
        });
        all.into_iter().filter(|(is_called, due)| *is_called && due.has_files()).map(|(_, due)| due).collect()
    }

    /// Here `changed` is about all that differs from the last commit, so it sees what a script did.
    pub fn checks_at(&self, moment: Moment, host: &dyn Host) -> Vec<DueCheck> {
        let due = |check: Active<CommandCheck>| {
            let CommandCheck { changed, unless_changed, .. } = &check.when;
            let paths = if changed.is_empty() { Vec::new() } else { uncommitted_paths(changed, unless_changed, host) };
            DueCheck { files: paths, check }
        };
        let checks = self.rules().checks().into_iter().filter(|check| check.when.at.contains(&moment));
        checks.map(due).filter(DueCheck::has_files).collect()
    }

    pub fn notes_at(&self, moment: Moment) -> Vec<Active<Note>> {
        self.rules().notes().into_iter().filter(|note| note.when.is_due_at(moment)).collect()
    }

    pub fn notes_for(&self, prompt: &str) -> Vec<Active<Note>> {
        let patterns = Patterns::default();
        self.rules().notes().into_iter().filter(|note| patterns.any_in_prose(&note.when.prompt, prompt)).collect()
    }
}

impl DueCheck {
    fn has_files(&self) -> bool {
        self.check.when.changed.is_empty() || !self.files.is_empty()
    }
}
