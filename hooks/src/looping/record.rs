//! A loop as it is stored.

use std::io;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::predictor::{Link, Predictor};
use crate::policy::Policy;
use crate::state::log::Decision;
use crate::state::sessions::SessionStore;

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
            let Some(stored) = stored.as_mut().filter(|stored| stored.started == self.started) else { return false };
            stored.clone_from(self);
            true
        })
    }

    /// Every ending comes through here. False if the loop had already ended.
    pub fn end(&self, rule: &str, why: &str, policy: &Policy) -> io::Result<bool> {
        let removed = LOOPS.update(&self.session, |stored| stored.take_if(|stored| stored.started == self.started))?;
        if removed.is_some() {
            self.log(Decision::End, rule, why, false);
            let detail =
                if rule == "cancel" { "clone-loop:cancel".to_owned() } else { format!("clone-loop:stop:{rule}") };
            self.predictor(policy).into_iter().for_each(|mut predictor| predictor.finish(&detail));
        }
        Ok(removed.is_some())
    }

    pub fn log(&self, decision: Decision, rule: &str, message: &str, is_predicted: bool) {
        tracing::info!(
            event = if decision == Decision::Answer { "question" } else { "loop" },
            decision = decision.name(),
            rule = format!("loop.{rule}"),
            message = if is_predicted { format!("predicted: {message}") } else { message.to_owned() },
            predicted = is_predicted.then_some(true),
            iteration = self.iteration,
            cwd = self.cwd,
            session = self.session,
        );
    }

    /// The goal, the latest rounds and `now`, for a prediction.
    pub fn context(&self, now: &str) -> String {
        format!("Original task:\n{}\n\n{}Now, in {}:\n{now}", self.goal, self.exchanges.concat(), self.progress())
    }

    pub fn remember(&mut self, agent: &str, predicted: &str, predictor: &Predictor) {
        const MOST_EXCHANGES: usize = 8;
        let [agent, predicted] = [agent, predicted].map(|text| predictor.key.outgoing(text, 300, 400));
        self.exchanges
            .push(format!("Iteration {}.\nAgent: {agent}\nUser (predicted): {predicted}\n\n", self.iteration));
        self.exchanges.drain(..self.exchanges.len().saturating_sub(MOST_EXCHANGES));
    }
}
