//! The transcripts of every client, as one stream of entries.
//!
//! Each client's file turns its records into calls on a [`log::Log`], which joins results to their calls and cuts
//! the stream into turns. This folder uses nothing of the binary's but `files` and `dirs`, so that it can be fuzzed.

mod claude;
mod codex;
mod gemini;
mod json;
mod lines;
mod listener;
mod log;
mod opencode;
mod packed;
pub mod patch;
mod pi;
mod store;
mod tally;
#[cfg(test)]
mod tests;
mod tools;
mod typed;

use std::io;
use std::path::Path;

use checkrein_engine::binary::stop::Entry;

use crate::sys::files;
use lines::Format;
pub use listener::{Listener, Scope, Session, Stamp, Turn};
use log::Log;
pub use store::{Source, Store};
pub use tally::Tally;

/// How far back `tail` looks for the person's last message.
const LONGEST_TAIL: u64 = 8 << 20;

/// A client whose history can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub enum Harness {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
    Opencode,
    Pi,
    Omp,
}

/// What differs between clients.
struct Client {
    name: &'static str,
    /// Names another store for `reflect` to read.
    variable: &'static str,
    /// The folders or databases in which the client keeps sessions.
    places: fn() -> io::Result<Vec<std::path::PathBuf>>,
    /// `None` for opencode's database.
    format: Option<Format>,
    wording: &'static typed::wording::Wording,
    /// Whether a fork's copies get the time of the fork.
    dates_copies_anew: bool,
}

impl Harness {
    fn client(self) -> &'static Client {
        match self {
            Harness::Claude => &claude::CLIENT,
            Harness::Codex => &codex::CLIENT,
            Harness::Gemini => &gemini::CLIENT,
            Harness::Opencode => &opencode::CLIENT,
            Harness::Pi => &pi::PI,
            Harness::Omp => &pi::OMP,
        }
    }

    pub fn name(self) -> &'static str {
        self.client().name
    }

    pub fn dates_copies_anew(self) -> bool {
        self.client().dates_copies_anew
    }
}

/// The end of a live session, from at least the person's last message if that is within reach.
pub fn tail(harness: Harness, session: &str, transcript: Option<&Path>) -> io::Result<Vec<Entry>> {
    let Some(format) = &harness.client().format else { return opencode::tail(session, transcript) };
    let path = transcript.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the event names no transcript"))?;
    lines::tail(format, path).map_err(files::naming(path))
}

/// Hands over each turn of one transcript file in order, whichever client wrote it.
pub fn each_turn(transcript: &Path, each: impl FnMut(&[Entry])) -> io::Result<()> {
    struct Each<F>(F);
    impl<F: FnMut(&[Entry])> Listener for Each<F> {
        fn turn(&mut self, turn: Turn) {
            self.0(turn.entries);
        }
    }
    let tally = Source::of_any_client(transcript)?.read(Scope::Conversation, &mut Each(each))?;
    tally.require_understood().map_err(files::naming(transcript))
}

/// What would count as the person's words, if a client sent `text` in the person's name.
pub fn typed_words(harness: Harness, text: &str) -> Option<String> {
    let message = typed::read(&[text], typed::Sender::Client(harness));
    if let typed::Message::Entry(Entry::Typed(words)) = message { Some(words) } else { None }
}

/// The entries in the bytes of a transcript. For opencode, the lines are the `data` of messages and their parts.
#[allow(dead_code, reason = "for the fuzz target")]
pub fn decode(harness: Harness, bytes: &[u8]) -> Vec<Entry> {
    let mut log = Log::default();
    let mut reader = harness.client().format.as_ref().map_or_else(opencode::reader, |format| (format.reader)());
    bytes.split(|byte| *byte == b'\n').for_each(|line| log.read(&mut *reader, line));
    log.into_entries()
}
