use rusqlite::Connection;
use serde_json::{Value, json};

use super::CLIENT;
use super::install::PLUGIN;
use crate::clients::tests::assert_asset_is_current;
use crate::history::listener::Extent;
use crate::history::tail;
use crate::history::testing::{assert_own_wording, outline, read};

#[test]
fn the_tail_is_read_while_opencode_is_writing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(if cfg!(unix) { "open?code %41#.db" } else { "open code %41#.db" });
    let writer = Connection::open(&path).unwrap();
    let schema = "PRAGMA journal_mode = WAL;
        CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, data text);
        CREATE TABLE part (id text PRIMARY KEY, message_id text, data text);";
    writer.execute_batch(schema).unwrap();
    let mut count = 10;
    let mut add = |message: Value, parts: &[Value]| {
        count += 1;
        writer.execute("INSERT INTO message VALUES (?1, 's', ?1, ?2)", (count, message.to_string())).unwrap();
        for (number, part) in (count * 100..).zip(parts) {
            writer.execute("INSERT INTO part VALUES (?1, ?2, ?3)", (number, count, part.to_string())).unwrap();
        }
    };
    let text = |text| json!({"type": "text", "text": text});
    let synthetic = |text| json!({"type": "text", "text": text, "synthetic": true});
    let tool = |tool, state| json!({"type": "tool", "tool": tool, "callID": "same", "state": state});
    let (user, assistant) = (|| json!({"role": "user"}), || json!({"role": "assistant"}));
    add(user(), &[text("earlier")]);
    add(user(), &[synthetic("a file's text"), text("go")]);
    let parts = [
        tool(
            "bash",
            json!({"status": "completed", "input": {"command": "a"}, "output": "no", "metadata": {"exit": 1}}),
        ),
        tool("bash", json!({"status": "error", "input": {"command": "b"}, "error": "a plugin's reason"})),
        tool("edit", json!({"status": "error", "input": {"filePath": "a.rs"}, "error": "oldString not found"})),
        json!("not a part"),
        text("Shall I?"),
    ];
    add(assistant(), &parts);
    add(user(), &[synthetic("[checkrein] Yes.")]);
    add(json!({"role": "assistant", "error": {"name": "APIError", "data": {"message": "down"}}}), &[]);
    add(user(), &[json!({"type": "compaction"})]);
    add(json!({"role": "assistant", "summary": true}), &[text("a summary")]);
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    add(user(), &[text("not committed")]);

    let expected = [
        "Typed(earlier)",
        "Typed(go)",
        "$ a Failed no",
        "$ b Refused",
        "~a.rs Failed",
        "Said(Shall I?)",
        "Push([checkrein] Yes.)",
        "ClientText(down)",
        "Compaction",
    ];
    assert_eq!(outline(&tail(&CLIENT.history, "s", Some(&path), Extent::Turn).unwrap()), expected);
    assert!(tail(&CLIENT.history, "another", Some(&path), Extent::Turn).is_err());
}

#[test]
fn opencode_tells_a_template_from_a_remark_before_the_same_label() {
    let message = |text| [json!({"role": "user"}), json!({"type": "text", "text": text})];
    let records = ["No, wrong.\nUser input: a", "Never skip a step.\n\nUser input: b", ""].map(message).concat();
    assert_eq!(read(&CLIENT, &records), ["Typed(No, wrong.\\nUser input: a)", "Typed(b)"]);
}

#[test]
fn its_wording_counts_in_no_other_client() {
    assert_own_wording(&CLIENT, "Continue if you have next steps", None);
}

#[test]
fn the_plugin_sends_every_hooked_tool() {
    let names: Vec<_> = CLIENT.hooked_tools().map(|tool| tool.name).filter(|name| !name.is_empty()).collect();
    let line = PLUGIN.source.lines().find(|line| line.starts_with("const TOOLS = ")).unwrap();
    assert_asset_is_current("opencode.js", &PLUGIN.source.replace(line, &format!("const TOOLS = {names:?};")));
}
