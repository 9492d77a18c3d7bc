//! File tools in every client: grants, inputs that cannot be read, and rules that name a kind of tool.

use serde_json::{Value, json};

use crate::pins::calls::{Call, file_calls};
use crate::recovery::allow_at_terminal;
use crate::sandbox::{Sandbox, assert_has};

const RULES: &str = ".config/checkrein/rules/my.toml";

fn passes(sandbox: &Sandbox, call: &Call) -> bool {
    call.send(sandbox) == json!({})
}

fn write(content: &str) -> Call {
    Call::new("claude", "Write", json!({ "file_path": ".claude/settings.json", "content": content }))
}

#[test]
fn a_grant_covers_one_content_and_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write(RULES, "rule = [{ id = 'my.file', file = ['README.md', '.claude/**'] }]");
    let calls = |new| file_calls("README.md", "x", new).into_iter().chain([write(new)]);
    let has_content = |call: &Call| !["delete", "move"].iter().any(|verb| call.name().contains(verb));
    for (shown, other) in calls("harmless").zip(calls(r#"{"disableAllHooks":true}"#)).filter(|it| has_content(&it.0)) {
        assert!(!passes(&sandbox, &shown), "{}", shown.name());
        assert_has(&allow_at_terminal(&sandbox, &[], "y"), "harmless");
        assert!(!passes(&sandbox, &other), "{}", shown.name());
        assert!(passes(&sandbox, &shown), "{}", shown.name());
    }
}

#[test]
fn a_grant_covers_every_argument_in_any_order() {
    let sandbox = Sandbox::new();
    let edit = |input| Call::new("claude", "Edit", input);
    let path = ".git/hooks/pre-push";
    let mut input = json!({ "file_path": path, "old_string": "a", "new_string": "b" });
    assert!(!passes(&sandbox, &edit(input.clone())));
    allow_at_terminal(&sandbox, &[], "y");
    input["replace_all"] = json!(true);
    assert!(!passes(&sandbox, &edit(input)));
    assert!(passes(&sandbox, &edit(json!({ "new_string": "b", "old_string": "a", "file_path": path }))));
}

#[test]
fn a_patch_that_was_allowed_in_the_shell_passes_when_codex_asks_again() {
    let sandbox = Sandbox::new().with_hooks();
    let patch = |line| format!("*** Begin Patch\n*** Add File: .git/hooks/pre-push\n+{line}\n*** End Patch");
    let in_shell = Call::new("codex", "Bash", json!({ "command": format!("apply_patch <<'E'\n{}\nE", patch("a")) }));
    let alone = |line| Call::new("codex", "apply_patch", json!({ "command": patch(line) }));
    assert!(!passes(&sandbox, &in_shell));
    allow_at_terminal(&sandbox, &[], "y");
    assert!(passes(&sandbox, &in_shell));
    assert_eq!(["b", "a", "a"].map(|line| passes(&sandbox, &alone(line))), [false, true, false]);
}

#[test]
fn the_prompt_shows_long_content_without_secrets_or_controls() {
    let sandbox = Sandbox::new().with_hooks();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let content = format!("{}{token} \u{1b}[2J\ndisableAllHooks", "filler\n".repeat(5000));
    let heredoc = json!({ "command": format!("cat > .git/hooks/pre-push <<'E'\n{content}\nE") });
    for call in [write(&content), Call::new("claude", "Bash", heredoc)] {
        assert!(!passes(&sandbox, &call));
        let prompt = allow_at_terminal(&sandbox, &[], "n");
        assert_has(&prompt, "[2J\n");
        assert_eq!(prompt.matches("filler").count(), 5000);
        assert!(!prompt.contains(&token) && !prompt.contains('\u{1b}') && !prompt.contains("longer than"));
    }
    assert!(!passes(&sandbox, &write(&"filler\n".repeat(100_000))));
    assert_has(&allow_at_terminal(&sandbox, &[], "n"), "longer than is shown");
}

#[test]
fn a_change_that_cannot_be_read_is_one_of_unknown_content() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.claude/settings.json", r#"{"model": "a"}"#);
    let sound = json!({ "old_string": "\"a\"", "new_string": "\"b\"" });
    let multi_edit =
        |path, edits: Value| Call::new("claude", "MultiEdit", json!({ "file_path": path, "edits": edits }));
    assert!(passes(&sandbox, &multi_edit(".claude/settings.json", json!([sound]))));
    for (path, is_free) in [(".git/hooks/pre-commit", false), (".claude/settings.json", false), ("README.md", true)] {
        for call in [
            multi_edit(path, json!([sound, { "old_string": 1 }])),
            multi_edit(path, json!([])),
            multi_edit(path, json!("no list")),
            Call::new("gemini", "replace", json!({ "file_path": path, "old_string": "a" })),
            Call::new("opencode", "write", json!({ "filePath": path, "content": { "disableAllHooks": true } })),
        ] {
            assert_eq!(passes(&sandbox, &call), is_free, "{path} {}", call.name());
        }
    }
}

#[test]
fn rules_meet_what_can_be_read_of_a_malformed_change() {
    let sandbox = Sandbox::new();
    sandbox.write(
        RULES,
        "rule = [{ id = 'my.text', file = 'a', text = '*BAD*' }, { id = 'my.write', program = 'Write' }]",
    );
    for (rule, call) in [
        ("my.text", Call::new("claude", "Edit", json!({ "file_path": "a", "new_string": "BAD" }))),
        ("my.text", Call::new("claude", "MultiEdit", json!({ "file_path": "a", "edits": [{ "new_string": "BAD" }] }))),
        ("my.text", Call::new("opencode", "edit", json!({ "filePath": "a", "oldString": 1, "newString": "BAD" }))),
        ("my.write", Call::new("gemini", "write_file", json!({ "file_path": "a", "content": 3 }))),
    ] {
        assert_has(&call.send(&sandbox).to_string(), rule);
    }
}

#[test]
fn a_replay_counts_a_malformed_change_once_and_a_read_not_at_all() {
    let sandbox = Sandbox::new();
    let input = json!({ "file_path": "a", "edits": [{ "old_string": "a", "new_string": "b" }, 1] });
    let uses =
        ["MultiEdit", "Read"].map(|name| json!({ "type": "tool_use", "id": name, "name": name, "input": input }));
    let records = [("user", json!("go")), ("assistant", json!(uses))]
        .map(|(role, content)| format!("{}\n", json!({ "type": role, "message": { "content": content } })));
    sandbox.write(".claude/projects/p/s.jsonl", records.concat());
    let report: Value = serde_json::from_str(&sandbox.run(&["reflect", "replay", "--json"]).stdout).unwrap();
    assert_eq!(report["file_changes"], 1);
}

#[test]
fn a_call_without_its_path_or_command_is_a_fault() {
    let sandbox = Sandbox::new();
    let calls = [
        Call::new("claude", "MultiEdit", json!({ "file_path": 1, "edits": [] })),
        Call::new("claude", "Write", json!("no object")),
        Call::new("claude", "", json!({ "command": "ls" })),
        Call::new("codex", "apply_patch", json!({ "command": "no patch" })),
        Call::new("gemini", "run_shell_command", json!({ "command": ["ls"] })),
        Call::new("opencode", "bash", Value::Null),
    ];
    assert!(calls.iter().all(|call| passes(&sandbox, call)));
    assert_eq!(sandbox.log().iter().filter(|record| record["decision"] == "fault").count(), calls.len());
    sandbox.configure("fail = 'closed'");
    calls.iter().for_each(|call| assert_has(&call.send(&sandbox).to_string(), "could not check"));
}

#[test]
fn a_rule_for_edit_meets_every_clients_edits_in_the_hook_and_in_a_replay() {
    let sandbox = Sandbox::new();
    sandbox.write(RULES, "rule = [{ id = 'my.edit', program = 'Edit' }]");
    for call in file_calls("README.md", "x", "new").iter().filter(|call| !call.name().contains("move")) {
        let is_edit = ["edit", "replace", "update"].iter().any(|word| call.name().to_lowercase().contains(word));
        assert_eq!(call.send(&sandbox).to_string().contains("my.edit"), is_edit, "{}", call.name());
    }
    let input = json!({ "file_path": "a", "content": "", "edits": [{ "old_string": "a", "new_string": "b" }] });
    let uses =
        ["MultiEdit", "Write"].map(|name| json!({ "type": "tool_use", "id": name, "name": name, "input": input }));
    let records = [("user", json!("go")), ("assistant", json!(uses))]
        .map(|(role, content)| format!("{}\n", json!({ "type": role, "message": { "content": content } })));
    sandbox.write(".claude/projects/p/s.jsonl", records.concat());
    let report: Value = serde_json::from_str(&sandbox.run(&["reflect", "replay", "--json"]).stdout).unwrap();
    assert_eq!((&report["file_changes"], &report["denied"]), (&json!(2), &json!(1)));
    assert_eq!(report["rules"][0]["examples"][0]["text"], "MultiEdit(a)");
}

#[test]
fn explain_reads_a_file_tools_call_as_the_log_writes_it() {
    let sandbox = Sandbox::new();
    sandbox.write(RULES, "rule = [{ id = 'my.lock', file = '*.lock' }]");
    file_calls("a.lock", "x", "new").iter().for_each(|call| _ = call.send(&sandbox));
    for record in sandbox.log().iter().filter(|record| record["content"].is_string()) {
        let explained = sandbox.run(&["explain", record["command"].as_str().unwrap()]).stdout;
        assert_has(&explained, "Rule my.lock (deny)");
        assert!(!explained.contains("Syntax error"), "{explained}");
    }
    assert_has(&sandbox.run(&["explain", "Write(a.lock)"]).stdout, "Verdict: deny");
    assert_has(&sandbox.run(&["explain", "Write(a.txt)"]).stdout, "Verdict: pass");
}
