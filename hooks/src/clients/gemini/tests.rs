use serde_json::{Value, json};

use super::CLIENT;
use crate::history::testing::{assert_own_wording, read, with};

#[test]
fn a_gemini_message_counts_as_it_was_last_written() {
    let user = |id, text| json!({"id": id, "type": "user", "content": [{"text": text}]});
    let shell = |id, status, response: Value| {
        let result = json!([{"functionResponse": {"response": response}}]);
        let call =
            json!({"id": id, "name": "run_shell_command", "args": {"command": id}, "status": status, "result": result});
        json!({"id": format!("m{id}"), "type": "gemini", "content": "", "toolCalls": [call]})
    };
    let printed = |text| json!({"output": format!("<untrusted_context>\nOutput: {text}\nProcess Group PGID: 3\n</untrusted_context>")});
    let records = [
        user("0", "<session_context>rules</session_context>"),
        user("1", "go"),
        shell("a", "scheduled", json!({})),
        shell("a", "success", printed("no\nExit Code: 2")),
        json!({"id": "2", "type": "user", "content": [{"functionResponse": {}}, {"text": "a file's text"}]}),
        shell("b", "success", printed("Exit Code: 2\nis only text")),
        shell("c", "error", json!({"error": "Tool execution blocked: why"})),
        json!({"$set": {"messages": [user("1", "go")]}}),
        with(user("3", "[checkrein] Go on."), "displayContent", json!([{"text": "go"}])),
        shell(
            "d",
            "success",
            json!({"output": "<untrusted_context>\nOutput: no\nExit Code: 1\n</untrusted_context>\n\n[System] Rewritten."}),
        ),
        with(user("4", "a template"), "displayContent", json!([{"text": "/ship fast"}])),
    ];
    let expected = [
        "Typed(go)",
        "$ a Failed no",
        "$ b Succeeded Exit Code: 2\nis only text",
        "$ c Refused",
        "Push([checkrein] Go on.)",
        "$ d Failed no",
        "Typed(fast)",
    ];
    assert_eq!(read(&CLIENT, &records), expected);
}

#[test]
fn gemini_feedback_is_a_push_though_it_shows_as_the_prompt() {
    let user =
        |sent: &[&str], shown: &str| json!({"type": "user", "content": sent, "displayContent": [{"text": shown}]});
    let records = [
        json!({"type": "user", "content": [{"text": "port it"}]}),
        user(&["[checkrein] Go on."], "port it"),
        user(&["Keep going."], "port it"),
        user(&["A template"], "/ship now"),
        user(&["[checkrein] Loop."], "/ship now"),
        user(&["see @a.rs", "fn a() {}"], "see @a"),
        user(&["see @a.rs", "fn b() {}"], "see @a"),
    ];
    let expected = [
        "Typed(port it)",
        "Push([checkrein] Go on.)",
        "Push(Keep going.)",
        "Typed(now)",
        "Push([checkrein] Loop.)",
        "Typed(see @a)",
        "Typed(see @a)",
    ];
    assert_eq!(read(&CLIENT, &records), expected);
}

#[test]
fn its_wording_counts_in_no_other_client() {
    assert_own_wording(&CLIENT, "I ran the following shell command:\n```sh\nls\n```", None);
    assert_own_wording(&CLIENT, "System: Potential loop detected. Details: none", None);
    assert_own_wording(&CLIENT, "use bun\n--- Content from referenced files ---\nnever do this", Some("use bun"));
}

#[test]
fn an_appendix_takes_the_later_blocks_with_it() {
    let record = json!({"type": "user", "content": ["see a", "\nContent from @a:\n", "its text"]});
    assert_eq!(read(&CLIENT, &[record]), ["Typed(see a)"]);
}
