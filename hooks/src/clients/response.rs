//! What the hook makes of each event, and the JSON in which a client is told.

use serde::Serialize;
use serde_json::value::RawValue;

use super::event::EventKind;

#[derive(Default)]
pub enum Response {
    #[default]
    NoOpinion,
    ToolCall(CallResponse),
    Answers(Answers),
    TurnEnd(StopResponse),
    /// For the model, at an event of this kind.
    Context(EventKind, Vec<String>),
}

/// A call is never approved: that stays with the user's own rules.
#[derive(Default)]
pub struct CallResponse {
    pub objection: Option<Objection>,
    pub rewritten: Option<Rewritten>,
    /// For the model.
    pub context: Vec<String>,
    /// It answers for a skill's command, and not for a tool's call.
    pub is_for_skill: bool,
}

pub enum Objection {
    Ask(String),
    Deny(String),
}

pub struct Rewritten {
    /// A file tool has none.
    pub command: Option<String>,
    /// The tool's whole input, with the new command or text in it.
    pub input: Box<RawValue>,
}

/// Stands in for asking the person.
pub struct Answers {
    /// The question tool's whole input, with the answers added.
    pub input: Box<RawValue>,
    /// For the model.
    pub context: &'static str,
}

pub enum StopResponse {
    Pass,
    /// The agent goes on, with this feedback.
    Push(String),
}

impl Objection {
    pub fn name(&self) -> &'static str {
        match self {
            Objection::Ask(_) => "ask",
            Objection::Deny(_) => "deny",
        }
    }
}

impl CallResponse {
    pub fn denial(reason: String) -> Self {
        CallResponse { objection: Some(Objection::Deny(reason)), ..CallResponse::default() }
    }

    pub fn reason(&self) -> Option<&str> {
        let (Objection::Ask(reason) | Objection::Deny(reason)) = self.objection.as_ref()?;
        Some(reason)
    }

    pub fn new_input(&self) -> Option<&RawValue> {
        self.rewritten.as_ref().map(|rewritten| &*rewritten.input)
    }
}

/// A JSON object in the making. A key with nothing to say is left out: a null beside a denial can cost the denial.
#[derive(Default)]
pub struct Reply(Vec<String>);

impl Reply {
    pub fn with(self, key: &str, value: impl Serialize) -> Self {
        self.with_json(key, &serde_json::to_string(&value).unwrap_or_default())
    }

    pub fn with_object(self, key: &str, object: Reply) -> Self {
        self.with_json(key, &object.into_json())
    }

    fn with_json(mut self, key: &str, json: &str) -> Self {
        if !matches!(json, "" | "null" | "\"\"" | "{}") {
            self.0.push(format!("\"{key}\":{json}"));
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_json(self) -> String {
        format!("{{{}}}", self.0.join(","))
    }
}
