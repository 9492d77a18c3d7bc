//! Turns each session into its typed messages, and keeps it if enough of them are corrective.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::io;
use std::ops::Range;

use checkrein_engine::judge::Entry;
use checkrein_engine::lexicon::{Lexicon, Signals};
use sha2::{Digest, Sha256};

use super::reading::Collector;
use super::spool::Spool;
use super::state::{Mark, Marks};
use super::templates::Templates;
use super::{redacted_prose, within_reach};
use crate::cache::hashed;
use crate::history::{Harness, Listener, Session, Turn};

/// Ends each text in the spool. No text holds it, since control characters are spelled out.
pub const SEPARATOR: char = '\0';

pub struct Message {
    /// Its place among the session's typed messages, from 1. Later builds give it the same.
    pub number: u32,
    /// The place of its last repeat.
    pub last_number: u32,
    pub times_sent: u32,
    pub time: Option<i64>,
    pub words: u64,
    pub signals: Signals,
}

/// A session that qualifies.
pub struct Candidate {
    pub harness: Harness,
    pub session: Session,
    /// Each once.
    pub messages: Vec<Message>,
    /// How many of the first messages are copies from the session that this one was forked from.
    pub shared: usize,
    pub typed: u32,
    /// How many of the typed messages had been there when the session was last marked.
    pub reflected: u32,
    pub mark: Mark,
    pub texts: Range<u64>,
}

/// What all collectors go by.
pub struct Sieve<'a> {
    pub lexicon: Lexicon,
    pub templates: Templates,
    pub marks: &'a Marks,
    pub min_signal: usize,
    /// Without one, texts are not kept.
    pub spool: Option<&'a Spool>,
}

pub struct Found {
    pub harness: Harness,
    pub typed: usize,
    pub candidates: Vec<Candidate>,
}

pub struct Sifter<'a> {
    sieve: &'a Sieve<'a>,
    found: Found,
    failure: Option<io::Error>,
    open: Open,
}

/// The session being read.
#[derive(Default)]
struct Open {
    messages: Vec<Message>,
    texts: Vec<String>,
    places: HashMap<u64, usize>,
    digest: Sha256,
    typed: u32,
    reflected: u32,
    mark: Mark,
}

impl<'a> Sifter<'a> {
    pub fn new(sieve: &'a Sieve<'a>, harness: Harness) -> Self {
        Sifter {
            sieve,
            found: Found { harness, typed: 0, candidates: Vec::new() },
            failure: None,
            open: Open::default(),
        }
    }
}

impl Listener for Sifter<'_> {
    fn turn(&mut self, turn: Turn) {
        let ([Entry::Typed(text), ..], [stamp, ..]) = (turn.entries, turn.stamps) else { return };
        let Some(text) = self.sieve.templates.without(self.found.harness, turn.session, text) else { return };
        let open = &mut self.open;
        open.typed += 1;
        open.digest.update(turn.session.id.as_bytes());
        open.digest.update(text.as_bytes());
        open.mark = Mark::of(&open.digest);
        if self.sieve.marks.contains(&open.mark) {
            open.reflected = open.typed;
        }
        let words = hashed(&text);
        match open.places.entry(words) {
            Slot::Occupied(place) => {
                let first = &mut open.messages[*place.get()];
                (first.times_sent, first.last_number) = (first.times_sent + 1, open.typed);
            }
            Slot::Vacant(place) => {
                place.insert(open.messages.len());
                let (number, signals) = (open.typed, self.sieve.lexicon.signals(&text));
                open.messages.push(Message {
                    number,
                    last_number: number,
                    times_sent: 1,
                    time: stamp.time,
                    words,
                    signals,
                });
                open.texts.extend(self.sieve.spool.map(|spool| within_reach(&text, spool.max_chars).to_owned()));
            }
        }
    }

    fn end_of_session(&mut self, session: &Session) {
        let Open { mut messages, texts, typed, reflected, mark, .. } = std::mem::take(&mut self.open);
        self.found.typed += typed as usize;
        let corrective = messages.iter().filter(|message| message.signals.is_corrective()).count();
        if messages.is_empty() || corrective < self.sieve.min_signal {
            return;
        }
        let keep = |spool: &Spool| {
            let shown = |text: &String| super::corpus::block(&redacted_prose(text, spool.max_chars));
            spool.put(&texts.iter().map(|text| format!("{}{SEPARATOR}", shown(text))).collect::<String>())
        };
        messages.shrink_to_fit();
        match self.sieve.spool.map_or(Ok(0..0), keep) {
            Ok(texts) => {
                let (harness, session) = (self.found.harness, session.clone());
                self.found.candidates.push(Candidate {
                    harness,
                    session,
                    messages,
                    shared: 0,
                    typed,
                    reflected,
                    mark,
                    texts,
                });
            }
            Err(error) => {
                self.failure = Some(io::Error::new(error.kind(), format!("the corpus could not be written: {error}")))
            }
        }
    }
}

impl Collector for Sifter<'_> {
    type Output = io::Result<Found>;

    fn finish(self) -> Self::Output {
        self.failure.map_or(Ok(self.found), Err)
    }
}
