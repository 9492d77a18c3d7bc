//! Questions that the agent is about to put to the person.

use serde_json::value::to_raw_value;
use serde_json::{Map, Value};

use crate::clients::{Event, Outcome, Question, ToolInput};
use crate::looping;

const PREDICTED: &str = "checkrein: the user is away, and did not give these answers. They are predicted from the user's past \
                         choices, and are no consent to anything destructive.";

pub fn handle(event: &Event, questions: &[Question], input: &ToolInput) -> Outcome {
    let mut outcome = Outcome::default();
    match looping::answer(&event.session, event.folder.as_deref(), questions) {
        Ok(Some(answers)) => {
            outcome.tell(&format!("answered for you, by prediction: {}", answers.join("; ")));
            let answers: Map<_, _> = questions
                .iter()
                .map(|question| question.text.clone())
                .zip(answers.into_iter().map(Value::from))
                .collect();
            let with_answers = |answers| input.clone().into_iter().chain([("answers".to_owned(), answers)]).collect();
            outcome.answered = to_raw_value(&answers).ok().map(with_answers);
            outcome.for_model.push(PREDICTED.to_owned());
        }
        Ok(None) => {}
        Err(error) => outcome.report("question", &format!("the loop could not be checked: {error}")),
    }
    outcome
}
