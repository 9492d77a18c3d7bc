//! A tool call, and the short form in which rules' examples and the log write one.

use std::fmt;

use super::file_operation::FileOperation;

/// A call of one of an agent's tools. Its `Display` is the command, or the tool and its files: `Write(a.lock)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolCall {
    /// The client's name for the tool.
    pub name: String,
    /// The arguments as the client sent them, in JSON. Empty if they are not at hand.
    pub input: String,
    /// What the call would do.
    pub action: Action,
}

/// What a tool call would do, in terms that are the same for every client.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Action {
    /// Runs `command` in bash. `folder` is where it starts, if the call names a place.
    Shell { command: String, folder: Option<String> },
    /// Reads or changes files, in this order.
    Files(Vec<FileOperation>),
    /// Downloads `url`.
    Fetch { url: String },
    /// Calls `tool` on the MCP server `server`.
    Mcp { server: String, tool: String },
    /// Keeps the agent's task list. With `is_whole` it replaces the list; otherwise it adds or updates by id.
    #[cfg(feature = "binary")]
    Tasks { tasks: Vec<Task>, is_whole: bool },
    /// Anything else.
    Other,
}

#[cfg(feature = "binary")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    pub id: String,
    /// Empty in an update that does not repeat it.
    pub title: String,
    /// Neither completed, cancelled nor deleted.
    pub is_open: bool,
}

impl ToolCall {
    /// A call of the tool `name`, without its raw input.
    pub fn new(name: impl Into<String>, action: Action) -> Self {
        ToolCall { name: name.into(), input: String::new(), action }
    }

    /// Reads `Write(path)`, `Edit(path)`, `Delete(path)` or `Read(path)` as that operation, and anything else as a
    /// shell command.
    pub fn parse(text: &str) -> Self {
        let operation = text.strip_suffix(')').and_then(|call| call.split_once('(')).and_then(|(name, path)| {
            let path = path.to_owned();
            match name {
                "Write" => Some(FileOperation::Write { path, content: String::new() }),
                "Edit" => Some(FileOperation::Edit { path, replacements: Vec::new() }),
                "Delete" => Some(FileOperation::Delete { path }),
                "Read" => Some(FileOperation::Read { path }),
                _ => None,
            }
        });
        match operation {
            Some(operation) => ToolCall::new(operation.name(), Action::Files(vec![operation])),
            None => ToolCall::new("Bash", Action::Shell { command: text.to_owned(), folder: None }),
        }
    }
}

impl fmt::Display for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.action {
            Action::Shell { command, .. } => f.write_str(command),
            Action::Files(operations) => {
                let mut paths: Vec<&str> = operations.iter().flat_map(FileOperation::paths).collect();
                paths.dedup();
                write!(f, "{}({})", self.name, paths.join(", "))
            }
            Action::Fetch { url } => write!(f, "{}({url})", self.name),
            _ => f.write_str(&self.name),
        }
    }
}
