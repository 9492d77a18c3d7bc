//! Finds the messages that a forked or resumed session copied from another.
//!
//! Only a session's opening can be a copy. The same words later on, or at another time where copies keep theirs,
//! were typed twice, and that is the very evidence that the corpus is for.

use std::collections::HashSet;

use super::sessions::{KeptSession, Sending};
use crate::hash::hashed;

/// Sessions that start with only one equal message, such as "continue", are not forks of each other.
const SHORTEST_UNDECLARED_COPY: usize = 2;

#[derive(Default)]
pub struct Originals {
    /// Each message with its time, which most clients keep in a copy.
    moments: HashSet<u64>,
    /// Each opening of each session, with its client and repository.
    openings: HashSet<u64>,
}

impl Originals {
    /// How many of the first sendings an earlier session has too. From now on this one is an earlier session.
    pub fn shared(&mut self, candidate: &KeptSession, repository: &str) -> usize {
        let KeptSession { client, session, messages, sendings, .. } = candidate;
        let moment = |sending: &Sending| Some(hashed((sending.time?, messages[sending.message].words)));
        let same_moments = sendings.iter().map_while(moment).take_while(|it| self.moments.contains(it)).count();
        self.moments.extend(sendings.iter().filter_map(moment));
        let (mut opening, mut same_opening) = (hashed((client.name, repository)), 0);
        for sending in sendings {
            opening = hashed((opening, messages[sending.message].words));
            same_opening += usize::from(!self.openings.insert(opening));
        }
        let do_times_tell = !client.history.dates_copies_anew && sendings[0].time.is_some();
        let is_copy = session.is_fork || !do_times_tell && same_opening >= SHORTEST_UNDECLARED_COPY;
        same_moments.max(if is_copy { same_opening } else { 0 })
    }
}
