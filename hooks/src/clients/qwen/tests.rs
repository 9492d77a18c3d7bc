use serde_json::{Value, json};

use super::CLIENT;
use crate::history::testing::{read, with};

#[test]
fn a_command_has_its_output_and_status_and_a_prompt_only_what_was_typed() {
    let record = |kind, parts: Value| json!({"type": kind, "message": {"parts": parts}});
    let call =
        |id, name, args: Value| record("assistant", json!([{"functionCall": {"id": id, "name": name, "args": args}}]));
    let shell = |id| call(id, "run_shell_command", json!({"command": id, "directory": "/web"}));
    let result =
        |id, result| with(record("tool_result", json!([{"functionResponse": {"id": id}}])), "toolCallResult", result);
    let records = [
        record("user", json!([{"text": "go"}, {"text": "<qwen:user-prompt-submit-context>\na note"}])),
        shell("a"),
        result("a", json!({"status": "error", "resultDisplay": {"exitCode": 3, "output": "no"}})),
        shell("b"),
        result("b", json!({"status": "success", "resultDisplay": {"exitCode": 0, "output": "ok"}})),
        shell("c"),
        result("c", json!({"status": "error", "errorType": "execution_denied", "resultDisplay": "why"})),
        call("d", "tool_call", json!({"name": "monitor", "arguments": {"command": "d"}})),
        result("d", json!({"status": "success"})),
        record("assistant", json!([{"text": "Hm.", "thought": true}, {"text": "Done."}])),
        with(record("user", json!([{"text": "A task has ended."}])), "provenance", json!("system")),
        with(
            record("user", json!([{"text": "see a"}, {"text": "its text"}])),
            "systemPayload",
            json!({"displayText": "see @a"}),
        ),
    ];
    let expected = [
        "Typed(go)",
        "/web$ a Failed no",
        "/web$ b Succeeded ok",
        "/web$ c Refused",
        "$ d Running",
        "Said(Done.)",
        "Notice",
        "Typed(see @a)",
    ];
    assert_eq!(read(&CLIENT, &records), expected);
}
