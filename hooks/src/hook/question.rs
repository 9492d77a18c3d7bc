//! Questions that the agent is about to put to the person.

use serde_json::{Map, Value};

use super::context::Context;
use crate::clients::event::Question;
use crate::clients::response::Answers;
use crate::json::Object;
use crate::looping::answers;

const PREDICTED: &str = "checkrein: the user is away, and did not give these answers. They are predicted from the user's past \
                         choices, and are no consent to anything destructive.";

/// `None` leaves them to the person.
pub fn handle(Context { origin, notices, .. }: &mut Context, input: &Object) -> Option<Answers> {
    let questions: Vec<Question> = input.get("questions").decode()?;
    let answers = answers::predict(&origin.session, origin.folder.as_deref(), &questions).unwrap_or_else(|error| {
        notices.report("question", &format!("the loop could not be checked: {error}"));
        None
    })?;
    notices.tell(&format!("answered for you, by prediction: {}", answers.join("; ")));
    let by_question: Map<_, _> =
        questions.into_iter().zip(answers).map(|(question, answer)| (question.text, Value::from(answer))).collect();
    Some(Answers { input: input.with("answers", &by_question).ok()?, context: PREDICTED })
}
