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
    /// The language of its command, if it has one.
    pub syntax: Syntax,
}

/// The language that a command is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// Bash, or a shell like it.
    #[default]
    Bash,
    /// PowerShell, of any version.
    PowerShell,
    /// Windows' `cmd.exe`.
    Cmd,
}

/// What a tool call would do, in terms that are the same for every client.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Action {
    /// Runs `command`, which is in the call's [`Syntax`]. `folder` is where it starts, if the call names a place.
    Shell { command: String, folder: Option<String> },
    /// Reads or changes files, in this order.
    Files(Vec<FileOperation>),
    /// Looks under `path`, or the call's folder if that is empty, for files with such `names`. With `text`, it shows
    /// their lines that match.
    Search { path: String, names: String, text: Option<String> },
    /// Searches the web for `query`.
    WebSearch { query: String },
    /// Starts the sub-agent `name`.
    Agent { name: String },
    /// Loads the skill `name`.
    Skill { name: String },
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
        ToolCall { name: name.into(), input: String::new(), action, syntax: Syntax::Bash }
    }

    #[cfg(feature = "binary")]
    pub fn changes_files(&self) -> bool {
        matches!(&self.action, Action::Files(all) if all.iter().any(|it| !matches!(it, FileOperation::Read { .. })))
    }

    /// Reads `Write(path)`, `Edit(path)`, `Delete(path)` or `Read(path)` as that operation; `Search(names)`,
    /// `Fetch(url)`, `WebSearch(query)`, `Agent(name)`, `Skill(name)` or `mcp:server/tool` as that call; `PowerShell(command)` or `Cmd(command)` as a command in that language;
    /// and anything else as one in bash.
    pub fn parse(text: &str) -> Self {
        if let Some((server, tool)) = text.strip_prefix("mcp:").and_then(|name| name.split_once('/')) {
            return ToolCall::new(text, Action::Mcp { server: server.to_owned(), tool: tool.to_owned() });
        }
        let (name, inside) = text.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or_default();
        let (inside, file) = (inside.to_owned(), |operation| Action::Files(vec![operation]));
        let action = match name {
            "Write" => file(FileOperation::Write { path: inside, content: String::new() }),
            "Edit" => file(FileOperation::Edit { path: inside, replacements: Vec::new() }),
            "Delete" => file(FileOperation::Delete { path: inside }),
            "Read" => file(FileOperation::Read { path: inside }),
            "Search" => Action::Search { path: String::new(), names: inside, text: None },
            "PowerShell" | "Cmd" => {
                let syntax = if name == "Cmd" { Syntax::Cmd } else { Syntax::PowerShell };
                return ToolCall { syntax, ..ToolCall::new(name, Action::Shell { command: inside, folder: None }) };
            }
            "Fetch" => Action::Fetch { url: inside },
            "WebSearch" => Action::WebSearch { query: inside },
            "Agent" => Action::Agent { name: inside },
            "Skill" => Action::Skill { name: inside },
            #[cfg(feature = "binary")]
            "Tasks" => Action::Tasks { tasks: Vec::new(), is_whole: false },
            _ => return ToolCall::new("Bash", Action::Shell { command: text.to_owned(), folder: None }),
        };
        ToolCall::new(name, action)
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
            Action::Fetch { url: text }
            | Action::WebSearch { query: text }
            | Action::Agent { name: text }
            | Action::Skill { name: text } => {
                write!(f, "{}({text})", self.name)
            }
            Action::Search { path, names, .. } => {
                let slash = if path.is_empty() || names.is_empty() { "" } else { "/" };
                write!(f, "{}({path}{slash}{names})", self.name)
            }
            _ => f.write_str(&self.name),
        }
    }
}
