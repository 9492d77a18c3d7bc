//! Judges the end of a turn.
//!
//! A wrong push is worse than a missed one, so a stop is premature only on positive signs: a step
//! named and not taken, a claim that the transcript contradicts, an unmet gate. Everything else passes.

mod clipped;
mod closing;
mod conversation;
mod evidence;
mod feedback;
mod gates;
mod promise;
mod prose;
mod ruling;
mod runs;
mod same_command;
mod signals;
mod turn;
mod watch;
mod words;

use crate::call::Action;
pub use crate::call::Task;
use crate::host::Host;
use closing::Closing;
pub use conversation::{CallRecord, Entry, PUSH_MARK, Status};
use prose::Prose;
pub use ruling::{Attempt, Category, Cause, Need, Ruling, Unmet, excerpt};
use signals::{Signal, Signals};
pub use turn::{MOST_PUSHES, Turn};

pub struct Judge {
    signals: Signals,
}

impl Default for Judge {
    fn default() -> Self {
        Judge { signals: Signals::built_in() }
    }
}

impl Judge {
    /// Why this stop must not be pushed on, whatever it says and whichever gates are open.
    pub fn exemption(&self, turn: &Turn<'_>) -> Option<Ruling> {
        let own = turn.own_entries();
        let mut since_last_call =
            own.iter().rev().take_while(|entry| !matches!(entry, Entry::Call(_) | Entry::Push(_)));
        let is_silent = turn.final_text.trim().is_empty();
        let cause = match own.last() {
            _ if turn.has_running_task => Cause::RunningTask,
            _ if since_last_call.any(|entry| *entry == Entry::Compaction) => Cause::Compaction,
            Some(Entry::ClientText(_)) => Cause::ClientText,
            Some(Entry::Interruption) => Cause::Interrupted,
            Some(Entry::Call(record)) if is_silent && record.status == Status::Refused => Cause::Interrupted,
            _ if self.is_client_text(turn.final_text) => Cause::ClientText,
            _ => return self.request_to_wait(turn),
        };
        Some(Ruling::new(cause, ""))
    }

    /// A claim in the last message that the turn's tool calls contradict.
    pub fn contradiction(&self, turn: &Turn<'_>, host: &dyn Host) -> Option<Ruling> {
        turn.calls_since_typed().next()?;
        evidence::contradiction(&self.read(turn.final_text), turn, host, &self.signals)
    }

    /// The ruling on the words alone. With `is_strict`, asking leave for reversible work is premature.
    pub fn closing(&self, turn: &Turn<'_>, is_strict: bool) -> Ruling {
        let asked = self.read(turn.typed().next_back().unwrap_or(""));
        if turn.final_text.trim().is_empty() {
            // A notice that a task has ended often needs no answer.
            let is_notice = turn.entries.iter().rfind(|entry| entry.opens_turn()) == Some(&Entry::Notice);
            let may_be_silent = (is_notice && turn.calls().next().is_none()) || asked.has(Signal::WantsWords);
            return Ruling::new(if may_be_silent { Cause::Result } else { Cause::Silence }, "");
        }
        let is_attempt = |record: &CallRecord| {
            record.status == Status::Refused || matches!(record.call.action, Action::Shell { .. })
        };
        let (has_tried, has_called) = (turn.calls().any(is_attempt), turn.calls().next().is_some());
        let said = self.read(turn.final_text);
        Closing { said: &said, asked: &asked, has_tried, has_called, is_strict, signals: &self.signals }.rule()
    }

    /// Whether `phrase` stands on its own in `text`, and not merely mentioned or quoted.
    pub fn declares(&self, text: &str, phrase: &str) -> bool {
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
        self.read(text).sentences.iter().any(is_phrase)
    }

    /// Whether `text` ends by leaving something to the person's word: "If you want, I can".
    pub fn offers(&self, text: &str) -> bool {
        self.read(text).last_paragraphs(2).iter().any(|sentence| sentence.has(Signal::Invitation))
    }

    /// Whether `text` speaks, in plain words, of something that the built-in rules stop.
    pub fn mentions_guarded(&self, text: &str) -> bool {
        text.lines().any(|line| self.signals.mark(line).has(Signal::Guarded))
    }

    fn read<'t>(&self, text: &'t str) -> Prose<'t> {
        Prose::read(text, &self.signals)
    }

    fn is_client_text(&self, text: &str) -> bool {
        let text = text.trim_start();
        let opening = self.signals.mark(&text[..text.floor_char_boundary(100)]);
        // The summary that a compaction writes.
        text.starts_with("<analysis>") || text.starts_with("<summary>") || opening.starts_at(Signal::ClientText, 0)
    }

    fn request_to_wait(&self, turn: &Turn<'_>) -> Option<Ruling> {
        let asked = self.read(turn.typed().next_back()?);
        let request = asked.sentences.iter().find(|sentence| {
            let text = &sentence.marked;
            let is_negated =
                |start: usize| (start.saturating_sub(1)..=start).any(|at| text.ends_at(Signal::Negation, at));
            text.all(Signal::Wait).any(|hit| !is_negated(hit.start))
                || (sentence.has(Signal::Prohibition) && sentence.has(Signal::Yet))
        })?;
        Some(Ruling::new(Cause::AskedToWait, request.text))
    }
}
