//! What a loop does at a stop.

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
