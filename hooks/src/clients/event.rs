//! What a client tells the hook, in our own terms.

use std::path::PathBuf;
use std::time::SystemTime;

use checkrein_engine::binary::rules::Moment;
use checkrein_engine::binary::stop::BackgroundTask;

use crate::json::Object;

/// The session of `doctor`'s trial event, which is kept out of the log.
pub const TRIAL_SESSION: &str = "checkrein-doctor";

#[derive(Clone, Copy, PartialEq)]
pub enum EventKind {
    ToolCall,
    /// A shell command in a skill's text, which the client runs while it loads the skill.
    SkillCommand,
    /// A call of an MCP tool, where only an event of its own names the server.
    McpCall,
    /// The agent has finished a message.
    Answer,
    TurnEnd,
    SubagentEnd,
    Failure,
    Prompt,
    /// A tool call has run.
    AfterCall,
    SessionStart,
}

impl EventKind {
    /// The kind that `name` has among a client's `events`.
    pub fn of(name: &str, events: &[(EventKind, &str)]) -> Option<EventKind> {
        events.iter().find(|(_, known)| *known == name).map(|(kind, _)| *kind)
    }

    /// Whether something is about to run, which a denial would stop.
    pub fn is_call(self) -> bool {
        matches!(self, EventKind::ToolCall | EventKind::SkillCommand | EventKind::McpCall)
    }
}

pub struct Event<'a> {
    pub origin: Origin,
    pub payload: Payload<'a>,
}

/// Where an event comes from.
#[derive(Default)]
pub struct Origin {
    pub session: String,
    pub transcript: Option<PathBuf>,
    /// The transcript of the sub-agent that makes a call or stops, if that is another file.
    pub subagent_transcript: Option<PathBuf>,
    /// The call will be in the transcript, which is written a moment behind.
    pub is_recorded_late: bool,
    /// The transcript has all that came before the event once it has been written at this time or later.
    pub is_recorded_by: Option<SystemTime>,
    /// What the event adds to the transcript that we keep for a client whose own lacks too much.
    pub records: Vec<serde_json::Value>,
    /// The session's folder, if that is not the one in which the hook runs.
    pub folder: Option<String>,
}

pub enum Payload<'a> {
    ToolCall(ToolRequest<'a>),
    TurnEnd(TurnEnd),
    /// An API error ended the turn. Its `error` names the type. `None` if the event was not valid JSON.
    Failure(Option<serde_json::Value>),
    /// The person has sent this message, and the agent has not yet seen it.
    Prompt(String),
    AfterCall(ToolRequest<'a>),
    /// Its words are in the origin's `records`.
    Answer,
    /// `None` if an earlier session is resumed, with the context that it had.
    SessionStart(Option<Moment>),
}

/// A call that is about to run, before its tool is looked up.
pub struct ToolRequest<'a> {
    pub tool: String,
    pub input: Object<'a>,
    pub accepts_rewrite: bool,
    /// Where it runs, if the event says so outside of the input.
    pub folder: Option<String>,
    /// It can only be denied or let through: nobody is asked, and the model hears of nothing but a denial.
    pub is_from_skill: bool,
    /// An ask is sure to be put to a person. Otherwise the client may take it for a denial.
    pub is_attended: bool,
    pub equivalent: Option<Equivalent>,
}

/// The shell command by which a tool's call is judged, because it does the same.
pub struct Equivalent {
    pub command: String,
    /// How to use the tool safely, since a rule's advice is about the command.
    pub instead: &'static str,
}

impl<'a> ToolRequest<'a> {
    pub fn new(tool: impl Into<String>, input: Object<'a>) -> Self {
        ToolRequest {
            tool: tool.into(),
            input,
            accepts_rewrite: true,
            folder: None,
            is_from_skill: false,
            is_attended: false,
            equivalent: None,
        }
    }
}

#[derive(Default)]
pub struct TurnEnd {
    /// The agent's last message alone. `None` if the client does not give it, and the transcript must.
    pub final_text: Option<String>,
    /// The last message may be in no record that we can read, so finding none is no silence.
    pub may_hide_words: bool,
    /// Whether a stop hook has already pushed in this turn. `None` if only the transcript can tell.
    pub is_continuation: Option<bool>,
    /// The client's id for the turn, or empty.
    pub turn_id: String,
    /// The tasks and timers that may start the next turn by themselves.
    pub background: Vec<BackgroundTask>,
    /// The id of the sub-agent whose turn it is.
    pub subagent: Option<String>,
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
