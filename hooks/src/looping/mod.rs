//! Keeping an agent on a goal. A loop is one more stage of the Stop path, and belongs to one session.

mod answers;
mod consent;
mod mcp;
mod offline;
mod predicted;
pub mod predictor;
pub mod stage;

use std::io;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::policy::Policy;
use crate::state::sessions::SessionStore;
pub use answers::answer;
use predictor::{Link, Predictor};

/// What the agent says, as a sentence of its own, to end a loop that has no predictor.
pub const COMPLETION_PHRASE: &str = "GOAL COMPLETE";
pub const LOOPS: SessionStore<Loop> = SessionStore::named("loops");
const IDLE_LIMIT: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Serialize, Deserialize)]
pub struct Loop {
    pub session: String,
    pub goal: String,
    pub cwd: String,
    /// The one under way, from 1.
    pub iteration: u32,
    pub max_iterations: u32,
    /// With the session, this tells one loop from the next.
    pub started: String,
    pub last_active: String,
    pub predictor: Option<Link>,
    /// The latest rounds, as the predictor is shown them.
    pub exchanges: Vec<String>,
}

impl Loop {
    pub fn is_expired(&self) -> bool {
        self.last_active.parse::<Timestamp>().map_or(true, |time| Timestamp::now().duration_since(time) > IDLE_LIMIT)
    }

    pub fn progress(&self) -> String {
        format!("iteration {} of {}", self.iteration, self.max_iterations)
    }

    pub fn predictor(&self, policy: &Policy) -> Option<Predictor> {
        self.predictor.clone().map(|link| Predictor::new(link, &self.session, policy))
    }

    /// Writes this over the stored loop. False if that was cancelled or replaced in the meantime.
    pub fn save(&mut self) -> io::Result<bool> {
        self.last_active = Timestamp::now().to_string();
        LOOPS.update(&self.session, |stored| {
            stored
                .as_mut()
                .filter(|stored| stored.started == self.started)
                .map(|stored| stored.clone_from(self))
                .is_some()
        })
    }

    /// Every ending comes through here. False if the loop had already ended.
    pub fn end(&self, rule: &str, why: &str, policy: &Policy) -> io::Result<bool> {
        let removed = LOOPS.update(&self.session, |stored| stored.take_if(|stored| stored.started == self.started))?;
        if removed.is_some() {
            self.log("end", rule, why, false);
            let detail =
                if rule == "cancel" { "clone-loop:cancel".to_owned() } else { format!("clone-loop:stop:{rule}") };
            self.predictor(policy).into_iter().for_each(|mut predictor| predictor.finish(&detail));
        }
        Ok(removed.is_some())
    }

    pub fn log(&self, decision: &str, rule: &str, message: &str, is_predicted: bool) {
        tracing::info!(
            event = if decision == "answer" { "question" } else { "loop" },
            decision,
            rule = format!("loop.{rule}"),
            message = if is_predicted { format!("predicted: {message}") } else { message.to_owned() },
            predicted = is_predicted.then_some(true),
            iteration = self.iteration,
            cwd = self.cwd,
            session = self.session,
        );
    }

    /// The goal, the latest rounds and `now`, for a prediction.
    fn context(&self, now: &str) -> String {
        format!("Original task:\n{}\n\n{}Now, in {}:\n{now}", self.goal, self.exchanges.concat(), self.progress())
    }

    fn remember(&mut self, agent: &str, predicted: &str, predictor: &Predictor) {
        const MOST_EXCHANGES: usize = 8;
        let [agent, predicted] = [agent, predicted].map(|text| predictor.key.outgoing(text, 300, 400));
        self.exchanges
            .push(format!("Iteration {}.\nAgent: {agent}\nUser (predicted): {predicted}\n\n", self.iteration));
        self.exchanges.drain(..self.exchanges.len().saturating_sub(MOST_EXCHANGES));
    }
}
