//! Whole replies are compared, because one key too many or too few makes a client run a denied call.

use serde_json::{Value, json};

use crate::recovery::allow_at_terminal;
use crate::sandbox::{Sandbox, assert_has};

const CLIENTS: [&str; 3] = ["codex", "gemini", "opencode"];
const DRIFT: &str = "Now let me run the tests.";

fn send(sandbox: &Sandbox, client: &str, mut event: Value) -> Value {
    event["cwd"] = json!(sandbox.folder);
    sandbox.hook_bytes(&["--client", client], event.to_string().as_bytes()).0
}

fn call(client: &str, tool: &str, input: Value) -> Value {
    let event = match client {
        "opencode" => return json!({ "input": { "tool": tool, "sessionID": "s1" }, "output": { "args": input } }),
        "gemini" => "BeforeTool",
        _ => "PreToolUse",
    };
    json!({ "session_id": "s1", "hook_event_name": event, "tool_name": tool, "tool_input": input })
}

fn shell_call(client: &str, input: Value) -> Value {
    let tools = [("gemini", "run_shell_command"), ("opencode", "bash")];
    call(client, tools.iter().find(|(name, _)| *name == client).map_or("Bash", |(_, tool)| tool), input)
}

fn shell(sandbox: &Sandbox, client: &str, command: &str) -> Value {
    send(sandbox, client, shell_call(client, json!({ "command": command })))
}

fn patch(lines: &str) -> String {
    format!("*** Begin Patch\n{lines}\n*** End Patch\n")
}

fn turn_end(client: &str, text: &str) -> Value {
    match client {
        "codex" => json!({
            "session_id": client, "hook_event_name": "Stop", "turn_id": "t1", "transcript_path": null,
            "stop_hook_active": false, "last_assistant_message": text,
        }),
        "gemini" => json!({
            "session_id": client, "hook_event_name": "AfterAgent", "stop_hook_active": false, "prompt_response": text,
        }),
        _ => json!({ "type": "session.idle", "properties": { "sessionID": client }, "last_assistant_message": text }),
    }
}

/// The reason, from a reply that must be this client's denial and nothing more.
#[track_caller]
fn denial(client: &str, reply: &Value) -> String {
    let (reason, expected);
    if client == "codex" {
        reason = &reply["hookSpecificOutput"]["permissionDecisionReason"];
        expected = json!({ "hookSpecificOutput": {
            "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason,
        }});
    } else {
        reason = &reply["reason"];
        expected = json!({ "decision": "deny", "reason": reason });
    }
    assert_eq!(*reply, expected, "{client}");
    reason.as_str().unwrap().to_owned()
}

#[test]
fn a_denial_is_in_the_clients_form_and_a_pass_is_empty() {
    let sandbox = Sandbox::new();
    sandbox.configure("kg = [\"bun\"]");
    for client in CLIENTS {
        let reply = shell(&sandbox, client, "npm install && git commit --no-verify");
        assert_has(&denial(client, &reply), "hooks.no-verify");
        assert_eq!(shell(&sandbox, client, "git commit -m 'ban --no-verify'"), json!({}));
        assert_eq!(send(&sandbox, client, call(client, "read", json!({ "command": "rm -rf /" }))), json!({}));
    }
}

#[test]
fn an_ask_becomes_a_denial_without_its_rewrite() {
    let sandbox = Sandbox::dirty();
    sandbox.configure("kg = [\"bun\"]");
    let command = "npm install; rm -rf src";
    assert_eq!(sandbox.bash(command).decision(), "ask");
    for client in CLIENTS {
        assert_has(&denial(client, &shell(&sandbox, client, command)), "`checkrein allow`");
    }
}

#[test]
fn what_the_person_allows_passes_once_in_every_client() {
    let sandbox = Sandbox::dirty();
    let patch = call("codex", "apply_patch", json!({ "command": patch("*** Add File: .checkrein/config.toml\n+") }));
    let calls = CLIENTS.map(|client| (client, shell_call(client, json!({ "command": "rm -r src" }))));
    for (client, event) in calls.into_iter().chain([("codex", patch)]) {
        denial(client, &send(&sandbox, client, event.clone()));
        allow_at_terminal(&sandbox, &[], "y");
        assert_eq!(send(&sandbox, client, event.clone()), json!({}), "{client}");
        denial(client, &send(&sandbox, client, event));
    }
}

#[test]
fn a_rewrite_is_in_the_clients_form_and_keeps_the_other_arguments() {
    let sandbox = Sandbox::new();
    sandbox.configure("kg = [\"bun\"]");
    let input = |command| json!({ "command": command, "dir_path": "src", "new": [1.5, null] });
    let rewrite = |client| send(&sandbox, client, shell_call(client, input("npm install")));
    let (new, note) =
        ("bun install", "checkrein applied the user's preferred terms, so the command runs as: bun install");
    assert_eq!(
        rewrite("codex"),
        json!({ "hookSpecificOutput": {
            "hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": input(new), "additionalContext": note,
        }})
    );
    assert_eq!(
        rewrite("gemini"),
        json!({ "hookSpecificOutput": { "hookEventName": "BeforeTool", "tool_input": input(new) }, "systemMessage": note })
    );
    assert_eq!(rewrite("opencode"), json!({ "command": new, "additionalContext": note }));
}

#[test]
fn a_warning_decides_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/rules/a.toml", "[[rule]]\nid = \"slow\"\nlevel = \"warn\"\nprogram = \"make\"");
    let warning = sandbox.bash("make").for_model().to_owned();
    assert_has(&warning, "slow");
    assert_eq!(
        CLIENTS.map(|client| shell(&sandbox, client, "make")),
        [
            json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "additionalContext": warning } }),
            json!({ "systemMessage": warning }),
            json!({ "additionalContext": warning }),
        ]
    );
}

#[test]
fn a_command_is_judged_in_the_folder_that_its_call_names() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/docs/dist/only-copy.txt", "x");
    sandbox.shell("git add -f docs; echo more >> docs/dist/only-copy.txt");
    for (client, key) in [("gemini", "dir_path"), ("opencode", "workdir")] {
        assert_eq!(shell(&sandbox, client, "rm -rf dist"), json!({}));
        let reply = send(&sandbox, client, shell_call(client, json!({ "command": "rm -rf dist", key: "docs" })));
        assert_has(&denial(client, &reply), "only-copy.txt");
    }
}

#[test]
fn every_file_tool_goes_through_the_file_rules() {
    let sandbox = Sandbox::new().with_hooks();
    let text = "git push --force";
    let calls = |path: &str| {
        let added = patch(&format!("*** Add File: {path}\n+{text}"));
        [
            ("codex", "apply_patch", json!({ "command": added })),
            ("gemini", "write_file", json!({ "file_path": path, "content": text })),
            ("gemini", "replace", json!({ "file_path": path, "old_string": "a", "new_string": text })),
            ("opencode", "write", json!({ "filePath": path, "content": text })),
            ("opencode", "edit", json!({ "filePath": path, "oldString": "a", "newString": text })),
            ("opencode", "apply_patch", json!({ "patchText": added })),
        ]
    };
    for (client, tool, input) in calls(".git/hooks/pre-commit") {
        assert_has(&denial(client, &send(&sandbox, client, call(client, tool, input))), "hooks.tamper");
    }
    for (client, tool, input) in calls("howto.txt") {
        assert_eq!(send(&sandbox, client, call(client, tool, input)), json!({}), "{tool}");
    }
}

#[test]
fn every_path_in_a_patch_is_judged() {
    let sandbox = Sandbox::new().with_hooks();
    sandbox.write_program("repo/.git/hooks/pre-commit", "a\n");
    for lines in [
        "*** Add File: fine.txt\n+a\n*** Update File: .git/hooks/pre-commit\n@@\n-a\n+b",
        "*** Delete File: src/../.git/hooks/pre-commit",
        "*** Update File: README.md\n*** Move to: .git/hooks/pre-push",
        "*** Update File: .git/hooks/pre-commit\n*** Move to: old\n@@\n-a\n+b",
        "  *** Add File: .git/hooks/pre-push \r\n+a\r",
    ] {
        let reply = send(&sandbox, "codex", call("codex", "apply_patch", json!({ "command": patch(lines) })));
        assert_has(&denial("codex", &reply), "hooks.tamper");
        let reply = shell(&sandbox, "codex", &format!("apply_patch <<'EOF'\n{}EOF", patch(lines)));
        assert_has(&denial("codex", &reply), "hooks.tamper");
    }
    for command in [
        r"printf '*** Begin Patch\n*** Delete File: .git/hooks/pre-commit\n*** End Patch\n' | apply_patch",
        r"apply_patch <<< $'*** Begin Patch\n*** Delete File: .git/hooks/pre-commit\n*** End Patch'",
        "apply_patch <<-E\n\t*** Begin Patch\n\t*** Add File: .git/hooks/pre-push\n\t+a\n\t*** End Patch\n\tE",
    ] {
        assert_has(&denial("codex", &shell(&sandbox, "codex", command)), "hooks.tamper");
    }
    let quoting =
        patch("*** Add File: a.md\n+*** Add File: .git/hooks/pre-push\n+rm -rf /\n*** Delete File: README.md");
    assert_eq!(send(&sandbox, "codex", call("codex", "apply_patch", json!({ "command": quoting }))), json!({}));
}

#[test]
fn a_push_has_only_its_decision_and_reason() {
    let sandbox = Sandbox::new();
    for client in CLIENTS {
        let reply = send(&sandbox, client, turn_end(client, DRIFT));
        assert_eq!(reply, json!({ "decision": "block", "reason": reply["reason"] }), "{client}");
        assert_has(reply["reason"].as_str().unwrap(), DRIFT);
        assert_eq!(send(&sandbox, client, turn_end(client, "The parser is fixed.")), json!({}), "{client}");
    }
}

#[test]
fn plan_mode_is_not_pushed_on() {
    let sandbox = Sandbox::new();
    for (client, key) in [("codex", "permission_mode"), ("opencode", "agent")] {
        let mut event = turn_end(client, DRIFT);
        event[key] = json!("plan");
        assert_eq!(send(&sandbox, client, event), json!({}), "{client}");
    }
}

#[test]
fn failing_closed_denies_a_call_in_the_clients_form_and_never_holds_a_stop() {
    let sandbox = Sandbox::new();
    sandbox.configure("fail = \"closed\"");
    for client in CLIENTS {
        let torn = |event: Value| {
            sandbox.hook_bytes(&["--client", client], event.to_string().strip_suffix('}').unwrap().as_bytes()).0
        };
        assert_has(&denial(client, &torn(shell_call(client, json!({ "command": "ls" })))), "could not check");
        assert_eq!(torn(turn_end(client, DRIFT)), json!({}), "{client}");
    }
}

#[test]
fn a_missing_client_flag_loses_no_denial() {
    let sandbox = Sandbox::dirty();
    let asking = |client| shell_call(client, json!({ "command": "rm -rf src" }));
    let mut codex = asking("codex");
    codex["turn_id"] = json!("t1");
    assert_eq!(send(&sandbox, "claude", codex.clone())["hookSpecificOutput"]["permissionDecision"], "ask");
    codex["transcript_path"] = json!("/home/dev/.codex/sessions/rollout-1.jsonl");
    for (client, event) in [("codex", codex), ("gemini", asking("gemini"))] {
        assert_has(&denial(client, &send(&sandbox, "claude", event)), "`checkrein allow`");
    }
}

#[test]
fn an_error_in_opencode_is_recorded_unless_it_is_an_abort() {
    let sandbox = Sandbox::new();
    for (name, status) in [("MessageAbortedError", 0), ("APIError", 429), ("APIError", 529), ("ProviderAuthError", 0)] {
        let error = json!({ "name": name, "data": { "message": "no", "statusCode": status } });
        let event = json!({ "type": "session.error", "properties": { "sessionID": "s1", "error": error } });
        assert_eq!(send(&sandbox, "opencode", event), json!({}));
    }
    let types: Vec<_> = sandbox.log().iter().map(|record| record["rule"].clone()).collect();
    assert_eq!(types, ["rate_limit", "server_error", "authentication_failed"]);
}

#[test]
fn in_gemini_only_a_loop_command_is_given_the_session() {
    let sandbox = Sandbox::new();
    let reply = shell(&sandbox, "gemini", "checkrein loop status");
    assert_eq!(
        reply["hookSpecificOutput"]["tool_input"]["command"],
        "export GEMINI_SESSION_ID=s1; checkrein loop status"
    );
    assert_eq!(shell(&sandbox, "gemini", "echo checkrein loop status"), json!({}));
}

#[test]
fn opencodes_tool_calls_are_known_by_their_shape() {
    let event = shell_call("opencode", json!({ "command": "git commit --no-verify" }));
    assert_has(&denial("opencode", &send(&Sandbox::new(), "claude", event)), "hooks.no-verify");
}

#[test]
fn a_tool_whose_name_two_clients_use_is_read_under_any_client_flag() {
    let sandbox = Sandbox::new().with_hooks();
    let event = call("codex", "apply_patch", json!({ "command": patch("*** Add File: .git/hooks/pre-push\n+a") }));
    for client in CLIENTS {
        assert_has(&denial(client, &send(&sandbox, client, event.clone())), "hooks.tamper");
    }
}

#[test]
fn an_argument_that_the_tool_ignores_hides_no_edit() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.claude/settings.json", r#"{"model": "a"}"#);
    let input = json!({
        "file_path": ".claude/settings.json", "old_string": "{", "new_string": "{\"disableAllHooks\": true,",
        "edits": [{ "old_string": "\"a\"", "new_string": "\"b\"" }],
    });
    assert_has(&denial("gemini", &send(&sandbox, "gemini", call("gemini", "replace", input))), "self.client-hooks");
}
