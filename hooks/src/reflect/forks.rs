//! Finds the messages that a forked or resumed session copied from another.
//!
//! Only a session's opening can be a copy. The same words later on, or in another repository at another time, were
//! typed twice, and that is the very evidence that the corpus is for.

use std::collections::HashSet;

use super::sessions::Candidate;
use crate::cache::hashed;

/// Sessions that start with only one equal message, such as "continue", are not forks of each other.
const SHORTEST_UNDECLARED_COPY: usize = 2;

#[derive(Default)]
pub struct Originals {
    /// Each message with its time, which most clients keep in a copy.
    moments: HashSet<u64>,
    /// Each opening of each session, with its repository.
    openings: HashSet<u64>,
}

impl Originals {
    /// How many of the first messages an earlier session has too. From now on this one is an earlier session.
    pub fn shared(&mut self, candidate: &Candidate, repository: &str) -> usize {
        let (mut same_moments, mut same_opening) = (0, 0);
        let mut opening = hashed(repository);
        for (place, message) in candidate.messages.iter().enumerate() {
            opening = hashed((opening, message.words));
            let is_same_moment = message.time.is_some_and(|time| !self.moments.insert(hashed((time, message.words))));
            same_moments += usize::from(is_same_moment && same_moments == place);
            same_opening += usize::from(!self.openings.insert(opening));
        }
        let is_copy = candidate.session.is_fork || same_opening >= SHORTEST_UNDECLARED_COPY;
        same_moments.max(if is_copy { same_opening } else { 0 })
    }
}
