//! A stop in a session that has a loop.

use std::io;

use checkrein_engine::binary::stop::{Cause, PUSH_MARK};

use super::{LOOPS, Loop, offline, predicted};
use crate::clients::Outcome;
use crate::ending::Ending;
use crate::ending::pushes::Stop;
use crate::policy::Policy;

pub enum Step {
    /// On to the next iteration with `prompt`. `logged` is the gist of it.
    Go { prompt: String, logged: String, is_predicted: bool },
    /// With `last_word`, the agent is sent on once more, to sum up for the person.
    End { rule: &'static str, why: String, last_word: Option<&'static str> },
}

impl Step {
    pub fn end(rule: &'static str, why: impl Into<String>) -> Step {
        Step::End { rule, why: why.into(), last_word: None }
    }
}

/// Answers the stop, and returns true, unless there is no loop or it leaves this stop to the judge.
pub fn answers(stop: &Stop<'_>, ending: &Ending<'_>, policy: &mut Policy, outcome: &mut Outcome) -> io::Result<bool> {
    let Some(mut active) = LOOPS.read(stop.session)? else { return Ok(false) };
    if active.is_expired() {
        finish(&active, "expired", "it was idle for 24 hours", policy, outcome)?;
        return Ok(false);
    }
    // "Fix the tests and then stop" is the goal itself, not a later change of mind.
    let states_goal = ending.turn.typed().next_back().is_some_and(|typed| typed.contains(active.goal.trim()));
    let step =
        match ending.judge.exemption(ending.turn).filter(|ruling| ruling.cause != Cause::AskedToWait || !states_goal) {
            Some(ruling) if ruling.cause == Cause::AskedToWait => Step::end("needs-person", ruling.reason()),
            // A server left running never ends, and must not keep a finished loop alive.
            Some(_) if active.predictor.is_none() && offline::is_complete(ending) => offline::complete(),
            Some(ruling) if ruling.cause == Cause::RunningTask => {
                outcome.tell(&format!("the loop waits, in {}, until no background task is running", active.progress()));
                return active.save().map(|_| false);
            }
            // The loop goes on at the next stop.
            Some(_) => return active.save().map(|_| false),
            None => next_step(&mut active, ending, policy),
        };
    match step {
        Step::Go { prompt, logged, is_predicted } => {
            active.iteration += 1;
            if active.save()? {
                active.log("push", "continue", &logged, is_predicted);
                outcome.push = Some(format!("{PUSH_MARK} Loop, {}. {prompt}", active.progress()));
            }
        }
        Step::End { rule, why, last_word } => {
            if finish(&active, rule, &why, policy, outcome)? {
                outcome.push = last_word.map(|task| format!("{PUSH_MARK} The loop has ended: {why}. {task}"));
            }
            // The judge must not push on the turn that the loop has just handed back.
            stop.spend_all()?;
        }
    }
    Ok(true)
}

fn next_step(active: &mut Loop, ending: &Ending<'_>, policy: &mut Policy) -> Step {
    let is_at_cap = active.iteration >= active.max_iterations;
    let capped = Step::end("max-iterations", "it reached its cap");
    match active.predictor(policy) {
        Some(_) if is_at_cap => capped,
        Some(mut predictor) => {
            let step = predicted::step(active, &mut predictor, ending, policy);
            active.predictor = Some(predictor.link);
            step
        }
        // A goal met in the last iteration is met.
        None => match offline::step(active, ending) {
            Step::Go { .. } if is_at_cap => capped,
            step => step,
        },
    }
}

fn finish(active: &Loop, rule: &str, why: &str, policy: &Policy, outcome: &mut Outcome) -> io::Result<bool> {
    let was_active = active.end(rule, why, policy)?;
    if was_active {
        outcome.tell(&format!("the loop ended in {}: {why}", active.progress()));
    }
    Ok(was_active)
}
