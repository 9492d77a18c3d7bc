//! The findings that a copy excuses: the agent's own work, and what needs no more than a copy.

use std::cell::OnceCell;

use checkrein_engine::binary::saves::{Need, Stake};
use checkrein_engine::{Host, Verdict};

use crate::state::saves::own_work::OwnWork;

/// It asks only because there can be no copy, so the agent's own files are excused without one.
pub const TOO_LARGE_RULE: &str = "fs.too-large";

pub struct Leniency {
    session: String,
    own_work: OnceCell<OwnWork>,
    /// What must be saved for the excused findings to stay excused.
    pub relied_on: Vec<Stake>,
}

impl Leniency {
    pub fn new(session: &str) -> Self {
        Leniency { session: session.to_owned(), own_work: OnceCell::new(), relied_on: Vec::new() }
    }

    pub fn apply(&mut self, verdict: &Verdict, host: &dyn Host) -> Verdict {
        verdict.without(|rule, stakes| {
            let own_work = self.own_work.get_or_init(|| OwnWork::of(&self.session));
            let is_excused = stakes.iter().all(|stake| stake.need < Need::Stop || own_work.includes(&stake.item, host));
            if is_excused && rule != TOO_LARGE_RULE {
                self.relied_on.extend_from_slice(stakes);
            }
            is_excused
        })
    }
}
