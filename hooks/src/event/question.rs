//! Questions that the agent is about to put to the person.

use crate::client::{Event, Outcome, Question, ToolInput};

pub fn handle(_event: &Event, _questions: &[Question], _input: &ToolInput) -> Outcome {
    Outcome::default()
}
