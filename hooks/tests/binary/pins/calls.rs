//! Tool calls and stops in each client's own form.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub struct Call {
    pub client: &'static str,
    pub tool: &'static str,
    /// Tells apart the calls to one tool.
    variant: &'static str,
    input: Value,
}

impl Call {
    pub fn new(client: &'static str, tool: &'static str, input: Value) -> Self {
        Call { client, tool, variant: "", input }
    }

    fn variant(self, variant: &'static str) -> Self {
        Call { variant, ..self }
    }

    pub fn name(&self) -> String {
        [self.client, self.tool, self.variant].join(" ").trim_end().to_owned()
    }

    pub fn send(&self, sandbox: &Sandbox) -> Value {
        let mut event = match self.client {
            "opencode" => json!({
                "input": { "tool": self.tool, "sessionID": "s1", "callID": "c1" },
                "output": { "args": self.input },
            }),
            client => json!({
                "session_id": "s1",
                "hook_event_name": if client == "gemini" { "BeforeTool" } else { "PreToolUse" },
                "tool_name": self.tool,
                "tool_input": self.input,
            }),
        };
        event["cwd"] = json!(sandbox.folder);
        sandbox.hook_bytes(&["--client", self.client], event.to_string().as_bytes()).0
    }
}

pub fn shell_calls(command: &str) -> Vec<Call> {
    let tools = [
        ("claude", "Bash"),
        ("claude", "Monitor"),
        ("codex", "Bash"),
        ("gemini", "run_shell_command"),
        ("opencode", "bash"),
    ];
    tools.map(|(client, tool)| Call::new(client, tool, json!({ "command": command, "description": "Kept" }))).into()
}

/// Every way for a file tool to put the line `new` where the line `old` is, and to delete or move the file.
pub fn file_calls(path: &str, old: &str, new: &str) -> Vec<Call> {
    let edit = json!({ "file_path": path, "old_string": old, "new_string": new });
    let edits = json!([{ "old_string": old, "new_string": "interim" }, { "old_string": "interim", "new_string": new }]);
    let mut calls = vec![
        Call::new("claude", "Write", json!({ "file_path": path, "content": new })),
        Call::new("claude", "Edit", edit.clone()),
        Call::new("claude", "MultiEdit", json!({ "file_path": path, "edits": edits })),
        Call::new("claude", "NotebookEdit", json!({ "notebook_path": path, "cell_id": "1", "new_source": new })),
        Call::new("gemini", "write_file", json!({ "file_path": path, "content": new })),
        Call::new("gemini", "replace", edit),
        Call::new("opencode", "write", json!({ "filePath": path, "content": new })),
        Call::new("opencode", "edit", json!({ "filePath": path, "oldString": old, "newString": new })),
    ];
    for (variant, lines) in [
        ("add", format!("*** Add File: {path}\n+{new}")),
        ("update", format!("*** Update File: {path}\n@@\n-{old}\n+{new}")),
        ("delete", format!("*** Delete File: {path}")),
        ("move-from", format!("*** Update File: {path}\n*** Move to: moved.txt")),
        ("move-to", format!("*** Update File: README.md\n*** Move to: {path}")),
    ] {
        let patch = format!("*** Begin Patch\n{lines}\n*** End Patch\n");
        let in_shell = format!("apply_patch <<'EOF'\n{patch}EOF");
        calls.extend([
            Call::new("opencode", "apply_patch", json!({ "patchText": patch })).variant(variant),
            Call::new("codex", "apply_patch", json!({ "command": patch })).variant(variant),
            Call::new("codex", "Bash", json!({ "command": in_shell })).variant(variant),
        ]);
    }
    calls
}

pub fn turn_end(client: &str, text: &str) -> Value {
    match client {
        "opencode" => {
            json!({ "type": "session.idle", "properties": { "sessionID": client }, "last_assistant_message": text })
        }
        "gemini" => json!({
            "session_id": client, "hook_event_name": "AfterAgent", "stop_hook_active": false, "prompt_response": text,
        }),
        _ => json!({
            "session_id": client, "hook_event_name": "Stop", "stop_hook_active": false, "last_assistant_message": text,
        }),
    }
}
