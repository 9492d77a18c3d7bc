//! Events and outcomes in our own terms. A client's module translates to and from its protocol.

mod claude;
mod codex;
mod fields;
mod gemini;
mod opencode;
mod reply;
mod tools;
mod translate;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::value::RawValue;

pub use translate::Glimpse;

/// A tool's arguments, each exactly as the client wrote it.
pub type ToolInput = BTreeMap<String, Box<RawValue>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Client {
    #[default]
    Claude,
    Codex,
    Gemini,
    Opencode,
}

impl Client {
    pub const ALL: [Client; 4] = [Client::Claude, Client::Codex, Client::Gemini, Client::Opencode];

    /// Its name on our command line, which is also its program's.
    pub fn name(self) -> &'static str {
        ["claude", "codex", "gemini", "opencode"][self as usize]
    }

    pub fn named(name: &str) -> Option<Client> {
        Client::ALL.into_iter().find(|client| client.name() == name)
    }

    pub fn title(self) -> &'static str {
        ["Claude Code", "Codex CLI", "Gemini CLI", "opencode"][self as usize]
    }
}

pub struct Event {
    pub client: Client,
    pub session: String,
    pub transcript: Option<PathBuf>,
    pub folder: Option<String>,
    pub kind: EventKind,
}

pub enum EventKind {
    Shell {
        command: String,
        input: ToolInput,
        accepts_rewrite: bool,
        /// Where the command runs, from the event's folder.
        workdir: Option<String>,
    },
    Files(checkrein_engine::ToolCall),
    TurnEnd(TurnEnd),
    /// An API error ended the turn. The payload has an `error` that names its type, and is `None` if it was not valid JSON.
    Failure(Option<serde_json::Value>),
    Questions {
        questions: Vec<Question>,
        input: ToolInput,
    },
    Other,
}

pub struct TurnEnd {
    /// The agent's last message alone. `None` if the client does not give it, and the transcript must.
    pub final_text: Option<String>,
    /// Whether a stop hook has already pushed in this turn. `None` if only the transcript can tell.
    pub is_continuation: Option<bool>,
    /// The client's id for the turn, or empty.
    pub turn: String,
    /// A background task or a timer will start the next turn by itself.
    pub has_running_task: bool,
    /// The client lets the agent plan and not act.
    pub is_planning: bool,
}

#[derive(serde::Deserialize)]
pub struct Question {
    #[serde(rename = "question")]
    pub text: String,
    #[serde(default, rename = "multiSelect")]
    pub allows_several: bool,
    #[serde(default)]
    pub options: Vec<Choice>,
}

#[derive(serde::Deserialize)]
pub struct Choice {
    pub label: String,
    #[serde(default)]
    pub description: String,
}

/// The default is no opinion. No call but a question can be approved: that stays with the user's own rules.
#[derive(Default)]
pub struct Outcome {
    pub stop: Option<Stop>,
    pub new_input: Option<ToolInput>,
    /// At the end of a turn, the feedback with which the agent goes on.
    pub push: Option<String>,
    /// A question tool's input with the answers added, which stands in for asking the person.
    pub answered: Option<ToolInput>,
    pub for_model: Vec<String>,
    pub for_user: Vec<String>,
}

pub enum Stop {
    Ask(String),
    Deny(String),
}

impl Stop {
    fn reason(&self) -> &str {
        let (Stop::Ask(reason) | Stop::Deny(reason)) = self;
        reason
    }
}

impl Outcome {
    pub fn denial(reason: String) -> Self {
        Outcome { stop: Some(Stop::Deny(reason)), ..Outcome::default() }
    }
}
