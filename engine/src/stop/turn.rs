//! A turn that has just ended.

use super::{BackgroundTask, Baseline, CallRecord, Entry, Status};
use crate::call::Action;

/// For each turn of the person's.
pub const MOST_PUSHES: u32 = 3;
/// Tells a gate's push from any other in a transcript.
pub const GATE_MARK: &str = "The turn cannot end yet";

pub struct Turn<'a> {
    /// The conversation so far, or as much of its end as was read.
    pub entries: &'a [Entry],
    pub final_text: &'a str,
    pub background: Vec<BackgroundTask>,
    pub baseline: Option<Baseline>,
    pub is_subagent: bool,
}

impl<'a> Turn<'a> {
    pub fn new(entries: &'a [Entry], final_text: &'a str) -> Self {
        Turn { entries, final_text, background: Vec::new(), baseline: None, is_subagent: false }
    }

    /// A turn as a transcript alone records it.
    pub fn recorded(entries: &'a [Entry]) -> Self {
        let task = |record: &CallRecord| match &record.call.action {
            Action::Shell { command, .. } => BackgroundTask::Command(command.clone()),
            _ => BackgroundTask::Due,
        };
        let turn = Turn::new(entries, "");
        // The task's end is in a later turn, or nowhere.
        let background = turn.calls().filter(|record| record.status == Status::Running).map(task).collect();
        Turn { final_text: turn.last_words().unwrap_or(""), background, ..turn }
    }

    /// What has happened since the turn opened.
    pub fn own_entries(&self) -> &'a [Entry] {
        &self.entries[self.entries.iter().rposition(Entry::opens_turn).map_or(0, |at| at + 1)..]
    }

    /// What the agent said after its last piece of work. Ticking off a task is not one.
    pub fn last_words(&self) -> Option<&'a str> {
        let is_bookkeeping =
            |entry: &&Entry| matches!(entry, Entry::Call(record) if matches!(record.call.action, Action::Tasks { .. }));
        match self.own_entries().iter().rev().find(|entry| !is_bookkeeping(entry))? {
            Entry::Said(text) | Entry::ClientText(text) => Some(text),
            _ => None,
        }
    }

    /// The person's messages.
    pub fn typed(&self) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
        self.entries.iter().filter_map(|entry| if let Entry::Typed(text) = entry { Some(&**text) } else { None })
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &'a CallRecord> + use<'a> {
        calls_in(self.own_entries())
    }

    /// Also what came before a notice that a background task has ended.
    pub fn since_typed(&self) -> &'a [Entry] {
        self.entries.rsplit(|entry| matches!(entry, Entry::Typed(_))).next().unwrap_or_default()
    }

    /// Where the work that gates cover begins, if that was read. A message of the person's does not start it afresh
    /// unless the turn before came to its end. Nor does a notice, since the stop before that was not held, unless a
    /// gate had already used up its pushes.
    pub fn start_of_work(&self) -> Option<usize> {
        let is_from_gate = |entry: &&Entry| matches!(entry, Entry::Push(text) if text.contains(GATE_MARK));
        let starts_work = |at: &usize| {
            let before = &self.entries[..*at];
            match &self.entries[*at] {
                Entry::Typed(_) => !is_cut_short(before),
                Entry::Notice => {
                    let earlier = before.iter().rev().take_while(|entry| !matches!(entry, Entry::Typed(_)));
                    earlier.filter(is_from_gate).count() >= MOST_PUSHES as usize
                }
                _ => false,
            }
        };
        (0..self.entries.len()).rfind(starts_work)
    }

    pub fn all_calls(entries: &'a [Entry]) -> impl Iterator<Item = &'a CallRecord> {
        calls_in(entries)
    }

    pub fn calls_of_work(&self) -> impl Iterator<Item = &'a CallRecord> + use<'a> {
        calls_in(&self.entries[self.start_of_work().unwrap_or(0)..])
    }

    /// The names of the tools that it called, each once.
    pub fn tools(&self) -> Vec<&'a str> {
        const MOST: usize = 30;
        let names: std::collections::BTreeSet<&str> = self.calls().map(|record| &*record.call.name).collect();
        names.into_iter().take(MOST).collect()
    }

    /// Pushes divide a turn into rounds. For each, latest first, whether it had a tool call.
    pub fn rounds(&self) -> Vec<bool> {
        let rounds = self.own_entries().split(|entry| matches!(entry, Entry::Push(_))).rev().enumerate();
        let last = rounds.clone().count() - 1;
        // Hooks that push at the same stop leave one entry each, with nothing between.
        let real = rounds.filter(|(age, round)| *age == 0 || *age == last || !round.is_empty());
        real.map(|(_, round)| calls_in(round).next().is_some()).collect()
    }
}

/// Whether the last turn in `entries` never came to a stop at which its gates could hold it.
fn is_cut_short(entries: &[Entry]) -> bool {
    match entries.iter().rfind(|entry| !matches!(entry, Entry::Compaction | Entry::Notice)) {
        Some(Entry::Steering | Entry::Interruption | Entry::ClientText(_) | Entry::Typed(_)) => true,
        Some(Entry::Call(record)) => matches!(record.status, Status::Refused | Status::Unknown),
        _ => false,
    }
}

fn calls_in(entries: &[Entry]) -> impl DoubleEndedIterator<Item = &CallRecord> {
    entries.iter().filter_map(|entry| if let Entry::Call(record) = entry { Some(record) } else { None })
}
