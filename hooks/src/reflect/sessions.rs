//! Turns each session into its typed messages, and keeps it if enough of them are corrective.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use checkrein_engine::binary::lexicon::{Lexicon, Signals};
use checkrein_engine::binary::stop::Entry;
use sha2::{Digest, Sha256};

use super::reading::Collector;
use super::spool::Spool;
use super::state::{Mark, Marks};
use super::templates::Templates;
use super::{redacted_prose, within_reach};
use crate::clients::client::Client;
use crate::hash::hashed;
use crate::history::listener::{Listener, SessionInfo, StampedTurn};
use crate::sys::terminal::escape_block;

/// Ends each text in the spool. No text holds it, since control characters are spelled out.
pub const SEPARATOR: char = '\0';

/// Words that were sent once or more.
pub struct Message {
    pub words: u64,
    pub signals: Signals,
}

pub struct Sending {
    /// Its place in `KeptSession::messages`.
    pub message: usize,
    pub time: Option<i64>,
}

/// A message as the corpus shows it. A number is a place among the session's sendings, from 1, in every build.
pub struct ShownMessage {
    pub message: usize,
    pub number: usize,
    pub last_number: usize,
    pub times_sent: usize,
}

/// A session that qualifies.
pub struct KeptSession {
    pub client: &'static Client,
    pub session: SessionInfo,
    pub messages: Vec<Message>,
    pub sendings: Vec<Sending>,
    /// How many of the first sendings are copies from the session that this one was forked from.
    pub shared: usize,
    /// How many of the sendings had been there when the session was last marked.
    pub reflected: usize,
    pub mark: Mark,
    pub texts: Range<u64>,
}

impl KeptSession {
    /// What was sent after the shared part, each message once.
    pub fn shown(&self) -> Vec<ShownMessage> {
        let (mut shown, mut places) = (Vec::new(), vec![None; self.messages.len()]);
        for (number, &Sending { message, .. }) in (1..).zip(&self.sendings).skip(self.shared) {
            let place = *places[message].get_or_insert_with(|| {
                shown.push(ShownMessage { message, number, last_number: number, times_sent: 0 });
                shown.len() - 1
            });
            shown[place].last_number = number;
            shown[place].times_sent += 1;
        }
        shown
    }
}

/// What all collectors go by.
pub struct Criteria<'a> {
    pub lexicon: Lexicon,
    pub templates: Templates,
    pub marks: &'a Marks,
    pub min_signal: usize,
    /// Without one, texts are not kept.
    pub spool: Option<&'a Spool>,
}

pub struct Found {
    pub client: &'static Client,
    pub typed: usize,
    pub candidates: Vec<KeptSession>,
}

pub struct SessionCollector<'a> {
    criteria: &'a Criteria<'a>,
    found: Found,
    failure: Option<io::Error>,
    open: OpenSession,
}

/// The session being read.
#[derive(Default)]
struct OpenSession {
    messages: Vec<Message>,
    texts: Vec<String>,
    places: HashMap<u64, usize>,
    digest: Sha256,
    sendings: Vec<Sending>,
    reflected: usize,
    mark: Mark,
}

impl<'a> SessionCollector<'a> {
    pub fn new(criteria: &'a Criteria<'a>, client: &'static Client) -> Self {
        let found = Found { client, typed: 0, candidates: Vec::new() };
        SessionCollector { criteria, found, failure: None, open: OpenSession::default() }
    }
}

impl Listener for SessionCollector<'_> {
    fn turn(&mut self, turn: StampedTurn) {
        let ([Entry::Typed(text), ..], [stamp, ..]) = (turn.entries, turn.stamps) else { return };
        let Some(text) = self.criteria.templates.without(self.found.client, turn.session, text) else { return };
        let open = &mut self.open;
        open.digest.update(turn.session.id.as_bytes());
        open.digest.update(text.as_bytes());
        open.mark = Mark::of(&open.digest);
        if self.criteria.marks.contains(&open.mark) {
            open.reflected = open.sendings.len() + 1;
        }
        let words = hashed(&text);
        let message = *open.places.entry(words).or_insert_with(|| {
            open.messages.push(Message { words, signals: self.criteria.lexicon.signals(&text) });
            open.texts.extend(self.criteria.spool.map(|spool| within_reach(&text, spool.max_chars).to_owned()));
            open.messages.len() - 1
        });
        open.sendings.push(Sending { message, time: stamp.time });
    }

    fn end_of_session(&mut self, session: &SessionInfo) {
        let OpenSession { mut messages, mut sendings, texts, reflected, mark, .. } = std::mem::take(&mut self.open);
        self.found.typed += sendings.len();
        let corrective = messages.iter().filter(|message| message.signals.is_corrective()).count();
        if messages.is_empty() || corrective < self.criteria.min_signal {
            return;
        }
        let keep = |spool: &Spool| {
            let shown = |text: &String| block(&redacted_prose(text, spool.max_chars));
            spool.put(&texts.iter().map(|text| format!("{}{SEPARATOR}", shown(text))).collect::<String>())
        };
        messages.shrink_to_fit();
        sendings.shrink_to_fit();
        match self.criteria.spool.map_or(Ok(0..0), keep) {
            Ok(texts) => {
                let (client, session) = (self.found.client, session.clone());
                let candidate = KeptSession { client, session, messages, sendings, shared: 0, reflected, mark, texts };
                self.found.candidates.push(candidate);
            }
            Err(error) => {
                self.failure = Some(io::Error::new(error.kind(), format!("the corpus could not be written: {error}")))
            }
        }
    }
}

impl Collector for SessionCollector<'_> {
    type Output = io::Result<Found>;

    fn finish(self) -> Self::Output {
        self.failure.map_or(Ok(self.found), Err)
    }
}

/// A message as the corpus quotes it.
fn block(text: &str) -> String {
    escape_block(&text.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n"), "    ")
}
