//! The events for which each client is to call the hook.

use crate::clients::Client;

pub struct Slot {
    pub event: &'static str,
    /// The tools whose calls are sent, with the one that matters most first. Empty if the event is not about a tool.
    pub tools: &'static [&'static str],
    /// Those of `tools` that change files.
    pub file_tools: &'static [&'static str],
    pub seconds: u32,
    /// What goes undone without it.
    pub loss: &'static str,
}

const fn guard(event: &'static str, tools: &'static [&'static str], file_tools: &'static [&'static str]) -> Slot {
    Slot { event, tools, file_tools, seconds: 10, loss: "commands go unchecked" }
}

/// It may wait for a model judge or a predictor.
const fn stop(event: &'static str) -> Slot {
    Slot { event, tools: &[], file_tools: &[], seconds: 60, loss: "stops, gates and loops go unchecked" }
}

const CLAUDE: [Slot; 4] = [
    guard("PreToolUse", &["Bash", "Monitor", "Write", "Edit", "MultiEdit", "NotebookEdit"], &["Write", "Edit"]),
    Slot { tools: &["AskUserQuestion"], loss: "a loop's predictor answers no question", ..stop("PreToolUse") },
    stop("Stop"),
    Slot { seconds: 30, loss: "API failures go unrecorded", ..stop("StopFailure") },
];
const CODEX: [Slot; 2] = [guard("PreToolUse", &["Bash", "apply_patch"], &["apply_patch"]), stop("Stop")];
const GEMINI: [Slot; 2] = [
    guard("BeforeTool", &["run_shell_command", "write_file", "replace"], &["write_file", "replace"]),
    stop("AfterAgent"),
];

/// The guard's slot comes first. opencode has a plugin instead.
pub fn of(client: Client) -> &'static [Slot] {
    match client {
        Client::Claude => &CLAUDE,
        Client::Codex => &CODEX,
        Client::Gemini => &GEMINI,
        Client::Opencode => &[],
    }
}

/// How many of the units of a client's `timeout` make a second.
pub fn units_per_second(client: Client) -> u32 {
    if client == Client::Gemini { 1000 } else { 1 }
}

impl Slot {
    pub fn is_guard(&self) -> bool {
        !self.file_tools.is_empty()
    }

    pub fn name(&self) -> &'static str {
        self.tools.first().filter(|_| !self.is_guard()).unwrap_or(&self.event)
    }
}
