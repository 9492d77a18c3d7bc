//! How much of a history could be read.

use std::io;
use std::ops::AddAssign;

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Tally {
    /// Sessions in which the person's side of the conversation was found.
    pub sessions: usize,
    /// Sessions that hold something, but nothing that we know as the person's side.
    pub not_understood: usize,
    pub subagents: usize,
    /// Lines that are not one JSON object.
    pub torn_lines: usize,
    pub unknown_records: usize,
}

impl Tally {
    pub fn require_understood(&self) -> io::Result<()> {
        if self.sessions == 0 && self.not_understood > 0 { Err(not_understood()) } else { Ok(()) }
    }
}

pub fn not_understood() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the format is not understood")
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.sessions += other.sessions;
        self.not_understood += other.not_understood;
        self.subagents += other.subagents;
        self.torn_lines += other.torn_lines;
        self.unknown_records += other.unknown_records;
    }
}
