//! The events and tools for which a client is to call the hook, as they follow from its protocol and its tools.

use serde_json::{Value, json};

use super::dialect::{Dialect, Matchers};
use crate::clients::client::Client;
use crate::clients::event::EventKind;
use crate::clients::tools::{Tool, ToolKind};

pub struct Subscription {
    pub event: &'static str,
    pub kind: EventKind,
    /// The tools whose calls are sent, with the one that matters most first. Empty if the event is not about a tool.
    pub tools: Vec<&'static Tool>,
    pub seconds: u32,
    /// What goes undone without it.
    pub loss: &'static str,
}

/// The guard's comes first. It answers at once, while the others may wait for a model, a predictor or a command.
pub fn of(client: &Client) -> Vec<Subscription> {
    let tools = |is_wanted: fn(ToolKind) -> bool| -> Vec<_> {
        client.hooked_tools().filter(|tool| is_wanted(tool.kind)).collect()
    };
    let mut all = Vec::new();
    for &(kind, event) in client.protocol.events {
        let mut add = |tools, seconds, loss| all.push(Subscription { event, kind, tools, seconds, loss });
        match kind {
            EventKind::ToolCall => {
                add(tools(ToolKind::is_guarded), 10, "commands go unchecked");
                add(tools(|kind| kind == ToolKind::Question), 60, "a loop's predictor answers no question");
                add(tools(|kind| kind == ToolKind::Worktree), 10, "a worktree can be removed with the work in it");
                let mut watched = tools(ToolKind::is_watched);
                watched.retain(|tool| !matches!(tool.kind, ToolKind::Mcp(_)) || !client.reports(EventKind::McpCall));
                add(watched, 10, "rules about reads, MCP and other tools do not apply");
            }
            EventKind::McpCall => add(Vec::new(), 10, "rules about MCP tools do not apply"),
            EventKind::Answer => add(Vec::new(), 10, "a stop may be judged without the agent's last words"),
            EventKind::AfterCall => {
                add(tools(ToolKind::is_guarded), 60, "no check runs after an edit or a command");
                if !client.can.add_context {
                    add(tools(ToolKind::is_watched), 10, "the agent hears no warning about reads, MCP and other tools");
                }
            }
            EventKind::SessionStart => add(Vec::new(), 60, "no note or check comes at the start of a session"),
            EventKind::SkillCommand => add(Vec::new(), 10, "the shell commands in skills go unchecked"),
            EventKind::TurnEnd => add(Vec::new(), 60, "stops, gates and loops go unchecked"),
            EventKind::SubagentEnd => add(Vec::new(), 60, "no gate holds a sub-agent's stop"),
            EventKind::Prompt => {
                add(Vec::new(), 10, "there are no checkpoints, and the agent cannot discard its own work")
            }
            EventKind::Failure => add(Vec::new(), 30, "API failures go unrecorded"),
        }
    }
    all.retain(|subscription| subscription.kind != EventKind::ToolCall || !subscription.tools.is_empty());
    all
}

impl Subscription {
    pub fn is_guard(&self) -> bool {
        self.kind == EventKind::ToolCall && self.tools.iter().any(|tool| tool.kind.is_guarded())
    }

    /// The guard's own subscription, and those for the other ways in which something destructive can run.
    pub fn stops_calls(&self) -> bool {
        self.kind.is_call() && self.tools.iter().all(|tool| tool.kind != ToolKind::Question)
    }

    pub fn name(&self) -> String {
        match self.tools.first().filter(|tool| !tool.kind.is_guarded()) {
            Some(tool) if self.kind == EventKind::ToolCall => tool.name.to_owned(),
            Some(tool) => format!("{} of {}", self.event, tool.name),
            None => self.event.to_owned(),
        }
    }

    /// The main tool of each kind that changes files.
    pub fn file_tools(&self) -> impl Iterator<Item = &'static str> {
        let main_tools = self.tools.chunk_by(|a, b| a.kind == b.kind).map(|same_kind| same_kind[0]);
        main_tools.filter(|tool| tool.kind.changes_files()).map(|tool| tool.name)
    }

    /// The tool that takes the place of the main shell tool on Windows.
    pub fn powershell_tool(&self) -> Option<&'static str> {
        self.tools.iter().map(|tool| tool.name).find(|name| name.eq_ignore_ascii_case("powershell"))
    }

    /// The entry in a settings file that runs `command`.
    pub fn handler(&self, dialect: &Dialect, command: &str) -> Value {
        let mut handler = json!({ "type": "command", "command": command });
        handler[dialect.timeout_key] = (self.seconds * dialect.timeout_units_per_second).into();
        if let Some(key) = dialect.push_limit_key.filter(|_| self.kind == EventKind::TurnEnd) {
            handler[key] = Value::Null;
        }
        handler
    }

    /// The group in a settings file that has `handler` called for this.
    pub fn group(&self, dialect: &Dialect, handler: Value) -> Value {
        let matcher = self.matcher(dialect).map(|matcher| ("matcher".to_owned(), matcher.into()));
        let rest = if dialect.has_groups { json!({ "hooks": [handler] }) } else { handler };
        Value::Object(matcher.into_iter().chain(rest.as_object().cloned().unwrap_or_default()).collect())
    }

    fn matcher(&self, dialect: &Dialect) -> Option<String> {
        if self.tools.is_empty() || dialect.matchers == Matchers::Ignored {
            return None;
        }
        let name = |tool: &&Tool| match tool.kind {
            ToolKind::Mcp(separator) if tool.name.is_empty() => format!(".*{separator}.*"),
            ToolKind::Mcp(_) => format!("{}.*", tool.name),
            _ => tool.name.to_owned(),
        };
        let names = self.tools.iter().map(name).collect::<Vec<_>>().join("|");
        // A regular expression would match inside other names too.
        let is_pattern = dialect.matchers == Matchers::Patterns || names.contains('*');
        Some(if is_pattern { format!("^({names})$") } else { names })
    }
}
