use checkrein_engine::binary::stop::Entry;
use serde_json::{Value, json};

use super::super::{Harness, decode};
use super::{lines, read};

pub fn typed(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

pub fn said(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

fn with(mut record: Value, key: &str, value: Value) -> Value {
    record[key] = value;
    record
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
    assert_eq!(read(Harness::Claude, &records), expected);
}

#[test]
fn only_the_end_of_long_output_is_kept() {
    let records = [bash("a"), tool_result("a", &("€".repeat(9000) + "end"), false)];
    let [Entry::Call(call)] = &decode(Harness::Claude, lines(&records).as_bytes())[..] else { panic!() };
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
    assert_eq!(read(Harness::Claude, &records).join(" "), expected);
}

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
    assert_eq!(read(Harness::Codex, &records).join(" "), expected);
    let spawned = json!({"type": "session_meta", "payload": {"source": {"subagent": "review"}}});
    let parent = json!({"type": "session_meta", "payload": {"source": "cli"}});
    assert!(read(Harness::Codex, &[spawned, parent, message("looks typed")]).is_empty());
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
    assert_eq!(read(Harness::Codex, &records), expected);
}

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
    assert_eq!(read(Harness::Gemini, &records), expected);
}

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
    assert_eq!(read(Harness::Omp, &records), ["Typed(go)", "$ ls Failed no", "Notice", "Typed(wait)"]);
}

#[test]
fn a_scheduled_prompt_is_not_typed() {
    let user = |text: &str| json!({"type": "user", "message": {"content": text}});
    let fire = json!({"type": "system", "subtype": "scheduled_task_fire"});
    let mut marked = user("no, wait");
    marked["origin"] = json!({"kind": "human"});
    let woken = user("<command-name>/loop</command-name><command-args>check CI again</command-args>");
    let records = [fire.clone(), woken, user("stop"), fire, marked];
    assert_eq!(read(Harness::Claude, &records), ["Notice", "Typed(stop)", "Typed(no, wait)"]);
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
    assert_eq!(read(Harness::Gemini, &records), expected);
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
    assert_eq!(read(Harness::Claude, &records), ["Typed(Unknown skill: ship is what I get)", "Typed(go)"]);
}

#[test]
fn opencode_tells_a_template_from_a_remark_before_the_same_label() {
    let message = |text| [json!({"role": "user"}), json!({"type": "text", "text": text})];
    let records = ["No, wrong.\nUser input: a", "Never skip a step.\n\nUser input: b", ""].map(message).concat();
    assert_eq!(read(Harness::Opencode, &records), ["Typed(No, wrong.\\nUser input: a)", "Typed(b)"]);
}
