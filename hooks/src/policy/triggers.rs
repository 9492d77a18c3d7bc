//! The checks and notes that are due. Those of a project count only once it is trusted.

use checkrein_engine::binary::rules::{Active, DueCheck, Moment, Note};
use checkrein_engine::{Host, ToolCall};

use super::Policy;
use super::trust::{Pins, Trust};

impl Policy {
    pub(super) fn own_checks_after(&mut self, call: &ToolCall, host: &dyn Host) -> Vec<DueCheck> {
        let due = self.guard().checks_after(call, host);
        due.into_iter().filter(|due| self.trusts(due.check.source)).collect()
    }

    pub fn checks_at(&mut self, moment: Moment, host: &dyn Host) -> Vec<(String, DueCheck)> {
        let due = self.guard().checks_at(moment, host).into_iter();
        due.filter(|due| self.trusts(due.check.source)).map(|due| (host.project().to_owned(), due)).collect()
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
        trusted.map(|note| format!("checkrein note {}: {}", note.id, note.when.say.trim())).collect()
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
