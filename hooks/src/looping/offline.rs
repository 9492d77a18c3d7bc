//! A loop's step when there is no predictor.

use checkrein_engine::binary::stop::{Attempt, Cause, Unmet, declares};

use super::record::{COMPLETION_PHRASE, Loop};
use super::step::Step;
use crate::ending::Ending;

pub fn is_complete(ending: &Ending<'_>) -> bool {
    let is_pending = |gate: &Unmet| gate.attempt == Attempt::Running;
    declares(ending.turn.final_text, COMPLETION_PHRASE)
        && ending.objection().is_none()
        && !ending.unmet_gates.iter().any(is_pending)
}

pub fn complete() -> Step {
    Step::end("complete", "the agent reports that the goal is met")
}

pub fn step(active: &Loop, ending: &Ending<'_>) -> Step {
    if is_complete(ending) {
        return complete();
    }
    let turn = ending.turn;
    let is_declared = declares(turn.final_text, COMPLETION_PHRASE);
    // The person has walked away, so asking leave for reversible work is not needing them.
    let closing = turn.closing(true);
    match closing.cause {
        Cause::Question | Cause::Request if !is_declared => {
            return Step::end("needs-person", format!("the agent needs you: \"{}\"", closing.quote));
        }
        _ if turn.rounds().starts_with(&[false, false]) => return Step::end("idle", "two rounds brought no tool call"),
        _ => {}
    }
    let fault = ending
        .objection()
        .or(Some(closing).filter(|closing| matches!(closing.cause, Cause::Promise | Cause::NeedlessPermission)));
    let prompt = format!(
        "{}Keep working on the user's goal:\n\n{}\n\nWhen it is fully met and you have checked that, end your message with \
         the line {COMPLETION_PHRASE}. If you cannot go on without the user, end with a direct question to them.",
        fault.as_ref().map_or(String::new(), |fault| fault.instruction(turn) + "\n"),
        active.goal
    );
    let logged = fault.map_or("the goal is not yet met".to_owned(), |fault| fault.reason());
    Step::Go { prompt, logged, is_predicted: false }
}
