//! The rulings on a turn: exemptions, what the record holds against it, and its last words.

use super::closing::Closing;
use super::prose::{self, Prose};
use super::signals::{Signal, mark};
use super::{CallRecord, Cause, Entry, Ruling, Status, Turn, failure, tasks};
use crate::call::Action;
use crate::host::Host;

impl Turn<'_> {
    /// Why this stop must not be pushed on, whatever it says and whichever gates are open.
    pub fn exemption(&self, host: &dyn Host) -> Option<Ruling> {
        let own = self.own_entries();
        let mut since_last_call =
            own.iter().rev().take_while(|entry| !matches!(entry, Entry::Call(_) | Entry::Push(_)));
        let is_silent = self.final_text.trim().is_empty();
        let cause = match own.last() {
            _ if self.is_waiting(host) => Cause::RunningTask,
            _ if since_last_call.any(|entry| *entry == Entry::Compaction) => Cause::Compaction,
            Some(Entry::ClientText(_)) => Cause::ClientText,
            Some(Entry::Interruption) => Cause::Interrupted,
            Some(Entry::Call(record)) if is_silent && record.status == Status::Refused => Cause::Interrupted,
            _ if is_client_text(self.final_text) => Cause::ClientText,
            _ => return request_to_wait(self),
        };
        Some(Ruling::new(cause, ""))
    }

    /// What the turn's tool calls hold against its last message.
    pub fn contradiction(&self, host: &dyn Host) -> Option<Ruling> {
        Turn::all_calls(self.since_typed()).next()?;
        let said = Prose::read(self.final_text);
        failure::unreported(&said, self, host).or_else(|| tasks::untouched(&said, self))
    }

    /// The ruling on the words alone. With `is_strict`, asking leave for reversible work is premature.
    pub fn closing(&self, is_strict: bool) -> Ruling {
        let asked = Prose::read(self.typed().next_back().unwrap_or(""));
        if self.final_text.trim().is_empty() {
            // A notice that a task has ended often needs no answer.
            let is_notice = self.entries.iter().rfind(|entry| entry.opens_turn()) == Some(&Entry::Notice);
            let may_be_silent = (is_notice && self.calls().next().is_none()) || asked.has(Signal::WantsWords);
            return Ruling::new(if may_be_silent { Cause::Result } else { Cause::Silence }, "");
        }
        let is_attempt = |record: &CallRecord| {
            record.status == Status::Refused || matches!(record.call.action, Action::Shell { .. })
        };
        let (has_tried, has_called) = (self.calls().any(is_attempt), self.calls().next().is_some());
        let said = Prose::read(self.final_text);
        Closing { said: &said, asked: &asked, has_tried, has_called, is_strict }.rule()
    }
}

/// Whether `phrase` stands on its own in `text`, and not merely mentioned or quoted.
pub fn declares(text: &str, phrase: &str) -> bool {
    let is_phrase = |sentence: &prose::Sentence<'_>| {
        let Some((before, after)) = sentence.text.split_once(phrase) else { return false };
        let is_word = char::is_alphanumeric;
        let [before, after] = [before, after].map(|side| side.trim_matches([' ', '*', '_', '`']));
        let is_labelled = before.ends_with(':') && before.split_whitespace().count() == 1;
        let is_qualified = [Signal::Hedge, Signal::Remaining].iter().any(|signal| sentence.has(*signal));
        !sentence.is_question()
            && (!before.contains(is_word) || before.ends_with(['—', '–']) || (is_labelled && !is_qualified))
            && (!after.contains(is_word) || (after.starts_with(['—', '–', '-', ':']) && !is_qualified))
    };
    Prose::read(text).sentences.iter().any(is_phrase)
}

/// Whether `text` ends by leaving something to the person's word: "If you want, I can".
pub fn offers(text: &str) -> bool {
    Prose::read(text).last_paragraphs(2).iter().any(|sentence| sentence.has(Signal::Invitation))
}

/// Whether `text` speaks, in plain words, of something that the built-in rules stop.
pub fn mentions_guarded(text: &str) -> bool {
    text.lines().any(|line| mark(line).has(Signal::Guarded))
}

fn is_client_text(text: &str) -> bool {
    let text = text.trim_start();
    let opening = mark(&text[..text.floor_char_boundary(100)]);
    // The summary that a compaction writes.
    text.starts_with("<analysis>") || text.starts_with("<summary>") || opening.starts_at(Signal::ClientText, 0)
}

fn request_to_wait(turn: &Turn<'_>) -> Option<Ruling> {
    let asked = Prose::read(turn.typed().next_back()?);
    let request = asked.sentences.iter().find(|sentence| {
        let text = &sentence.marked;
        let is_negated = |start: usize| (start.saturating_sub(1)..=start).any(|at| text.ends_at(Signal::Negation, at));
        text.all(Signal::Wait).any(|hit| !is_negated(hit.start))
            || (sentence.has(Signal::Prohibition) && sentence.has(Signal::Yet))
    })?;
    Some(Ruling::new(Cause::AskedToWait, request.text))
}
