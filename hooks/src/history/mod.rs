//! The transcripts of every client, as one stream of entries.

use std::io;
use std::path::Path;

use checkrein_engine::internal::judge::Entry;

/// A client whose history can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Harness {
    Claude,
    Codex,
    Gemini,
    Opencode,
    Pi,
    Omp,
}

/// The end of a live session, from at least the person's last message if that is within reach.
pub fn tail(_harness: Harness, _session: &str, _transcript: Option<&Path>) -> io::Result<Vec<Entry>> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Hands over each turn of one transcript file in order, whichever client wrote it.
pub fn each_turn(_transcript: &Path, _each: impl FnMut(&[Entry])) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
