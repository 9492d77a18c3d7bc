//! An event is answered in the form of the client that sent it, whatever `--client` says.

use serde_json::json;

use super::forms::{ALL, CLAUDE, COPILOT, CURSOR, DRIFT, DROID, PI, QWEN, VSCODE, at, send};
use crate::sandbox::{Sandbox, assert_has};

#[test]
fn each_sender_gets_its_denial_ask_rewrite_and_push_under_any_flag() {
    for flag in ["claude", "codex", "cursor"] {
        let sandbox = Sandbox::dirty();
        sandbox.configure("kg = [\"bun\"]");
        for form in ALL {
            let (name, send) = (format!("{} under {flag}", form.name), |event| send(&sandbox, flag, &event));
            let decision = |event| at(&send(event), form.decision).to_owned();
            let ask = if form.asks { "ask" } else { "deny" };
            assert_eq!(decision(form.shell(&sandbox, "git reset --hard")), "deny", "{name}");
            assert_eq!(decision(form.shell(&sandbox, "rm -r src")), ask, "{name}");
            let switch = form.write(&sandbox, ".claude/settings.local.json", r#"{"disableAllHooks":true}"#);
            assert_eq!(decision(switch), ask, "{name}");
            assert_eq!(send(form.write(&sandbox, "howto.txt", "git push --force")), json!({}), "{name}");
            let rewrite = send(form.shell(&sandbox, "npm install"));
            let expected = if form.name == QWEN.name { ("", "deny") } else { ("bun install", "") };
            assert_eq!((at(&rewrite, form.new_command), at(&rewrite, form.decision)), expected, "{name}");
            assert_has(at(&send(form.stop(&sandbox, DRIFT)), form.push), DRIFT);
            assert_eq!(send(form.stop(&sandbox, "The parser is fixed.")), json!({}), "{name}");
        }
        assert_eq!(sandbox.log().iter().find(|record| record["decision"] == "fault"), None);
    }
}

#[test]
fn failing_closed_denies_a_torn_or_unreadable_call_in_the_senders_form() {
    let sandbox = Sandbox::new();
    sandbox.configure("fail = \"closed\"");
    for form in ALL {
        let torn = form.shell(&sandbox, "ls").to_string();
        let torn = sandbox.hook_bytes(&[], format!("{},", &torn[..torn.len() - 1]).as_bytes()).0;
        let unreadable = send(&sandbox, "claude", &form.call(&sandbox, form.shell_tool, json!({ "script": "ls" })));
        assert_eq!([at(&torn, form.decision), at(&unreadable, form.decision)], ["deny"; 2], "{}", form.name);
    }
}

#[test]
fn an_event_from_an_unknown_client_is_a_fault_that_doctor_shows_and_that_can_fail_closed() {
    let input = json!({ "command": "git reset --hard" });
    for event in [
        json!({ "agent_action_name": "pre_run_command", "tool_info": input, "user": "someone@example.com" }),
        json!({ "hook_event_name": "PreToolUse", "tool_name": "execute_bash", "tool_input": input }),
        json!({ "hook_event_name": "preToolUse", "tool_name": "execute_bash", "tool_input": input }),
        json!({ "hook_event_name": "BeforeCommand", "command": "git reset --hard" }),
    ] {
        let sandbox = Sandbox::new();
        assert_eq!(send(&sandbox, "claude", &event), json!({}));
        assert_has(&sandbox.run(&["doctor"]).stdout, "from an unknown client");
        assert!(!sandbox.log()[0].to_string().contains("someone"));
        sandbox.configure("fail = \"closed\"");
        assert_eq!(at(&send(&sandbox, "claude", &event), CLAUDE.decision), "deny", "{event}");
    }
}

#[test]
fn a_known_clients_other_events_and_tools_are_no_fault() {
    let sandbox = Sandbox::new();
    sandbox.configure("fail = \"closed\"");
    for form in ALL {
        assert_eq!(send(&sandbox, "claude", &form.call(&sandbox, "ls", json!({}))), json!({}), "{}", form.name);
    }
    for form in [CLAUDE, QWEN, DROID, COPILOT, CURSOR, PI] {
        assert_eq!(send(&sandbox, "claude", &form.event(&sandbox, "SessionEnd", json!({}))), json!({}));
    }
    assert_eq!(sandbox.log().len(), 0);
}

#[test]
fn each_clients_edits_reads_fetches_sub_agents_and_mcp_calls_meet_the_rules() {
    let sandbox = Sandbox::new();
    let rules = r#"rule = [
        { id = "my.edit", path = "*.py", adds = "print(" },
        { id = "my.read", tool = "read", path = "*.key" },
        { id = "my.other", tool = ["fetch", "agent", "mcp:notes/add_note", "mcp:my-db/run-query"] },
    ]"#;
    sandbox.write(".config/checkrein/rules/my.toml", rules);
    let (file, new, url) = ("src/app.py", "print(1)", "https://a.example");
    let patch = "*** Begin Patch\n*** Add File: a.py\n+print(1)\n*** End Patch\n";
    let replacement = json!({ "filePath": file, "oldString": "30", "newString": new });
    for (form, tool, input, rule) in [
        (COPILOT, "Edit", json!({ "path": file, "old_str": "30", "new_str": new }), "edit"),
        (COPILOT, "Edit", json!(patch), "edit"),
        (DROID, "Edit", json!({ "file_path": file, "old_str": "30", "new_str": new }), "edit"),
        (DROID, "ApplyPatch", json!({ "input": patch }), "edit"),
        (QWEN, "edit", json!({ "file_path": file, "old_string": "30", "new_string": new }), "edit"),
        (PI, "edit", json!({ "path": "@src/app.py", "edits": [{ "oldText": "30", "newText": new }] }), "edit"),
        (VSCODE, "replace_string_in_file", replacement.clone(), "edit"),
        (VSCODE, "multi_replace_string_in_file", json!({ "replacements": [replacement] }), "edit"),
        (VSCODE, "insert_edit_into_file", json!({ "filePath": file, "code": new }), "edit"),
        (VSCODE, "apply_patch", json!({ "input": patch }), "edit"),
        (CURSOR, "Write", json!({ "file_path": file, "old_string": "30", "new_string": new }), "edit"),
        (COPILOT, "Read", json!({ "path": "a.key" }), "read"),
        (VSCODE, "read_file", json!({ "filePath": "a.key" }), "read"),
        (CURSOR, "Read", json!({ "file_path": "a.key" }), "read"),
        (COPILOT, "WebFetch", json!({ "url": url }), "other"),
        (DROID, "FetchUrl", json!({ "url": url }), "other"),
        (QWEN, "web_fetch", json!({ "url": url }), "other"),
        (VSCODE, "fetch_webpage", json!({ "urls": [url] }), "other"),
        (COPILOT, "Agent", json!({ "agent_type": "explore" }), "other"),
        (DROID, "Task", json!({ "subagent_type": "worker" }), "other"),
        (QWEN, "agent", json!({}), "other"),
        (VSCODE, "runSubagent", json!({}), "other"),
        (CURSOR, "Task", json!({}), "other"),
        (COPILOT, "notes-add_note", json!({}), "other"),
        (COPILOT, "my-db-run-query", json!({}), "other"),
        (DROID, "notes___add_note", json!({}), "other"),
        (QWEN, "mcp__notes__add_note", json!({}), "other"),
        (PI, "mcp__notes__add_note", json!({}), "other"),
        (VSCODE, "mcp_notes_add_note", json!({}), "other"),
    ] {
        let reply = send(&sandbox, "claude", &form.call(&sandbox, tool, input));
        assert_eq!(at(&reply, form.decision), "deny", "{} {tool}", form.name);
        assert_has(&reply.to_string(), &format!("my.{rule}"));
    }
}

#[test]
fn a_command_that_is_put_together_from_a_task_is_judged_and_not_rewritten() {
    let sandbox = Sandbox::dirty();
    sandbox.configure("kg = [\"bun\"]");
    let task = |command, arguments: &[&str]| {
        let input = json!({ "task": { "command": command, "args": arguments } });
        send(&sandbox, "copilot", &VSCODE.call(&sandbox, "create_and_run_task", input))
    };
    assert_eq!(at(&task("git reset", &["--hard"]), VSCODE.decision), "deny");
    assert_eq!(task("npm", &["install"]), json!({}));
}

#[test]
fn qwens_removal_of_a_worktree_is_judged_by_the_work_in_it() {
    let sandbox = Sandbox::new();
    sandbox.shell("git worktree add -q .qwen/worktrees/try");
    let input = json!({ "name": "try", "action": "remove", "discard_changes": true });
    let remove = || send(&sandbox, "qwen", &QWEN.call(&sandbox, "exit_worktree", input.clone()));
    assert_eq!(remove(), json!({}));
    sandbox.write("repo/.qwen/worktrees/try/src/app.py", "only copy");
    assert_has(&remove().to_string(), "src/app.py");
}
