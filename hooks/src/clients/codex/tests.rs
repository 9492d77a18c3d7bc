use serde_json::{Value, json};

use super::CLIENT;
use crate::history::testing::{assert_own_wording, read};

fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn item(item: Value) -> Value {
    event(json!({"type": "item_completed", "item": item}))
}

fn function(id: &str, name: &str, arguments: Value) -> Value {
    let call = json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()});
    json!({"type": "response_item", "payload": call})
}

fn output(id: &str, text: &str) -> Value {
    json!({"type": "response_item", "payload": {"type": "function_call_output", "call_id": id, "output": text}})
}

#[test]
fn codex_words_are_read_once_from_old_and_new_records() {
    let message = |text| event(json!({"type": "user_message", "message": text}));
    let records = [
        json!({"type": "response_item", "payload": {"type": "message", "role": "user", "content": [{"text": "rules"}]}}),
        message("one"),
        item(json!({"type": "UserMessage", "content": [{"type": "text", "text": "one"}]})),
        item(json!({"type": "AgentMessage", "content": [{"type": "Text", "text": "Done?"}]})),
        item(json!({"type": "HookPrompt", "fragments": [{"text": "No."}]})),
        event(json!({"type": "turn_aborted"})),
        event(json!({"type": "entered_review_mode"})),
        message("Review the changes"),
        event(json!({"type": "exited_review_mode"})),
        message("two"),
        message("two"),
        json!({"type": "message", "role": "user", "content": [{"text": "<environment_context>x</environment_context>"}]}),
        json!({"type": "message", "role": "user", "content": [{"text": "three"}]}),
    ];
    let expected = "Typed(one) Said(Done?) Push(No.) Interruption Notice Typed(two) Typed(two) Typed(three)";
    assert_eq!(read(&CLIENT, &records).join(" "), expected);
    let spawned = json!({"type": "session_meta", "payload": {"source": {"subagent": "review"}}});
    let parent = json!({"type": "session_meta", "payload": {"source": "cli"}});
    assert!(read(&CLIENT, &[spawned, parent, message("looks typed")]).is_empty());
}

#[test]
fn codex_calls_get_their_results() {
    let exec = |id| function(id, "exec_command", json!({"cmd": id}));
    let patch = "cd web && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.js\n+x\n*** End Patch\nEOF";
    let records = [
        exec("a"),
        output("a", "Process exited with code 2\nOutput:\nProcess exited with code 0"),
        exec("b"),
        output("b", "Process running with session ID 7\nOutput:\none "),
        exec("c"),
        output("c", "Process running with session ID 8\nOutput:\n"),
        function("p", "write_stdin", json!({"session_id": 7, "chars": ""})),
        output("p", "Process exited with code 0\nOutput:\ntwo"),
        exec("d"),
        output("d", "Command blocked by PreToolUse hook: why"),
        function("e", "shell", json!({"command": ["bash", "-lc", "e"], "workdir": "/w"})),
        output("e", r#"{"output":"old","metadata":{"exit_code":1}}"#),
        function("f", "shell", json!({"command": ["bash", "-lc", patch]})),
        output("f", "Exit code: 0\nOutput:\nSuccess."),
        item(
            json!({"type": "CommandExecution", "id": "g", "command": ["ls", "a b"], "cwd": "file:///w", "exit_code": 0}),
        ),
        function("h", "update_plan", json!({"plan": [{"step": "Test", "status": "pending"}]})),
        output("h", "Plan updated"),
    ];
    let expected = [
        "$ a Failed Process exited with code 0",
        "$ b Succeeded one two",
        "$ c Running",
        "write_stdin Succeeded",
        "$ d Refused",
        "/w$ e Failed old",
        "~web/a.js Succeeded",
        "/w$ ls 'a b' Succeeded",
        "plan 1:Test:true Succeeded",
    ];
    assert_eq!(read(&CLIENT, &records), expected);
}

#[test]
fn its_wording_counts_in_no_other_client() {
    assert_own_wording(&CLIENT, "Implement the plan.", None);
    assert_own_wording(&CLIENT, "# AGENTS.md instructions for /repo\n\nNever push.", None);
    assert_own_wording(&CLIENT, "state\n## My request:\nuse bun", Some("use bun"));
}
