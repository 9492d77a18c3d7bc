//! Our own count of the pushes in a turn, since no client's cap can be relied on.

use std::io;
use std::time::Duration;

use checkrein_engine::binary::stop::{MOST_PUSHES, Turn};
use serde::{Deserialize, Serialize};

use crate::hash::hashed;
use crate::state::sessions::SessionStore;

const COUNTS: SessionStore<Count> = SessionStore::named("pushes");
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Default, Serialize, Deserialize)]
struct Count {
    pushes: u32,
    /// Identifies the turn's first stop, until a later one is seen. Racing hooks all bring that same stop.
    first_stop: Option<u64>,
    /// The turn's tool calls at the last push.
    calls: usize,
}

/// The count, as it stands at one stop.
pub struct PushCounter<'a> {
    pub session: &'a str,
    /// Each sub-agent has a count of its own.
    pub subagent: Option<&'a str>,
    pub turn_id: &'a str,
    pub turn: &'a Turn<'a>,
    pub is_continuation: bool,
}

pub enum Claim {
    /// With its number, from 1.
    Push(u32),
    Spent,
    /// The last push brought no tool call, so another would not either.
    Unheeded,
}

impl PushCounter<'_> {
    fn key(&self) -> String {
        self.subagent.map_or_else(|| self.session.to_owned(), |id| format!("{}/{id}", self.session))
    }

    /// Takes one of the turn's pushes. A gate `insists`, and is not talked out of them.
    pub fn claim(&self, insists: bool) -> io::Result<Claim> {
        let this_stop = hashed((self.turn_id, self.turn.final_text, self.turn.entries.len()));
        let (calls, rounds) = (self.turn.calls().count(), self.turn.rounds());
        COUNTS.update(&self.key(), |stored| {
            if stored.is_none() {
                forget_old_sessions();
            }
            let count = stored.get_or_insert_default();
            if self.is_continuation {
                count.first_stop = None;
            } else if count.first_stop != Some(this_stop) {
                *count = Count { first_stop: Some(this_stop), ..Count::default() };
            }
            let was_heeded =
                if rounds.len() > 1 { rounds[0] } else { self.turn.entries.is_empty() || calls != count.calls };
            if count.pushes >= MOST_PUSHES {
                Claim::Spent
            } else if self.is_continuation && count.pushes > 0 && !was_heeded && !insists {
                Claim::Unheeded
            } else {
                (count.pushes, count.calls) = (count.pushes + 1, calls);
                Claim::Push(count.pushes)
            }
        })
    }

    /// For a stop that we let through. Another hook may still push, and an earlier turn's count must not apply then.
    pub fn pass(&self) -> io::Result<()> {
        if self.is_continuation || COUNTS.read(&self.key())?.is_none() {
            return Ok(());
        }
        COUNTS.update(&self.key(), |stored| *stored = None)
    }

    /// Leaves the rest of this turn without pushes.
    pub fn spend_all(&self) -> io::Result<()> {
        COUNTS.update(&self.key(), |stored| *stored = Some(Count { pushes: MOST_PUSHES, ..Count::default() }))
    }
}

fn forget_old_sessions() {
    for path in COUNTS.files().unwrap_or_default() {
        let modified = path.metadata().and_then(|file| file.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            _ = std::fs::remove_file(path);
        }
    }
}
