use serde_json::{Value, json};

use super::{CLI, EDITOR};
use crate::history::testing::{read, with};

fn record(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data})
}

fn call(id: &str, name: &str, arguments: Value) -> Value {
    record("assistant.message", json!({"toolRequests": [{"toolCallId": id, "name": name, "arguments": arguments}]}))
}

fn result(id: &str, content: &str) -> Value {
    record("tool.execution_complete", json!({"toolCallId": id, "success": true, "result": {"content": content}}))
}

#[test]
fn a_command_ends_as_its_shell_says() {
    let shell = |id| call(id, "bash", json!({"command": id}));
    let records = [
        shell("a"),
        result("a", "no\n<shellId: 0 completed with exit code 3>\n\nAdditional guidance"),
        shell("b"),
        record("tool.execution_complete", json!({"toolCallId": "b", "success": false, "error": {"code": "denied"}})),
        shell("c"),
        result("c", "one\n<command with shellId: 1 is still running after 30 seconds>"),
        call("d", "read_bash", json!({"shellId": "1"})),
        result("d", "two\n<shellId: 1 completed with exit code 0>"),
        shell("e"),
        result("e", "<command started in background with shellId: 2>"),
        call("f", "apply_patch", json!("*** Begin Patch\n*** Add File: a.rs\n+a\n*** End Patch")),
    ];
    let expected = [
        "$ a Failed no",
        "$ b Refused",
        "$ c Succeeded one\ntwo",
        "read_bash Succeeded",
        "$ e Running",
        "~a.rs Unknown",
    ];
    assert_eq!(read(&CLI, &records), expected);
}

#[test]
fn neither_a_push_nor_a_sub_agents_prompt_is_the_persons() {
    let user = |text, delivery| record("user.message", json!({"content": text, "delivery": delivery}));
    let said = |text| record("assistant.message", json!({"content": text}));
    let of_subagent = |record| with(record, "agentId", json!("x"));
    let records = [
        user("go", "idle"),
        of_subagent(user("a job", "idle")),
        of_subagent(call("a", "bash", json!({"command": "ls"}))),
        of_subagent(said("Its report.")),
        said("First."),
        record("assistant.turn_end", json!({})),
        record("hook.end", json!({"output": {"decision": "block"}})),
        user("Go on.", "queued"),
        said("Second."),
        record("assistant.turn_end", json!({})),
        record("hook.end", json!({"output": {}})),
        user("and the docs", "queued"),
    ];
    let expected =
        ["Typed(go)", "$ ls Unknown", "Said(First.)", "Push(Go on.)", "Said(Second.)", "Typed(and the docs)"];
    assert_eq!(read(&CLI, &records), expected);
}

#[test]
fn the_editor_records_arguments_as_text() {
    let records =
        [call("a", "run_in_terminal", json!(r#"{"command":"make"}"#)), result("a", "Command exited with code 2")];
    assert_eq!(read(&EDITOR, &records), ["$ make Failed Command exited with code 2"]);
}
