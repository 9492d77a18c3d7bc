use checkrein_engine::binary::stop::Entry;
use serde_json::{Value, json};

use super::CLIENT;
use super::install::DIALECT;
use super::protocol::SKILL_COMMAND;
use crate::clients::tests::assert_asset_is_current;
use crate::history::testing::{assert_own_wording, entries, read, with};
use crate::install::subscriptions;

fn typed(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

fn said(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

fn tool_use(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": id, "name": name, "input": input}]}})
}

fn bash(id: &str) -> Value {
    tool_use(id, "Bash", json!({"command": id}))
}

fn tool_result(id: &str, text: &str, is_error: bool) -> Value {
    let block = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
    json!({"type": "user", "message": {"content": [block]}})
}

#[test]
fn claude_calls_get_their_results() {
    let in_background = |id, task| with(tool_result(id, "", false), "toolUseResult", json!({"backgroundTaskId": task}));
    let records = [
        with(bash("a"), "cwd", json!("/repo")),
        bash("b"),
        tool_result("b", "Exit code 1\nPermission to use it", true),
        tool_result("a", "fine", false),
        bash("c"),
        tool_result("c", "The user doesn't want to proceed with this tool use.", true),
        bash("d"),
        with(tool_result("d", "a bare reason", true), "permissionDecision", json!({"decision": "reject"})),
        bash("e"),
        in_background("e", "t1"),
        bash("f"),
        in_background("f", "t2"),
        tool_use("g", "Edit", json!({"file_path": "a.rs", "old_string": "x", "new_string": "y"})),
        tool_use("h", "TaskCreate", json!({"subject": "Port"})),
        tool_result("h", "Task #4 created successfully: Port", false),
        tool_use("i", "TaskUpdate", json!({"taskId": "4", "status": "completed"})),
        tool_use("j", "TodoWrite", json!({"todos": [{"content": "Test", "status": "in_progress"}]})),
        typed(
            "<task-notification><task-id>t2</task-id><status>completed</status><summary>(exit code 3)</summary></task-notification>",
        ),
    ];
    let expected = [
        "/repo$ a Succeeded fine",
        "$ b Failed Exit code 1\nPermission to use it",
        "$ c Refused",
        "$ d Refused",
        "$ e Running",
        "$ f Failed",
        "~a.rs Unknown",
        "update 4:Port:true Succeeded",
        "update 4::false Unknown",
        "plan 1:Test:true Unknown",
        "Notice",
    ];
    assert_eq!(read(&CLIENT, &records), expected);
}

#[test]
fn only_the_end_of_long_output_is_kept() {
    let records = [bash("a"), tool_result("a", &("€".repeat(9000) + "end"), false)];
    let [Entry::Call(call)] = &entries(&CLIENT, &records)[..] else { panic!() };
    assert!(call.output.ends_with("€end") && (4090..=4096).contains(&call.output.len()));
}

#[test]
fn claude_keeps_the_person_apart_from_everything_else() {
    let queued = |mode| json!({"type": "attachment", "attachment": {"type": "queued_command", "commandMode": mode, "prompt": "wait"}});
    let records = [
        typed("go"),
        with(typed("a sub-agent's prompt"), "isSidechain", json!(true)),
        with(typed("a skill's text"), "isMeta", json!(true)),
        json!({"type": "api-request-blob", "message": {"role": "user", "content": "a copy"}}),
        json!({"type": "queue-operation", "content": "wait"}),
        queued("prompt"),
        queued("task-notification"),
        said("Shall I?"),
        with(typed("Stop hook feedback:\nYes."), "isMeta", json!(true)),
        with(said("API Error"), "isApiErrorMessage", json!(true)),
        json!({"type": "system", "subtype": "compact_boundary"}),
        with(typed("a summary"), "isCompactSummary", json!(true)),
        typed("<command-name>/compact</command-name><command-args></command-args>"),
        typed("<local-command-stdout>Compacted</local-command-stdout>"),
        typed("[Request interrupted by user]"),
        typed("<command-message>ship</command-message><command-name>/ship</command-name>"),
        with(typed("check the build"), "promptSource", json!("system")),
    ];
    let expected = "Typed(go) Steering Typed(wait) Said(Shall I?) Push(Yes.) ClientText(API Error) Compaction Interruption Notice Notice";
    assert_eq!(read(&CLIENT, &records).join(" "), expected);
}

#[test]
fn a_scheduled_prompt_is_not_typed() {
    let user = |text: &str| json!({"type": "user", "message": {"content": text}});
    let fire = json!({"type": "system", "subtype": "scheduled_task_fire"});
    let mut marked = user("no, wait");
    marked["origin"] = json!({"kind": "human"});
    let woken = user("<command-name>/loop</command-name><command-args>check CI again</command-args>");
    let records = [fire.clone(), woken, user("stop"), fire, marked];
    assert_eq!(read(&CLIENT, &records), ["Notice", "Typed(stop)", "Typed(no, wait)"]);
}

#[test]
fn claudes_word_that_a_prompt_was_typed_outweighs_its_wording_but_not_a_wrapper() {
    let from =
        |source, text| with(with(typed(text), "origin", json!({"kind": "human"})), "promptSource", json!(source));
    let records = [
        from("typed", "Unknown skill: ship is what I get"),
        from("sdk", "Unknown skill: ship"),
        from("typed", "<front_end>rules</front_end>go"),
    ];
    assert_eq!(read(&CLIENT, &records), ["Typed(Unknown skill: ship is what I get)", "Typed(go)"]);
}

#[test]
fn its_wording_counts_in_no_other_client() {
    assert_own_wording(&CLIENT, "Unknown skill: ship", None);
    assert_own_wording(&CLIENT, "Stop hook feedback: go on", None);
}

#[test]
fn the_plugin_has_the_hooks_that_install_writes() {
    let command = r#"checkrein hook || cat "${CLAUDE_PLUGIN_ROOT}/hooks/missing.json""#;
    let mut hooks = json!({});
    for same_event in subscriptions::of(&CLIENT).chunk_by(|a, b| a.event == b.event) {
        hooks[same_event[0].event] =
            same_event.iter().map(|it| it.group(&DIALECT, it.handler(&DIALECT, command))).collect();
    }
    // A version that does not know one event drops the whole file, so the newest has a file of its own.
    let newest = json!({ "hooks": { SKILL_COMMAND: hooks.as_object_mut().unwrap().remove(SKILL_COMMAND) } });
    assert_asset_is_current("plugin/hooks/skills.json", &format!("{newest:#}\n"));
    assert_asset_is_current("plugin/hooks/hooks.json", &format!("{:#}\n", json!({ "hooks": hooks })));
}
