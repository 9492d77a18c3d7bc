//! Predicted answers to the agent's questions: all of them, or none.

use std::io;

use super::consent;
use super::predictor::{Prediction, Predictor};
use super::record::{LOOPS, Loop};
use crate::clients::event::{Choice, Question};
use crate::policy::Policy;
use crate::state::log::Decision;
use crate::sys::machine::Machine;

/// An answer for each question, or `None` if the person is to be asked.
pub fn predict(session: &str, folder: Option<&str>, questions: &[Question]) -> io::Result<Option<Vec<String>>> {
    let is_served = |active: &Loop| active.predictor.is_some() && !active.is_expired() && !questions.is_empty();
    let Some(mut active) = LOOPS.read(session)?.filter(is_served) else { return Ok(None) };
    let machine = Machine::at(folder);
    let mut policy = Policy::load(machine.path(), &[]);
    let Some(mut predictor) = active.predictor(&policy) else { return Ok(None) };
    _ = predictor.begin(&active.goal);

    let deadline = predictor.prediction_deadline();
    let mut predictions = Vec::new();
    let answer_one = |question: &Question| {
        let prediction = predictor
            .predict(&active.context(&lettered(question)), deadline)
            .map_err(|error| ("defer-mcp-error", error))?;
        let answer = vetted(&prediction, question, predictor.link.threshold);
        predictions.push(prediction);
        let (answer, chosen) = answer?;
        let meaning = format!("{}\n{answer}\n{chosen}", question.text);
        match consent::guarded(&meaning, &mut policy, &machine) {
            Some(what) => Err(("defer-guarded", format!("a prediction cannot consent to {what}"))),
            None => Ok(answer),
        }
    };
    let answers: Result<Vec<String>, _> = questions.iter().map(answer_one).collect();
    match &answers {
        Ok(answers) => accept(&mut active, &mut predictor, questions, answers, &predictions),
        Err((rule, why)) => {
            // Only the prediction that fell short is rejected. The ones before it were merely not used.
            if let Some(last) = predictions.last().filter(|_| *rule != "defer-mcp-error") {
                predictor.send_feedback(last, false);
            }
            tracing::info!(
                event = "question",
                decision = Decision::Ask.name(),
                rule = format!("loop.{rule}"),
                message = why,
                session
            );
        }
    }
    active.predictor = Some(predictor.link);
    let is_still_active = active.save()?;
    Ok(answers.ok().filter(|_| is_still_active))
}

fn accept(
    active: &mut Loop,
    predictor: &mut Predictor,
    questions: &[Question],
    answers: &[String],
    predictions: &[Prediction],
) {
    let detail = format!("clone-loop:ask-user-question:iteration-{}", active.iteration);
    for ((question, answer), prediction) in questions.iter().zip(answers).zip(predictions) {
        predictor.send_feedback(prediction, true);
        predictor.record_prompt(answer, "auto-answer", &detail);
        active.remember(&question.text, answer, predictor);
        active.log(Decision::Answer, "auto-answer", &format!("{} {answer}", question.text), true);
    }
}

fn lettered(question: &Question) -> String {
    let line = |(option, letter): (&Choice, char)| format!("\n{letter}. {}: {}", option.label, option.description);
    let options = question.options.iter().zip('A'..='Z').map(line);
    let several = if question.allows_several { " (several may be chosen)" } else { "" };
    format!("The agent asks the user{several}: {}{}", question.text, options.collect::<String>())
}

/// The answer, and the descriptions of the options that it may stand for.
fn vetted(
    prediction: &Prediction,
    question: &Question,
    threshold: f64,
) -> Result<(String, String), (&'static str, String)> {
    if !prediction.is_confident(threshold) {
        return Err(("defer-low-confidence", format!("the predictor was not sure about: {}", question.text)));
    }
    let named = |text: &str| options_named(text, question);
    let chosen = prediction.text().map_or_else(
        || prediction.candidates().find_map(|text| named(text).or_else(|| sole_mention(text, question))),
        named,
    );
    let describe = |options: &[&Choice]| {
        options.iter().map(|option| format!("{}\n{}\n", option.label, option.description)).collect()
    };
    match (chosen, prediction.text()) {
        (Some(chosen), _) => {
            Ok((chosen.iter().map(|option| &*option.label).collect::<Vec<_>>().join(", "), describe(&chosen)))
        }
        // Free text such as "the first one" could mean any of them.
        (None, Some(text)) => Ok((text.to_owned(), describe(&question.options.iter().collect::<Vec<_>>()))),
        (None, None) => Err(("defer-unmapped", format!("the prediction matches no option of: {}", question.text))),
    }
}

fn plain(label: &str) -> String {
    label.to_lowercase().trim_end_matches("(recommended)").trim_matches([' ', '.', ')', '(', ':']).to_owned()
}

/// The options that `text` gives by label or letter and with nothing else.
fn options_named<'q>(text: &str, question: &'q Question) -> Option<Vec<&'q Choice>> {
    let option = |name: &str| {
        let (name, options) = (plain(name), &question.options);
        let by_letter =
            || options.iter().zip('a'..='z').find(|(_, letter)| name == letter.to_string()).map(|(option, _)| option);
        options.iter().find(|option| plain(&option.label) == name).or_else(by_letter)
    };
    option(text)
        .map(|one| vec![one])
        .or_else(|| text.split(',').map(option).collect::<Option<_>>().filter(|_| question.allows_several))
}

fn sole_mention<'q>(text: &str, question: &'q Question) -> Option<Vec<&'q Choice>> {
    let words = |text: &str| format!(" {} ", plain(text).replace(|mark: char| !mark.is_alphanumeric(), " "));
    let mentioned: Vec<_> =
        question.options.iter().filter(|option| words(text).contains(&words(&option.label))).collect();
    (mentioned.len() == 1).then_some(mentioned)
}
