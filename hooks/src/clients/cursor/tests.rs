use serde_json::{Value, json};

use super::CLIENT;
use crate::history::format::Storage;
use crate::history::testing::read;
use crate::json::Object;

#[test]
fn only_the_query_was_typed() {
    let message = |role, block: Value| json!({"role": role, "message": {"content": [block]}});
    let text = |role, text| message(role, json!({"type": "text", "text": text}));
    let records = [
        text("user", "<timestamp>Monday</timestamp>\n<user_query>\ngo\n</user_query>"),
        message("assistant", json!({"type": "tool_use", "name": "StrReplace", "input": {"path": "a.rs"}})),
        text("assistant", "First.\n\n[REDACTED]"),
        json!({"type": "turn_ended", "status": "success"}),
        text("user", "<user_query>[checkrein] Go on.</user_query>"),
        json!({"type": "turn_ended", "status": "aborted"}),
    ];
    assert_eq!(
        read(&CLIENT, &records),
        ["Typed(go)", "~a.rs Unknown", "Said(First.)", "Push([checkrein] Go on.)", "Interruption"]
    );
}

#[test]
fn what_is_kept_of_the_events_reads_as_a_transcript_with_results() {
    let shell = |event, key: &str, value: &str| json!({"hook_event_name": event, "tool_name": "Shell", "tool_input": {"command": "make"}, key: value});
    let events = [
        json!({"hook_event_name": "beforeSubmitPrompt", "prompt": "go"}),
        shell("postToolUse", "tool_output", r#"{"exitCode":0,"stdout":"ok"}"#),
        shell("postToolUse", "tool_output", r#"{"exitCode":2,"output":"no"}"#),
        shell("postToolUse", "tool_output", "plain"),
        shell("postToolUseFailure", "error_message", "too slow"),
        shell("postToolUseFailure", "failure_type", "permission_denied"),
        json!({"hook_event_name": "afterAgentResponse", "text": "Done."}),
    ];
    let kept =
        |event: &Value| (CLIENT.protocol.decode)(&Object::parse(&event.to_string()).unwrap()).unwrap().origin.records;
    let expected = [
        "Typed(go)",
        "$ make Succeeded ok",
        "$ make Failed no",
        "$ make Succeeded plain",
        "$ make Failed too slow",
        "$ make Refused",
        "Said(Done.)",
    ];
    assert_eq!(read(&CLIENT, &events.iter().flat_map(kept).collect::<Vec<_>>()), expected);
}

#[test]
fn a_projects_folder_is_found_though_its_name_has_dashes() {
    let root = tempfile::Builder::new().prefix("a-b").tempdir().unwrap();
    let project = root.path().join("my-app");
    std::fs::create_dir(&project).unwrap();
    let name = crate::sys::os_text::from_os(&project)[1..].replace('/', "-");
    let Storage::Files(layout) = &CLIENT.history.storage else { panic!("not files") };
    assert_eq!(
        (layout.folder_of)(format!("/{name}/agent-transcripts/1/1.jsonl").as_ref()).as_deref(),
        project.to_str()
    );
}
