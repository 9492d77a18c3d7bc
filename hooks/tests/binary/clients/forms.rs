//! Events with the marks of each client, as it sends or documents them, and where its replies have each part.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub const DRIFT: &str = "Now let me run the tests.";

pub struct Form {
    pub name: &'static str,
    pub shell_tool: &'static str,
    /// The tool, and its keys for the path and the text.
    write: [&'static str; 3],
    /// JSON pointers into its replies.
    pub decision: &'static str,
    pub new_command: &'static str,
    pub push: &'static str,
    pub asks: bool,
}

const NESTED: Form = Form {
    name: "claude",
    shell_tool: "Bash",
    write: ["Write", "file_path", "content"],
    decision: "/hookSpecificOutput/permissionDecision",
    new_command: "/hookSpecificOutput/updatedInput/command",
    push: "/reason",
    asks: true,
};
pub const CLAUDE: Form = NESTED;
pub const GEMINI: Form = Form {
    name: "gemini",
    shell_tool: "run_shell_command",
    write: ["write_file", "file_path", "content"],
    decision: "/decision",
    new_command: "/hookSpecificOutput/tool_input/command",
    asks: false,
    ..NESTED
};
pub const QWEN: Form = Form { name: "qwen", shell_tool: GEMINI.shell_tool, write: GEMINI.write, ..NESTED };
pub const DROID: Form =
    Form { name: "droid", shell_tool: "Execute", write: ["Create", "file_path", "content"], asks: false, ..NESTED };
pub const COPILOT: Form = Form { name: "copilot", write: ["Write", "path", "file_text"], ..NESTED };
pub const CAMEL_CASE: Form = Form {
    name: "copilot in camelCase",
    shell_tool: "bash",
    write: ["create", "path", "file_text"],
    decision: "/permissionDecision",
    new_command: "/modifiedArgs/command",
    ..NESTED
};
pub const VSCODE: Form = Form {
    name: "vscode",
    shell_tool: "run_in_terminal",
    write: ["create_file", "filePath", "content"],
    push: "/hookSpecificOutput/reason",
    ..NESTED
};
pub const CURSOR: Form = Form {
    name: "cursor",
    shell_tool: "Shell",
    decision: "/permission",
    new_command: "/updated_input/command",
    push: "/followup_message",
    asks: false,
    ..NESTED
};
pub const PI: Form = Form {
    name: "pi",
    shell_tool: "bash",
    write: ["write", "path", "content"],
    decision: "/decision",
    new_command: "/input/command",
    ..NESTED
};
pub const ALL: [Form; 9] = [CLAUDE, GEMINI, QWEN, DROID, COPILOT, CAMEL_CASE, VSCODE, CURSOR, PI];

pub fn merged(mut event: Value, more: Value) -> Value {
    event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    event
}

pub fn send(sandbox: &Sandbox, client: &str, event: &Value) -> Value {
    sandbox.hook_bytes(&["--client", client], event.to_string().as_bytes()).0
}

pub fn at<'v>(reply: &'v Value, pointer: &str) -> &'v str {
    reply.pointer(pointer).and_then(Value::as_str).unwrap_or("")
}

impl Form {
    /// `name` is as most clients spell it.
    pub fn event(&self, sandbox: &Sandbox, name: &str, fields: Value) -> Value {
        let (time, session, home) = ("2020-01-01T00:00:00.000Z", self.name.replace(' ', "-"), sandbox.home.display());
        let marks = match self.name {
            "claude" => {
                json!({ "prompt_id": "p1", "transcript_path": format!("{home}/.claude/projects/a/claude.jsonl") })
            }
            "gemini" => {
                let name = name.replace("PreToolUse", "BeforeTool").replace("PostToolUse", "AfterTool");
                json!({ "timestamp": time, "hook_event_name": name.replace("Stop", "AfterAgent") })
            }
            "qwen" => json!({ "timestamp": time, "permission_mode": "yolo", "prompt_id": "qwen########0" }),
            "droid" => json!({ "permission_mode": "auto-high" }),
            "copilot" => json!({ "timestamp": time }),
            "vscode" if name == "Stop" => json!({ "timestamp": time }),
            "vscode" => json!({ "timestamp": time, "tool_use_id": "t1" }),
            "cursor" => json!({
                "hook_event_name": name[..1].to_lowercase() + &name[1..], "conversation_id": session, "cwd": "",
                "cursor_version": "3.9.16", "workspace_roots": [sandbox.folder], "user_email": "someone@example.com",
            }),
            "pi" => {
                let about = json!({ "cwd": sandbox.folder, "sessionId": session });
                return json!({ "event": merged(json!({ "type": name }), fields), "ctx": about });
            }
            _ => return merged(json!({ "sessionId": session, "timestamp": 1, "cwd": sandbox.folder }), fields),
        };
        merged(merged(json!({ "session_id": session, "cwd": sandbox.folder, "hook_event_name": name }), marks), fields)
    }

    pub fn call(&self, sandbox: &Sandbox, tool: &str, input: Value) -> Value {
        match self.name {
            "pi" => self.event(sandbox, "tool_call", json!({ "toolName": tool, "input": input })),
            "copilot in camelCase" => {
                self.event(sandbox, "", json!({ "toolName": tool, "toolArgs": input.to_string() }))
            }
            _ => self.event(sandbox, "PreToolUse", json!({ "tool_name": tool, "tool_input": input })),
        }
    }

    pub fn shell(&self, sandbox: &Sandbox, command: &str) -> Value {
        self.call(sandbox, self.shell_tool, json!({ "command": command }))
    }

    pub fn write(&self, sandbox: &Sandbox, path: &str, text: &str) -> Value {
        let [tool, path_key, text_key] = self.write;
        self.call(sandbox, tool, json!({ path_key: path, text_key: text }))
    }

    /// With a transcript, where only that has the agent's `text`.
    pub fn stop(&self, sandbox: &Sandbox, text: &str) -> Value {
        let file = |records: Value| {
            let lines: String = records.as_array().unwrap().iter().map(|record| format!("{record}\n")).collect();
            sandbox.write(&format!("{}.jsonl", self.name), lines)
        };
        let message = |role, text| json!({ "role": role, "content": [{ "type": "text", "text": text }] });
        let (asked, said) = (message("user", "Fix it."), message("assistant", text));
        let events = || {
            let record = |kind, text| json!({ "type": kind, "data": { "content": text } });
            file(json!([record("user.message", "Fix it."), record("assistant.message", text)]))
        };
        let fields = match self.name {
            "pi" => return self.event(sandbox, "agent_before_settle", json!({ "last_assistant_message": said })),
            "gemini" => json!({ "prompt_response": text }),
            "droid" => {
                json!({ "transcript_path": file(json!([{ "type": "message", "message": asked }, { "type": "message", "message": said }])) })
            }
            "copilot" => json!({ "transcript_path": events(), "stop_reason": "end_turn" }),
            "copilot in camelCase" => json!({ "transcriptPath": events(), "stopReason": "end_turn" }),
            "vscode" => json!({ "transcript_path": events() }),
            "cursor" => {
                let path =
                    file(json!([{ "role": "user", "message": asked }, { "role": "assistant", "message": said }]));
                json!({ "transcript_path": path, "status": "completed", "loop_count": 0 })
            }
            _ => json!({ "last_assistant_message": text }),
        };
        self.event(sandbox, "Stop", merged(json!({ "stop_hook_active": false }), fields))
    }
}
