//! Tells a fork's copy of an event from another event that looks the same.

use std::collections::{HashMap, HashSet};

use crate::clients::client::Client;
use crate::hash::hashed;
use crate::history::listener::{SessionInfo, Stamp};

const SHORTEST_UNIQUE_ID: usize = 16;

pub struct Identity {
    /// From the call's id or its time, if a copy would have the same and no other event would.
    own: Option<u64>,
    /// From all that the session holds up to the event.
    past: u64,
    /// The session is a fork whose copies may have nothing but their past in common with the originals.
    pub goes_by_past: bool,
}

/// Of one session.
#[derive(Default)]
pub struct Identities {
    past: u64,
    /// When each id was last used with each text, and how often before.
    uses: HashMap<u64, (Option<i64>, u32)>,
}

impl Identities {
    pub fn typed(&mut self, words: &str) {
        self.past = hashed((self.past, words));
    }

    pub fn next(&mut self, client: &'static Client, session: &SessionInfo, stamp: &Stamp, text: &str) -> Identity {
        let event = hashed((&stamp.call, text));
        self.past = hashed((self.past, client.name, event));
        let own = if is_unique(&stamp.call) {
            let (time, earlier) = self.uses.entry(event).or_insert((stamp.time, 0));
            *earlier += u32::from(std::mem::replace(time, stamp.time) != stamp.time);
            Some(hashed((event, *earlier)))
        } else {
            stamp.time.map(|time| hashed((event, time)))
        };
        let goes_by_past = session.is_fork && (client.history.dates_copies_anew || own.is_none());
        Identity { own, past: self.past, goes_by_past }
    }
}

/// Counters, such as `call_1` and `functions.bash:0`, start again in every session or message.
fn is_unique(id: &str) -> bool {
    let last = id.rsplit([':', '_', '-', '.']).next().unwrap_or(id);
    id.len() >= SHORTEST_UNIQUE_ID && (last.len() > 4 || last.parse::<u16>().is_err())
}

/// The events that have been counted. Those that go by their past must come last.
#[derive(Default)]
pub struct SeenEvents(HashSet<u64>);

impl SeenEvents {
    pub fn is_new(&mut self, identity: &Identity) -> bool {
        let has_new_past = self.0.insert(identity.past);
        identity.own.is_none_or(|own| self.0.insert(own)) && (has_new_past || !identity.goes_by_past)
    }
}
