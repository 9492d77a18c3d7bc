//! What the readers write into: it joins results to calls, cuts turns, and counts what could not be read.

use std::collections::HashMap;

use checkrein_engine::binary::stop::{CallRecord, Entry, Status};
use checkrein_engine::{Action, ToolCall};

use super::listener::{Extent, Listener, Scope, SessionInfo, Stamp, StampedTurn};
use super::tally::Tally;
use super::typed::{self, wording::Wording};
use crate::json::{Json, Object};
use crate::sys::text;

const OUTPUT_KEPT: usize = 4096;

/// Knows one client's records.
pub trait Reader {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind;
}

/// What kind of record a reader was given.
pub enum RecordKind {
    /// In the person's name, whoever wrote it.
    Prompt,
    /// In the person's name, but its words are not where we know them to be.
    UnknownPrompt,
    /// The agent's, or a tool's.
    Answer,
    Bookkeeping,
    Unknown,
}

pub fn pending(call: ToolCall) -> Entry {
    Entry::Call(CallRecord::new(call, Status::Unknown))
}

/// One session while it is being read. Without a listener it keeps every entry.
#[derive(Default)]
pub struct Builder<'a> {
    pub session: SessionInfo,
    pub tally: Tally,
    scope: Scope,
    listener: Option<&'a mut dyn Listener>,
    entries: Vec<Entry>,
    stamps: Vec<Stamp>,
    places: HashMap<String, usize>,
    now: Option<i64>,
    /// The places of calls whose results have no time of their own. They had ended by the next later record.
    unended: Vec<usize>,
    has_prompt: bool,
    has_answer: bool,
    has_unknown_prompt: bool,
    has_typed: bool,
}

impl<'a> Builder<'a> {
    pub fn new(session: SessionInfo, scope: Scope, listener: &'a mut dyn Listener) -> Self {
        Builder { session, scope, listener: Some(listener), ..Builder::default() }
    }

    /// A gate before a call holds a sub-agent too, so then a sub-agent's own file is read like any other.
    pub fn for_tail(extent: Extent) -> Self {
        Builder {
            scope: if extent == Extent::Session { Scope::Everything } else { Scope::Conversation },
            ..Builder::default()
        }
    }

    pub fn read(&mut self, reader: &mut dyn Reader, line: &[u8]) {
        let line = text::lossy(line);
        // A crash can leave zeros where the next record then follows.
        let line = line.trim_start_matches('\0').trim_ascii();
        match Object::parse(line) {
            Ok(record) => self.read_record(reader, &record),
            Err(_) => self.tally.torn_lines += usize::from(!line.is_empty()),
        }
    }

    pub fn read_record(&mut self, reader: &mut dyn Reader, record: &Object) {
        match reader.read(record, self) {
            RecordKind::Prompt => self.has_prompt = true,
            RecordKind::Answer => self.has_answer = true,
            RecordKind::Bookkeeping => {}
            RecordKind::UnknownPrompt => {
                self.has_unknown_prompt = true;
                self.tally.unknown_records += 1;
            }
            RecordKind::Unknown => self.tally.unknown_records += 1,
        }
    }

    pub fn progress(&mut self, bytes: u64) {
        if let Some(listener) = &mut self.listener {
            listener.progress(bytes);
        }
    }

    /// Whether anything but typed words is worth decoding.
    pub fn wants_answers(&self) -> bool {
        self.scope != Scope::Typed
    }

    pub fn wants_subagents(&self) -> bool {
        self.scope == Scope::Everything
    }

    /// Dates the entries that follow.
    pub fn at(&mut self, time: Json) {
        self.at_time(time.time());
    }

    pub fn at_time(&mut self, time: Option<i64>) {
        if time > self.now {
            for place in self.unended.drain(..) {
                if let Some(Entry::Call(record)) = self.entries.get_mut(place) {
                    record.ended = time;
                }
            }
        }
        self.now = time.or(self.now);
    }

    pub fn push(&mut self, mut entry: Entry) {
        if let Entry::Call(record) = &mut entry {
            record.began = self.now;
        }
        let is_typed = matches!(entry, Entry::Typed(_));
        self.has_typed |= is_typed;
        let is_wanted_session = !self.session.is_subagent || self.wants_subagents();
        if !is_wanted_session || !(is_typed || self.wants_answers()) {
            return;
        }
        if entry.opens_turn() {
            self.hand_over();
        }
        self.entries.push(if is_typed && self.session.is_subagent { Entry::Notice } else { entry });
        self.stamps.push(Stamp { time: self.now, call: String::new() });
    }

    /// A message in the person's name, which may be anything.
    pub fn prompt(&mut self, blocks: &[impl AsRef<str>], wording: &Wording) {
        match typed::read(blocks, wording) {
            typed::Content::Entry(entry) => self.push(entry),
            // A bare slash command that the client answered by itself opened no turn after all.
            typed::Content::LocalOutput => {
                self.entries.pop_if(|last| *last == Entry::Notice);
                self.stamps.truncate(self.entries.len());
            }
            typed::Content::Context => {}
        }
    }

    pub fn said(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.push(Entry::Said(text.to_owned()));
        }
    }

    /// Adds an entry, or replaces the one with the same id in this turn.
    pub fn put(&mut self, id: &str, entry: Entry) {
        match self.find(id) {
            Some(old) => *old = entry,
            None => self.push_named(id, entry),
        }
    }

    /// A call whose result is still to come. Some providers use one id for many calls.
    pub fn begin(&mut self, id: &str, call: ToolCall) {
        self.push_named(id, pending(call));
    }

    fn push_named(&mut self, id: &str, entry: Entry) {
        let place = self.entries.len();
        self.push(entry);
        if let Some(stamp) = self.stamps.get_mut(place).filter(|_| !id.is_empty()) {
            id.clone_into(&mut stamp.call);
            self.places.insert(id.to_owned(), place);
        }
    }

    fn find(&mut self, id: &str) -> Option<&mut Entry> {
        self.entries.get_mut(*self.places.get(id)?)
    }

    pub fn call(&mut self, id: &str) -> Option<&mut CallRecord> {
        if let Some(Entry::Call(call)) = self.find(id) { Some(call) } else { None }
    }

    /// Lets the id of a background task stand for the call that started it.
    pub fn alias(&mut self, task: &str, id: &str) {
        if let Some(place) = self.places.get(id).copied().filter(|_| !task.is_empty()) {
            self.places.insert(task.to_owned(), place);
        }
    }

    /// Records how a call stands, and what more it has printed.
    pub fn settle(&mut self, id: &str, status: Status, output: &str) {
        let Some(&place) = self.places.get(id) else { return };
        let Some(Entry::Call(record)) = self.entries.get_mut(place) else { return };
        record.status = status;
        record.began = self.stamps[place].time;
        record.ended = self.now.filter(|_| self.now > record.began);
        if record.ended.is_none() && record.began.is_some() {
            self.unended.push(place);
        }
        if matches!(record.call.action, Action::Shell { .. }) {
            let start_of_end = |text: &str| text.ceil_char_boundary(text.len().saturating_sub(OUTPUT_KEPT));
            record.output.push_str(&output[start_of_end(output)..]);
            record.output.drain(..start_of_end(&record.output));
        }
    }

    fn hand_over(&mut self) {
        if let Some(listener) = self.listener.as_mut().filter(|_| !self.entries.is_empty()) {
            listener.turn(StampedTurn { session: &self.session, entries: &self.entries, stamps: &self.stamps });
            self.entries.clear();
            self.stamps.clear();
            self.places.clear();
            self.unended.clear();
        }
    }

    /// Whether there were lines, and no part of a conversation in any of them.
    pub fn is_foreign(&self) -> bool {
        !self.has_prompt && !self.has_answer && self.tally.torn_lines + self.tally.unknown_records > 0
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.entries
    }

    pub fn finish(mut self) -> Tally {
        self.hand_over();
        if self.session.is_subagent {
            self.tally.subagents += 1;
        } else if self.has_prompt && (self.has_typed || !self.has_unknown_prompt) {
            self.tally.sessions += 1;
        } else if self.has_answer || self.has_unknown_prompt || self.is_foreign() {
            self.tally.not_understood += 1;
        }
        if let Some(listener) = &mut self.listener {
            listener.end_of_session(&self.session);
        }
        self.tally
    }
}
