use checkrein_engine::{FileOperation, Replacement};
use serde_json::{Value, json};

use super::{OMP, PI, hashline};
use crate::clients::tools::recorded_call;
use crate::history::testing::read;
use crate::json::Object;

#[test]
fn pi_and_omp_keep_only_the_persons_messages() {
    let message = |message: Value| json!({"type": "message", "message": message});
    let call = json!({"type": "toolCall", "id": "a", "name": "bash", "arguments": {"command": "ls"}});
    let records = [
        message(json!({"role": "user", "content": "go"})),
        message(json!({"role": "assistant", "content": [call], "stopReason": "toolUse"})),
        message(json!({"role": "toolResult", "toolCallId": "a", "content": [{"text": "no"}], "isError": true})),
        message(json!({"role": "bashExecution", "command": "pwd"})),
        json!({"type": "custom_message", "content": "a skill"}),
        message(json!({"role": "user", "attribution": "agent", "content": "a reminder"})),
        message(json!({"role": "user", "attribution": "user", "steering": true, "content": "wait"})),
    ];
    assert_eq!(read(&OMP, &records), ["Typed(go)", "$ ls Failed no", "Notice", "Typed(wait)"]);
}

#[test]
fn a_push_is_not_the_persons_and_a_note_is_no_push() {
    let custom = |kind, text| json!({"type": "custom_message", "customType": kind, "content": text});
    let records =
        [custom("checkrein", "a note"), custom("checkrein-push", "a"), custom("session-stop-continuation", "b")];
    assert_eq!(read(&PI, &records), ["Push(a)", "Push(b)"]);
}

#[test]
fn a_path_is_read_as_the_client_will_read_it() {
    for (client, path) in [(&PI, "@/a b"), (&PI, "file:///a\u{a0}b"), (&OMP, ":/a b"), (&OMP, "/a b:10-20:raw")] {
        let input = json!({"path": path}).to_string();
        let call = recorded_call(client.tools, "read", &Object::parse(&input).unwrap());
        assert_eq!(call.to_string(), "read(/a b)");
    }
}

#[test]
fn an_edit_by_line_names_each_file_and_its_new_text() {
    let edit = |path: &str, replacements| FileOperation::Edit { path: path.into(), replacements };
    let expected = [
        edit("a.py", vec![Replacement { old: String::new(), new: "[b#1]\nREM\n".into() }]),
        edit("a.py", Vec::new()),
        FileOperation::Move { path: "a.py".into(), to: "c d.py".into() },
        FileOperation::Delete { path: "e.py".into() },
    ];
    assert_eq!(
        hashline::operations("[a.py#B686]\nPUT 1.=1:\n+[b#1]\n+REM\nMV \"c d.py\"\n[e.py#0A0A]\nREM\n"),
        expected
    );
}
