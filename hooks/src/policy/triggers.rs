//! The checks and notes that are due. Those of a project count only once it is trusted.

use std::collections::BTreeSet;

use checkrein_engine::binary::rules::{Active, DueCheck, Moment, Note};
use checkrein_engine::{Host, ToolCall};

use super::Policy;
use super::trust::{Pins, Trust};

impl Policy {
    pub(super) fn own_checks_after(&mut self, call: &ToolCall, host: &dyn Host) -> Vec<DueCheck> {
        let due = self.guard().checks_after(call, host);
        self.runnable(due)
    }

    /// A worktree inside its checkout has each check twice.
    fn runnable(&mut self, mut due: Vec<DueCheck>) -> Vec<DueCheck> {
        let mut seen = BTreeSet::new();
        due.retain(|DueCheck { check, .. }| {
            self.trusts(check.source) && seen.insert((check.id.clone(), check.when.run.clone()))
        });
        due
    }

    pub fn checks_at(&mut self, moment: Moment, host: &dyn Host) -> Vec<(String, DueCheck)> {
        let due = self.guard().checks_at(moment, host);
        self.runnable(due).into_iter().map(|due| (host.project().to_owned(), due)).collect()
    }

    pub fn notes_at(&mut self, moment: Moment) -> Vec<String> {
        let notes = self.guard().notes_at(moment);
        self.said(notes)
    }

    pub fn notes_for(&mut self, prompt: &str) -> Vec<String> {
        let notes = self.guard().notes_for(prompt);
        self.said(notes)
    }

    fn said(&mut self, notes: Vec<Active<Note>>) -> Vec<String> {
        let trusted = notes.into_iter().filter(|note| self.trusts(note.source));
        let mut seen = BTreeSet::new();
        let texts = trusted.map(|note| format!("checkrein note {}: {}", note.id, note.when.say.trim()));
        texts.filter(|text| seen.insert(text.clone())).collect()
    }

    /// `source` is the number of a set of rules. A project that is not trusted is named to the person.
    fn trusts(&mut self, source: usize) -> bool {
        let Some(layer) = self.layer_of(source).filter(|layer| !layer.is_trusted) else { return true };
        let state = match Pins::load().map_or(Trust::Never, |pins| pins.trust_in(layer)) {
            Trust::Current => return true,
            Trust::Changed => "has changed since you trusted it",
            Trust::Never => "is not trusted",
        };
        let folder = layer.folder.display();
        let notice = format!("{folder} {state}, so its checks and notes are off. Review it with `checkrein trust`.");
        if !self.awaiting_trust.contains(&notice) {
            self.awaiting_trust.push(notice);
        }
        false
    }
}
