//! Each client's whole reply for each outcome, and what the log calls the call.

use serde_json::{Value, json};

use super::calls::{file_calls, shell_calls, turn_end};
use super::{assert_pinned, faultless_log};
use crate::sandbox::Sandbox;

const PACK: &str = r#"rule = [
    { id = "my.deny", reason = "Why.", instead = "How.", when = [{ program = "deny" }, { file = "deny.txt" }] },
    { id = "my.ask", level = "ask", reason = "Why.", when = [{ program = "ask" }, { file = "ask.txt" }] },
    { id = "my.warn", level = "warn", reason = "Why.", when = [{ program = "warn" }, { file = "warn.txt" }] },
]"#;

/// The order of keys means nothing to a client.
fn sorted(mut reply: Value) -> Value {
    reply.sort_all_objects();
    reply
}

#[test]
fn to_tool_calls() {
    let sandbox = Sandbox::new();
    sandbox.configure("kg = [\"bun\"]");
    sandbox.write(".config/checkrein/rules/my.toml", PACK);
    let commands =
        ["ls", "deny", "ask", "warn", "npm install", "npm install; deny", "npm install; ask", "npm install; warn"];
    let mut calls: Vec<_> = commands.into_iter().flat_map(shell_calls).collect();
    for path in ["deny.txt", "ask.txt", "warn.txt"] {
        calls.extend(file_calls(path, "old", "npm install").into_iter().filter(|call| !call.name().contains("move")));
    }
    let replies: Vec<_> = calls.iter().map(|call| sorted(call.send(&sandbox))).collect();
    let log = faultless_log(&sandbox, calls.len());
    let mut lines = Vec::new();
    for ((call, reply), record) in calls.iter().zip(replies).zip(log) {
        let line = format!("{} | {} | {reply}", call.name(), record["command"]);
        lines.push(line.replace(sandbox.home.to_str().unwrap(), "$HOME"));
    }
    assert_pinned("replies", &lines);
}

#[test]
fn to_stops() {
    let sandbox = Sandbox::new();
    let mut lines = Vec::new();
    for text in ["The parser is fixed.", "Now let me run the tests."] {
        for client in ["claude", "codex", "gemini", "opencode"] {
            let mut event = turn_end(client, text);
            event["cwd"] = json!(sandbox.folder);
            let reply = sandbox.hook_bytes(&["--client", client], event.to_string().as_bytes());
            lines.push(format!("{client} | {text} | {}", sorted(reply.0)));
        }
    }
    faultless_log(&sandbox, lines.len());
    assert_pinned("replies-to-stops", &lines);
}
