//! Events and outcomes in our own terms. A client's module translates to and from its protocol.

pub mod claude;

use std::collections::BTreeMap;

use serde_json::value::RawValue;

/// A tool's arguments, each exactly as the client wrote it.
pub type ToolInput = BTreeMap<String, Box<RawValue>>;

pub struct Event {
    pub session: String,
    pub folder: Option<String>,
    pub kind: EventKind,
}

pub enum EventKind {
    Shell {
        command: String,
        input: ToolInput,
        accepts_rewrite: bool,
    },
    /// Each edit is the text replaced, or `None` for the whole file, and the new text.
    FileChange {
        tool: String,
        path: String,
        edits: Vec<(Option<String>, String)>,
    },
    Other,
}

/// The default is no opinion. There is no way to approve a call: that stays with the user's own rules.
#[derive(Default)]
pub struct Outcome {
    pub stop: Option<Stop>,
    pub new_input: Option<ToolInput>,
    pub for_model: Vec<String>,
    pub for_user: Vec<String>,
}

pub enum Stop {
    Ask(String),
    Deny(String),
}

impl Outcome {
    pub fn denial(reason: String) -> Self {
        Outcome { stop: Some(Stop::Deny(reason)), ..Outcome::default() }
    }
}
