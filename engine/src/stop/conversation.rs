//! A conversation in terms that are the same for every client.

use std::collections::BTreeMap;

use crate::call::ToolCall;

/// Starts all of our feedback. Some clients store it just as they store the person's words.
pub const PUSH_MARK: &str = "[checkrein]";

/// One thing that happened.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// The person's own words, without anything that the client wrapped around them.
    Typed(String),
    /// A turn opened without words of the person's: a finished background task, a bare slash command.
    Notice,
    /// A stop hook's feedback, ours or another's, without the client's heading.
    Push(String),
    /// The agent's words.
    Said(String),
    /// Text that the client wrote in the agent's place, such as an API error.
    ClientText(String),
    Compaction,
    /// The person cut the turn short.
    Interruption,
    /// The typed message after this came while the agent was working.
    Steering,
    Call(CallRecord),
}

/// A tool call, with its result.
#[derive(Clone, Debug, PartialEq)]
pub struct CallRecord {
    pub call: ToolCall,
    pub status: Status,
    /// The end of what a shell command printed. Empty for other tools.
    pub output: String,
    /// In milliseconds since the epoch, as far as the transcript tells.
    pub began: Option<i64>,
    pub ended: Option<i64>,
}

/// Something that goes on after the turn has ended.
#[derive(Clone, Debug, PartialEq)]
pub enum BackgroundTask {
    Command(String),
    /// It is sure to start the next turn before long: a sub-agent, or a timer that is about to fire.
    Due,
    /// It may or may not: a monitor, or a timer that repeats.
    Standing,
}

/// The work tree when the person sent their last message.
pub struct Baseline {
    /// In milliseconds since the epoch.
    pub time: i64,
    /// The SHA-256 of each file that was not as committed, by its real path.
    pub files: BTreeMap<String, String>,
}

impl CallRecord {
    pub fn new(call: ToolCall, status: Status) -> Self {
        CallRecord { call, status, output: String::new(), began: None, ended: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Succeeded,
    /// It ran, and ended with an error or was interrupted.
    Failed,
    /// A hook, a permission rule or the person kept it from running.
    Refused,
    /// It went on in the background, and the transcript does not show its end.
    Running,
    /// No result is on record, or the record does not say how it went.
    Unknown,
}

impl Entry {
    /// Whether a new turn starts here. A push goes on with the same one.
    pub fn opens_turn(&self) -> bool {
        matches!(self, Entry::Typed(_) | Entry::Notice)
    }
}
