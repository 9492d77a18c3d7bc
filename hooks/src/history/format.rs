//! What a client states about its history.

use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::binary::stop::Entry;

use super::builder::Reader;
use super::listener::{Extent, Listener, Scope};
use super::tally::Tally;
use super::typed::wording::Wording;
use crate::json::Object;

/// How far back a live session is read. That takes a few seconds, which is all that a client allows.
pub const LONGEST_TAIL: u64 = 512 << 20;

pub fn too_long() -> io::Error {
    io::Error::other(format!("it would take more than the last {} MiB", LONGEST_TAIL >> 20))
}

pub struct HistoryFormat {
    /// Names another store for `reflect` to read.
    pub variable: &'static str,
    /// The folders or databases in which the client keeps sessions.
    pub places: fn() -> io::Result<Vec<PathBuf>>,
    pub storage: Storage,
    pub reader: fn() -> Box<dyn Reader>,
    pub wording: &'static Wording,
    /// Whether a fork's copies get the time of the fork.
    pub dates_copies_anew: bool,
    /// Whether the text of the user's own slash commands is stored as if it had been typed.
    pub stores_templates_as_typed: bool,
    pub worktrees: Option<Worktrees>,
}

pub enum Storage {
    Files(Layout),
    Database(Database),
}

/// One file for each session, with one JSON record a line.
pub struct Layout {
    /// Whether a record can be this client's alone.
    pub is_own: fn(&Object) -> bool,
    /// How many folders down a store keeps the person's sessions, and its sub-agents'.
    pub depth: usize,
    pub subagent_depth: usize,
    pub is_transcript: fn(&Path) -> bool,
    /// The folder of a session whose records do not name it.
    pub folder_of: fn(&Path) -> Option<String>,
}

/// One file for all sessions.
pub struct Database {
    /// The bytes that the file starts with.
    pub magic: &'static [u8],
    pub read: fn(&Path, Scope, &mut dyn Listener) -> io::Result<Tally>,
    /// The end of a session, from the named file or else from the usual ones.
    pub tail: fn(&str, Option<&Path>, Extent) -> io::Result<Vec<Entry>>,
}

/// Where a tool puts the worktrees that it makes, as a piece of their paths.
pub enum Worktrees {
    /// What comes before the piece is the checkout.
    OfCheckout(&'static str),
    /// For all repositories, with the index of the component below that names the repository.
    Shared(&'static str, usize),
}
