//! Whatever arrives on standard input, the reply is one JSON object, which `hook_bytes` asserts.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};

const CLIENTS: [&str; 4] = ["claude", "codex", "gemini", "opencode"];

fn events(sandbox: &Sandbox) -> Vec<Value> {
    // An answer in each client's form, because the hook waits for a transcript that has none.
    let records = [
        json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": "Shall I?" }] } }),
        json!({ "type": "event_msg", "payload": { "type": "agent_message", "message": "Shall I?" } }),
        json!({ "id": "1", "type": "gemini", "content": "Shall I?" }),
    ];
    let transcript = sandbox.write("transcript.jsonl", records.map(|record| format!("{record}\n")).concat() + "{\"ty");
    let call = |name, tool, input| json!({ "hook_event_name": name, "tool_name": tool, "tool_input": input });
    let question = json!({ "question": "Go on?", "options": [{ "label": "Yes (Recommended)" }, { "label": "No" }] });
    let patch = "*** Begin Patch\n*** Add File: .git/hooks/pre-commit\n+exit 0\n*** End Patch";
    let final_text = "Now let me run the tests.";
    let mut events = vec![
        call("PreToolUse", "Bash", json!({ "command": "git push -f" })),
        call("PreToolUse", "bash", json!({ "command": "npm install", "workdir": "src" })),
        call("PreToolUse", "Edit", json!({ "file_path": ".git/config", "old_string": "a", "new_string": "b" })),
        call(
            "PreToolUse",
            "MultiEdit",
            json!({ "file_path": "a", "edits": [{ "old_string": "a", "new_string": "b" }] }),
        ),
        call("PreToolUse", "apply_patch", json!({ "command": patch })),
        call("PreToolUse", "AskUserQuestion", json!({ "questions": [question] })),
        call("BeforeTool", "run_shell_command", json!({ "command": "npm ci", "dir_path": "src" })),
        call("BeforeTool", "write_file", json!({ "file_path": ".git/hooks/pre-push", "content": "" })),
        json!({ "hook_event_name": "Stop", "stop_hook_active": false, "last_assistant_message": final_text }),
        json!({ "hook_event_name": "AfterAgent", "stop_hook_active": false, "prompt_response": final_text }),
        json!({ "hook_event_name": "StopFailure", "error": "rate_limit" }),
        json!({ "hook_event_name": "SessionStart" }),
    ];
    for event in &mut events {
        (event["session_id"], event["cwd"], event["transcript_path"]) =
            (json!("s"), json!(sandbox.folder), json!(transcript));
    }
    events
}

/// Puts a value of another kind somewhere in `value`.
fn confuse(value: &mut Value, rng: &mut Rng) {
    let mut children: Vec<&mut Value> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    if children.is_empty() || rng.u8(..8) == 0 {
        let others = [json!(null), json!(-1e300), json!(true), json!(""), json!("\0\n\u{1b}"), json!([[]]), json!({})];
        *value = rng.choice(others).unwrap();
    } else {
        confuse(children.swap_remove(rng.usize(..children.len())), rng);
    }
}

fn damaged(event: &Value, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = event.to_string().into_bytes();
    let at = rng.usize(..bytes.len());
    match rng.u8(..10) {
        0 => bytes.truncate(at),
        1 => bytes[at] = rng.u8(..),
        2 => bytes.extend_from_within(..),
        3 => drop(bytes.splice(at..at, *br"\ud83d")),
        4 => drop(bytes.splice(at..at, [b'['; 5000])),
        _ => {
            let mut event = event.clone();
            confuse(&mut event, rng);
            bytes = event.to_string().into_bytes();
        }
    }
    bytes
}

#[test]
fn the_reply_is_always_one_json_object_and_never_comes_from_a_panic() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(8));
    for client in CLIENTS {
        let flags = ["--client", client, "--kg", "bun"];
        for event in events(&sandbox) {
            sandbox.hook_bytes(&flags, event.to_string().as_bytes());
            for _ in 0..12 {
                sandbox.hook_bytes(&flags, &damaged(&event, &mut rng));
            }
        }
    }
    let log = sandbox.log();
    assert!(log.iter().any(|record| record["decision"] == "fault"));
    assert_eq!(log.iter().find(|record| record.to_string().contains("panicked")), None);
}

#[test]
fn every_clients_event_is_judged_with_a_mark_a_lone_surrogate_or_unknown_fields() {
    let sandbox = Sandbox::new();
    let shells =
        [("PreToolUse", "Bash"), ("PreToolUse", "Bash"), ("BeforeTool", "run_shell_command"), ("PreToolUse", "bash")];
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    for (client, (name, tool)) in CLIENTS.into_iter().zip(shells) {
        let event = format!(
            "\u{feff}{{\"hook_event_name\":\"{name}\",\"new\":{deep},\"tool_name\":\"{tool}\",\r\n\
             \"tool_input\":{{\"new\":1e999,\"\\udc00\":{deep},\"command\":\"git push -f # \\ud83d\"}}}}\r\n"
        );
        assert_has(&sandbox.hook_bytes(&["--client", client], event.as_bytes()).0.to_string(), "git.force-push");
    }
}

#[test]
fn input_past_a_size_limit_is_denied_with_the_limit_named() {
    let sandbox = Sandbox::new();
    assert_has(sandbox.bash(&"a".repeat(5 << 20)).reason(), "size limit of 4 MiB");
    assert_has(sandbox.hook_bytes(&[], &vec![b' '; 65 << 20]).reason(), "size limit of 64 MiB");
    let endless = sandbox.try_shell(&format!("yes '' | '{}' guard", crate::sandbox::BINARY));
    assert_has(&endless.stderr, "size limit of 4 MiB");
}

#[test]
fn a_call_is_judged_whatever_stands_for_its_events_name_or_marks_its_encoding() {
    let sandbox = Sandbox::new();
    let event = |name: Value| {
        json!({ "hook_event_name": name, "tool_name": "Bash", "tool_input": { "command": "git commit -n" } })
            .to_string()
    };
    let marked = format!("\u{feff}{}", event(json!("PreToolUse")));
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [event(json!(7)).into_bytes(), event(json!([])).into_bytes(), marked.into_bytes(), utf16] {
        assert_eq!(sandbox.hook_bytes(&[], &bytes).decision(), "deny");
    }
}
