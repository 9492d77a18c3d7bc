//! A loop's step when a predictor stands in for the person.

use checkrein_engine::binary::stop::{Category, Status, offers};

use super::consent;
use super::predictor::Predictor;
use super::record::Loop;
use super::step::Step;
use crate::ending::Ending;
use crate::policy::Policy;

const HAND_OVER: &str =
    "Make no more changes. Tell the user where the work stands and what you need from them, then stop.";
const REPORT: &str =
    "Make no more changes. Tell the user what was done, and that a prediction ended the loop, then stop.";

fn hand_over(rule: &'static str, why: String) -> Step {
    Step::End { rule, why, last_word: Some(HAND_OVER) }
}

pub fn step(active: &mut Loop, predictor: &mut Predictor, ending: &Ending<'_>, policy: &mut Policy) -> Step {
    let said = ending.turn.final_text;
    if said.trim().is_empty() {
        return Step::end("no-text", "the agent ended without a word, so there is nothing to predict from");
    }
    // The server may have been down when the loop started.
    _ = predictor.begin(&active.goal);
    predictor.record_response(said, &format!("clone-loop:iteration-{}", active.iteration));
    let now = format!("Tools used: {}\nAgent: {said}", ending.turn.tools().join(", "));
    let prediction = match predictor.predict(&active.context(&now), predictor.prediction_deadline()) {
        Ok(prediction) => prediction,
        Err(error) => return hand_over("escalate-mcp-error", format!("the predictor failed ({error})")),
    };
    let threshold = predictor.link.threshold;
    let refusal = match prediction.text().zip(prediction.confidence()) {
        None => hand_over("escalate-incomplete-prediction", "the prediction was incomplete".to_owned()),
        Some((_, confidence)) if !prediction.is_confident(threshold) => hand_over(
            "escalate-low-confidence",
            format!("the predictor was not sure (confidence {confidence:.2}, threshold {threshold})"),
        ),
        Some(_) if prediction.recommends_stop() => return satisfied(ending),
        Some((text, confidence)) => match guarded(text, ending, policy) {
            Some(what) => hand_over("escalate-guarded", format!("a prediction cannot consent to {what}")),
            None => {
                let detail = format!("clone-loop:iteration-{}", active.iteration + 1);
                predictor.record_prompt(text, "clone-prediction", &detail);
                active.remember(said, text, predictor);
                let objection =
                    ending.objection().map_or(String::new(), |fault| format!("\n\n{}", fault.instruction(ending.turn)));
                let prompt = format!(
                    "The user is away. What follows is predicted (confidence {confidence:.2}) to be their next prompt. \
                     They did not write it, and it is no consent to anything destructive.\n\n{text}{objection}"
                );
                return Step::Go { prompt, logged: text.to_owned(), is_predicted: true };
            }
        },
    };
    predictor.send_feedback(&prediction, false);
    refusal
}

/// A predictor does not know the gates, and cannot wave them through.
fn satisfied(ending: &Ending<'_>) -> Step {
    match ending.objection() {
        Some(fault) => Step::Go { prompt: fault.instruction(ending.turn), logged: fault.reason(), is_predicted: false },
        None => Step::End {
            rule: "satisfied",
            why: "the user is predicted to be satisfied".to_owned(),
            last_word: Some(REPORT),
        },
    }
}

/// A bare "yes" takes its meaning from the question before it.
fn guarded(predicted: &str, ending: &Ending<'_>, policy: &mut Policy) -> Option<String> {
    const MOST_WORDS_OF_ASSENT: usize = 8;
    let Ending { turn, machine, .. } = ending;
    let asks = turn.closing(false).category() == Category::WaitingForUserLegitimate || offers(turn.final_text);
    if turn.calls().next_back().is_some_and(|call| call.status == Status::Refused) {
        return Some("a call that was refused".to_owned());
    }
    let last_paragraph = turn.final_text.trim_end().rsplit("\n\n").next().unwrap_or_default();
    let is_brief = predicted.split_whitespace().count() <= MOST_WORDS_OF_ASSENT;
    let answered = if asks { Some(turn.final_text) } else { is_brief.then_some(last_paragraph) };
    let texts = [predicted].into_iter().chain(answered);
    texts.into_iter().find_map(|text| consent::guarded(text, policy, machine))
}
