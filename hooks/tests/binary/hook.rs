use serde_json::json;

use crate::sandbox::{BINARY, Sandbox, assert_has};

const DENIED: &[u8] = br#"{"tool_name":"Bash","tool_input":{"command":"git push -f"}}"#;

#[test]
fn no_opinion_is_an_empty_object() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.bash("ls").0, json!({}));
    assert_eq!(sandbox.tool(&[], "Read", json!({ "file_path": "/etc/passwd" })).0, json!({}));
    let after = br#"{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"git push -f"}}"#;
    assert_eq!(sandbox.hook_bytes(&[], after).0, json!({}));
}

#[test]
fn a_denial_names_the_rule_the_loss_and_the_safe_way() {
    let reply = Sandbox::new().hook_bytes(&[], DENIED);
    assert_eq!(
        reply.0,
        json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reply.reason() } })
    );
    for part in ["git.force-push", "are lost", "--force-with-lease"] {
        assert_has(reply.reason(), part);
    }
}

#[test]
fn a_rewrite_keeps_every_other_field_and_approves_nothing() {
    let event = br#"{"tool_name":"Bash","tool_input":{"command":"npm i","timeout":12345678901234567890123,"new":{"a":[1.50]}}}"#;
    let sandbox = Sandbox::new();
    assert_has(
        &sandbox.pipe(&["hook", "--kg", "bun"], event).stdout,
        r#"{"command":"bun install","new":{"a":[1.50]},"timeout":12345678901234567890123}"#,
    );
    let reply = sandbox.hook_bytes(&["--kg=bun"], event);
    assert_eq!(reply.decision(), "pass");
    assert_has(reply.for_model(), "bun install");
}

#[test]
fn both_the_original_and_the_rewrite_are_guarded() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/kg/git push --force.md", "synonyms:: ship\nscope:: command");
    sandbox.write(".config/checkrein/kg/echo.md", "synonyms:: git commit\nscope:: command");
    for (command, rule) in [("ship origin", "git.force-push"), ("git commit -n", "hooks.no-verify")] {
        let reply = sandbox.bash(command);
        assert_eq!((reply.decision(), reply.rewritten()), ("deny", None));
        assert_has(reply.reason(), rule);
    }
}

#[test]
fn odd_events_are_still_judged() {
    let sandbox = Sandbox::new();
    let events: [&[u8]; 5] = [
        &[b"\xef\xbb\xbf", DENIED].concat(),
        br#"{"tool_name":"Bash","tool_input":{"command":"git push -f # \ud83d \\ud83d \ud83d\ude00"}}"#,
        b"{\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"git push -f # \xff\"}}",
        br#"{"cwd":7,"session_id":null,"x":[{}],"tool_name":"Bash","tool_input":{"command":"git push -f"}}"#,
        br#"{"cwd":"/no/such/folder","tool_name":"Monitor","tool_input":{"command":"git push -f","timeout_ms":5}}"#,
    ];
    for event in events {
        assert_eq!(sandbox.hook_bytes(&[], event).decision(), "deny", "{}", String::from_utf8_lossy(event));
    }
}

#[test]
fn an_unreadable_event_passes_and_is_logged_unless_the_user_fails_closed() {
    let sandbox = Sandbox::new();
    let events: [&[u8]; 4] =
        [b"", b"{\"password\":\"hunter2", b"[1]", br#"{"tool_name":"Bash","tool_input":{"command":5}}"#];
    for event in events {
        assert_eq!(sandbox.hook_bytes(&[], event).0, json!({}));
    }
    let log = sandbox.log();
    assert!(
        log.len() == events.len()
            && log.iter().all(|record| record["decision"] == "fault" && !record.to_string().contains("hunter2")),
        "{log:?}"
    );
    sandbox.configure("fail = 'closed'");
    assert_eq!(sandbox.hook_bytes(&[], b"{").decision(), "deny");
    assert_eq!(sandbox.bash("ls").0, json!({}));
    sandbox.configure("fail = 'closed'\nkgg = [");
    assert_eq!(sandbox.hook_bytes(&[], b"{").decision(), "deny");
}

#[test]
fn nothing_that_is_broken_around_the_guard_costs_a_denial() {
    let mut sandbox = Sandbox::new();
    for flags in [&["--bogus"][..], &["--kg"], &["--client", "other"], &["--kg", "/no/such/graph"]] {
        assert_eq!(sandbox.hook_bytes(flags, DENIED).decision(), "deny");
        assert_has(sandbox.bash_with(flags, "ls").for_user(), flags[flags.len() - 1]);
    }
    let file = sandbox.write("a-file", "");
    sandbox.variables = vec![("XDG_STATE_HOME", file.clone()), ("XDG_CACHE_HOME", file)];
    assert_eq!(sandbox.hook_bytes(&[], DENIED).decision(), "deny");
    assert_eq!(sandbox.bash_with(&["--kg", "bun"], "npm i").rewritten(), Some("bun install"));
}

#[test]
fn a_closed_standard_output_does_not_send_the_reply_into_the_log() {
    let sandbox = Sandbox::new();
    let event = sandbox.write("event.json", DENIED);
    sandbox.shell(&format!("{BINARY} hook < {event} >&-"));
    assert_eq!(sandbox.read(".local/state/checkrein/log.jsonl").lines().count(), 1);
}

#[test]
fn a_throwaway_repository_that_the_agent_is_in_is_not_the_project() {
    let mut sandbox = Sandbox::new();
    let elsewhere = tempfile::tempdir_in("/tmp").unwrap();
    sandbox.variables.push(("CLAUDE_PROJECT_DIR", sandbox.folder.display().to_string()));
    sandbox.folder = elsewhere.path().to_owned();
    sandbox.shell("git init -q");
    assert_eq!(sandbox.bash(&format!("rm -rf {}", elsewhere.path().display())).decision(), "pass");
    assert_eq!(sandbox.bash("rm -rf \"$CLAUDE_PROJECT_DIR\"").decision(), "deny");
}

#[test]
fn guard_answers_in_its_exit_code_and_in_json() {
    let sandbox = Sandbox::new();
    for (command, code, decision, rule) in [
        ("ls", 0, "allow", json!(null)),
        ("terraform destroy", 1, "ask", json!("cloud.terraform")),
        ("rm -rf /", 1, "block", json!("fs.root")),
    ] {
        let output = sandbox.pipe(&["guard", "--json"], format!("{command}\n").as_bytes());
        let reply: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
        assert_eq!(
            (output.code, &reply["decision"], &reply["rule"], &reply["command"]),
            (code, &json!(decision), &rule, &json!(command))
        );
        assert_eq!(sandbox.run(&["guard", command]).code, code);
    }
    assert_eq!(sandbox.run(&["guard", "--bogus"]).code, 2);
}

#[test]
fn explain_underlines_the_span_and_shows_the_rewrite() {
    let sandbox = Sandbox::new();
    let shown = sandbox.run(&["explain", "echo 日本 \u{1b}[2J; sh -c 'git push -f'"]).stdout;
    assert_has(
        &shown,
        "Rule git.force-push (deny):\n  echo 日本 \\u{1b}[2J; sh -c 'git push -f'\n                              ^^^^^^^^^^^\n",
    );
    assert!(!shown.contains('\u{1b}'));
    assert_has(
        &sandbox.run(&["explain", "--kg", "bun", "npm", "i", "-D", "a b"]).stdout,
        "Rewritten to:\n  bun install -D 'a b'",
    );
}
