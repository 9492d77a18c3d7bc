//! The transcripts of every client, as one stream of entries.
//!
//! A client's reader turns its records into calls on a [`builder::Builder`], which joins results to their calls and
//! cuts the stream into turns.

pub mod builder;
pub mod format;
pub mod lines;
pub mod listener;
mod packed;
pub mod results;
pub mod store;
pub mod tally;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod typed;

use std::io;
use std::path::Path;

use checkrein_engine::binary::stop::Entry;

use crate::sys::files;
use format::{HistoryFormat, Storage};
use listener::{Extent, Listener, Scope, StampedTurn};
use store::Source;

/// The end of a live session.
pub fn tail(
    history: &HistoryFormat,
    session: &str,
    transcript: Option<&Path>,
    extent: Extent,
) -> io::Result<Vec<Entry>> {
    match (&history.storage, transcript) {
        (Storage::Database(database), _) => (database.tail)(session, transcript, extent),
        (Storage::Files(_), Some(path)) => lines::tail(history, path, extent).map_err(files::naming(path)),
        (Storage::Files(_), None) => Err(io::Error::new(io::ErrorKind::NotFound, "the event names no transcript")),
    }
}

/// Hands over each turn of one transcript file in order, whichever client wrote it.
pub fn each_turn(transcript: &Path, each: impl FnMut(&[Entry])) -> io::Result<()> {
    struct Each<F>(F);
    impl<F: FnMut(&[Entry])> Listener for Each<F> {
        fn turn(&mut self, turn: StampedTurn) {
            self.0(turn.entries);
        }
    }
    let tally = Source::of_any_client(transcript)?.read(Scope::Conversation, &mut Each(each))?;
    tally.require_understood().map_err(files::naming(transcript))
}
