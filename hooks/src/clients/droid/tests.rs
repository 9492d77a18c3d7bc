use serde_json::{Value, json};

use super::CLIENT;
use crate::history::testing::read;

#[test]
fn a_message_after_a_blocking_stop_hook_is_a_push_and_a_denied_command_has_not_run() {
    let message = |role, block: Value| json!({"type": "message", "message": {"role": role, "content": [block]}});
    let text = |role, text| message(role, json!({"type": "text", "text": text}));
    let call = |id, name, input: Value| {
        message("assistant", json!({"type": "tool_use", "id": id, "name": name, "input": input}))
    };
    let shell = |id| call(id, "Execute", json!({"command": id}));
    let result = |id, is_error, content| {
        message("user", json!({"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": content}))
    };
    let stop_hook = |stdout| {
        let results = json!([{"exitCode": 0, "stdout": stdout}]);
        json!({"type": "message", "message": {"role": "user", "visibility": "user_only", "hookEventName": "Stop", "hookResults": results}})
    };
    let records = [
        json!({"type": "message", "message": {"role": "user", "visibility": "llm_only", "content": "a note"}}),
        text("user", "go"),
        shell("a"),
        result("a", true, "Error: Command failed (exit code: 3)"),
        shell("b"),
        result("b", false, "ok\n\n\n[Process exited with code 0]"),
        shell("c"),
        result("c", true, "Error: not today"),
        call("d", "TodoWrite", json!({"todos": "1. [completed] One\n2. [pending] Two"})),
        text("assistant", "First."),
        stop_hook(r#"{"decision": "block", "reason": "Go on."}"#),
        text("user", "Go on."),
        text("assistant", "Second."),
        stop_hook("{}"),
        text("user", "thanks"),
    ];
    let expected = [
        "Typed(go)",
        "$ a Failed Error: Command failed (exit code: 3)",
        "$ b Succeeded ok",
        "$ c Refused",
        "plan 1:One:false 2:Two:true Unknown",
        "Said(First.)",
        "Push(Go on.)",
        "Said(Second.)",
        "Typed(thanks)",
    ];
    assert_eq!(read(&CLIENT, &records), expected);
}
