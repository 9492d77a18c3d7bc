//! The last few events, so that a hook which a client reaches through two files acts once.
//!
//! Not every client numbers its events, and an agent may make the same call twice. So an equal event is a repeat only
//! if it comes by a route, which is an entry in the client's settings, that has not yet brought it.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::sessions::SessionStore;
use super::{grants, log};
use crate::hash::hashed;

/// One record serves all sessions, so none is left behind.
const RECENT: SessionStore<Recent> = SessionStore::named("deliveries");
const MOST: usize = 64;
/// Some clients run one hook after the other, and each may take a minute.
const KEPT_FOR: Duration = Duration::from_secs(90);

#[derive(Default, Serialize, Deserialize)]
struct Recent {
    events: Vec<Seen>,
}

#[derive(Serialize, Deserialize)]
struct Seen {
    time: SystemTime,
    /// Hashes of the event as it came, and as it was rewritten.
    marks: Vec<u64>,
    routes: Vec<u64>,
    is_granted: bool,
}

/// One arrival of an event. The default is of an event that is not recorded.
#[derive(Default)]
pub struct Delivery {
    /// Another run of the hook acts on this event.
    pub is_repeat: bool,
    /// Names the event in the record.
    time: Option<SystemTime>,
    envelope: u64,
}

impl Delivery {
    /// `input` is a call's, in JSON, and `envelope` a hash of the rest of the event.
    pub fn record(envelope: u64, input: &str, route: u64) -> Delivery {
        let mark = mark(envelope, input);
        let recorded = update(|events| {
            events.retain(|seen| seen.time.elapsed().is_ok_and(|age| age < KEPT_FOR));
            events.drain(..events.len().saturating_sub(MOST));
            match events.iter_mut().rfind(|seen| seen.marks.contains(&mark) && !seen.routes.contains(&route)) {
                Some(seen) => {
                    seen.routes.push(route);
                    Delivery { is_repeat: true, time: Some(seen.time), envelope }
                }
                None => {
                    let time = SystemTime::now();
                    events.push(Seen { time, marks: vec![mark], routes: vec![route], is_granted: false });
                    Delivery { is_repeat: false, time: Some(time), envelope }
                }
            }
        });
        recorded.unwrap_or_default()
    }

    /// Some clients give the next hook the input that this one has made.
    pub fn note_rewrite(&self, input: &str) {
        self.change(|seen| seen.marks.push(mark(self.envelope, input)));
    }

    /// Uses up the person's grant for the call. It then holds for every delivery of this event.
    pub fn take_grant(&self, digest: &str) -> bool {
        let shared = self.change(|seen| {
            seen.is_granted = seen.is_granted || grants::take(digest);
            seen.is_granted
        });
        shared.unwrap_or_else(|| grants::take(digest))
    }

    fn change<R>(&self, change: impl FnOnce(&mut Seen) -> R) -> Option<R> {
        let time = self.time?;
        update(|events| events.iter_mut().rfind(|seen| seen.time == time).map(change))?
    }
}

/// The client may write a rewritten input anew, in another order.
fn mark(envelope: u64, input: &str) -> u64 {
    let mut value = serde_json::from_str(input).unwrap_or_else(|_| Value::from(input));
    value.sort_all_objects();
    hashed((envelope, value.to_string()))
}

fn update<R>(change: impl FnOnce(&mut Vec<Seen>) -> R) -> Option<R> {
    let updated = RECENT.update("", |recent| change(&mut recent.get_or_insert_default().events));
    updated.map_err(|error| log::fault("hook", &format!("the event could not be recorded: {error}"))).ok()
}
