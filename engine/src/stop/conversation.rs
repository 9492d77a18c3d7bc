//! A conversation in terms that are the same for every client.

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
    Call(Call),
}

/// A tool call, with its result.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The client's name for the tool.
    pub tool: String,
    pub action: Action,
    pub status: Status,
    /// The end of what a shell command printed. Empty for other tools.
    pub output: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// `folder` is where it started, if the transcript says.
    Shell {
        command: String,
        folder: Option<String>,
    },
    Change(Vec<FileChange>),
    /// The agent's task list. With `is_whole` it replaces the list; otherwise it adds or updates by id.
    Plan {
        tasks: Vec<Task>,
        is_whole: bool,
    },
    Other,
}

/// A file tool's change. Each edit is the text replaced, or `None` for the whole file, and the new text.
#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub path: String,
    pub edits: Vec<(Option<String>, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub id: String,
    /// Empty in an update that does not repeat it.
    pub title: String,
    /// Neither completed, cancelled nor deleted.
    pub is_open: bool,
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
