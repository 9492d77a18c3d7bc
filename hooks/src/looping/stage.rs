//! A stop in a session that has a loop.

use std::io;

use checkrein_engine::binary::stop::{Cause, PUSH_MARK};

use super::record::{LOOPS, Loop};
use super::step::Step;
use super::{offline, predicted};
use crate::clients::response::StopResponse;
use crate::ending::Ending;
use crate::notices::Notices;
use crate::policy::Policy;
use crate::state::log::Decision;

pub struct LoopAnswer {
    pub response: StopResponse,
    pub has_ended: bool,
}

/// `None` if there is no loop, or it leaves this stop to the judge.
pub fn answer(session: &str, ending: &Ending<'_>, policy: &mut Policy, notices: &mut Notices) -> Option<LoopAnswer> {
    advance(session, ending, policy, notices).unwrap_or_else(|error| {
        notices.report("loop", &format!("the loop could not go on: {error}"));
        None
    })
}

fn advance(
    session: &str,
    ending: &Ending<'_>,
    policy: &mut Policy,
    notices: &mut Notices,
) -> io::Result<Option<LoopAnswer>> {
    let Some(mut active) = LOOPS.read(session)? else { return Ok(None) };
    if active.is_expired() {
        finish(&active, "expired", "it was idle for 24 hours", policy, notices)?;
        return Ok(None);
    }
    // "Fix the tests and then stop" is the goal itself, not a later change of mind.
    let states_goal = ending.turn.typed().next_back().is_some_and(|typed| typed.contains(active.goal.trim()));
    let exemption = ending.turn.exemption(ending.machine).filter(|it| it.cause != Cause::AskedToWait || !states_goal);
    let step = match exemption {
        None => next_step(&mut active, ending, policy),
        Some(ruling) if ruling.cause == Cause::AskedToWait => Step::end("needs-person", ruling.reason()),
        // A task that hangs must not keep a finished loop alive.
        Some(_) if active.predictor.is_none() && offline::is_complete(ending) => offline::complete(),
        // The loop goes on at the next stop.
        Some(ruling) => {
            if ruling.cause == Cause::RunningTask {
                notices.tell(&format!("the loop waits, in {}, for a background task", active.progress()));
            }
            active.save()?;
            return Ok(None);
        }
    };
    let (mut response, has_ended) = (StopResponse::Pass, matches!(step, Step::End { .. }));
    match step {
        Step::Go { prompt, logged, is_predicted } => {
            active.iteration += 1;
            if active.save()? {
                active.log(Decision::Push, "continue", &logged, is_predicted);
                response = StopResponse::Push(format!("{PUSH_MARK} Loop, {}. {prompt}", active.progress()));
            }
        }
        Step::End { rule, why, last_word } => {
            if finish(&active, rule, &why, policy, notices)?
                && let Some(task) = last_word
            {
                response = StopResponse::Push(format!("{PUSH_MARK} The loop has ended: {why}. {task}"));
            }
        }
    }
    Ok(Some(LoopAnswer { response, has_ended }))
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

fn finish(active: &Loop, rule: &str, why: &str, policy: &Policy, notices: &mut Notices) -> io::Result<bool> {
    let was_active = active.end(rule, why, policy)?;
    if was_active {
        notices.tell(&format!("the loop ended in {}: {why}", active.progress()));
    }
    Ok(was_active)
}
