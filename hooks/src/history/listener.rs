//! What a history is handed over as.

use checkrein_engine::binary::stop::Entry;

/// How much of a history is wanted.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Scope {
    /// Only what the person typed, which is several times faster.
    Typed,
    #[default]
    Conversation,
    /// The sessions of sub-agents too.
    Everything,
}

/// How much of a live session is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// From at least the start of the work that the turn is part of.
    Turn,
    Session,
}

/// What a transcript says about itself.
#[derive(Clone, Debug, Default)]
pub struct SessionInfo {
    pub id: String,
    pub title: Option<String>,
    /// Where the client was started.
    pub folder: Option<String>,
    /// The main checkout of the repository, and its remote, if the client recorded them.
    pub checkout: Option<String>,
    pub remote: Option<String>,
    pub is_fork: bool,
    pub is_subagent: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Stamp {
    /// Milliseconds since the epoch.
    pub time: Option<i64>,
    /// The client's id of a call. A fork's copy has the same.
    pub call: String,
}

/// The entries from one that opens a turn up to the next, with a stamp for each.
#[derive(Clone, Copy)]
pub struct StampedTurn<'a> {
    /// As far as it is known by now.
    pub session: &'a SessionInfo,
    pub entries: &'a [Entry],
    pub stamps: &'a [Stamp],
}

/// Takes a history turn by turn, so that no more than one turn is in memory.
pub trait Listener {
    fn turn(&mut self, turn: StampedTurn);
    fn end_of_session(&mut self, _session: &SessionInfo) {}
    fn progress(&mut self, _bytes: u64) {}
}
