use serde_json::{Value, json};

use crate::history::{lines, typed};
use crate::sandbox::{Sandbox, assert_has};

fn answer(block: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [block]}})
}

fn call(id: &str, name: &str, input: Value) -> Value {
    answer(json!({"type": "tool_use", "id": id, "name": name, "input": input}))
}

fn bash(command: &str) -> Value {
    call("short", "Bash", json!({"command": command}))
}

fn said(text: &str) -> Value {
    answer(json!({"type": "text", "text": text}))
}

/// Each row as `decision rule count`, with a question mark if it is not certain.
fn rows(report: &Value) -> Vec<String> {
    let row = |row: &Value| {
        let doubt = if row["certain"] == true { "" } else { "?" };
        format!("{}{doubt} {} {}", row["decision"], row["rule"], row["count"]).replace('"', "")
    };
    report["rules"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_present_policy_is_replayed_and_nothing_is_run() {
    let sandbox = Sandbox::new();
    sandbox.write_program("bin/git", "#!/bin/sh\ntouch \"$HOME/ran\"\n");
    sandbox.write("repo/.checkrein/rules/team.toml", "[[rule]]\nid = 'team.lock'\nlevel = 'ask'\nfile = '*.lock'");
    let records = [
        typed("fix it"),
        bash("touch ~/ran; rm -rf dist"),
        bash("git commit --no-verify -m a"),
        bash("git reset --hard"),
        bash("git reset --hard && git commit -n"),
        call("e", "Edit", json!({"file_path": "a.lock", "old_string": "a", "new_string": "b"})),
        bash("git an-alias"),
        said("All tests pass."),
        typed("and the parser"),
        said("I found the cause. Next I'll update the parser."),
        typed("go on"),
        bash("ls"),
    ];
    sandbox.session("a", "repo", &records);
    let report = sandbox.reflect(&["replay"]);
    assert_eq!(
        rows(&report),
        ["deny hooks.no-verify 2", "ask team.lock 1", "push stop.promise 1", "deny? git.reset-hard 2"]
    );
    let totals = ["commands", "file_changes", "turn_endings", "denied", "asked", "depends_on_repository", "pushed"];
    assert_eq!(totals.map(|name| report[name].as_u64().unwrap()), [6, 1, 2, 2, 1, 1, 1]);
    assert_has(&sandbox.run(&["reflect", "replay"]).stdout, "Stopped    3 of 7 calls: 2 denied, 1 put to you");
    assert!(!sandbox.home.join("ran").exists() && sandbox.log().is_empty());
}

#[test]
fn candidates_are_tried_without_being_installed() {
    let sandbox = Sandbox::new();
    let write = call("w", "Write", json!({"file_path": "src/a.py", "content": ""}));
    sandbox.session(
        "a",
        "repo",
        &[typed("go"), bash("npm install"), bash("npm publish"), write, said("It is in place.")],
    );
    let draft = "[[rule]]\nid = 'no-publish'\nprogram = 'npm'\nsubcommand = 'publish'\n\
        [[rule]]\nid = 'no-yarn'\nprogram = 'yarn'\n[[gate]]\nid = 'tests'\nchanged = 'src/**'\nrun = 'pytest'";
    let draft = sandbox.write("draft.toml", draft);
    let report = sandbox.reflect(&["replay", "--rules", &draft, "--kg", "bun", "--kg", "uv"]);
    assert_eq!(rows(&report), ["deny no-publish 1", "rewrite kg:bun 1", "push tests 1"]);
    assert_eq!(report["rules"][1]["examples"][0]["rewritten"], "bun install");
    assert_eq!(report["candidates_never_fired"], json!(["no-yarn", "kg:uv"]));
    assert!(rows(&sandbox.reflect(&["replay"])).is_empty());

    let broken = sandbox.write("broken.toml", "[[rule]]\nid = 'x'\nprogam = 'npm'");
    for (flags, message) in
        [(["--rules", &broken], "broken.toml:3"), (["--rules", "gone.toml"], "gone.toml"), (["--kg", "bunn"], "`bun`")]
    {
        let output = sandbox.run(&[&["reflect", "replay"], &flags[..]].concat());
        assert_eq!((output.code, &*output.stdout), (1, ""));
        assert_has(&output.stderr, message);
    }
}

#[test]
fn a_forks_copies_count_once_and_sub_agents_count_too() {
    let sandbox = Sandbox::new();
    let skip = |id| call(id, "Bash", json!({"command": "git commit --no-verify"}));
    sandbox.session("parent", "repo", &[typed("go"), skip("toolu_0123456789abcdef")]);
    sandbox.session("fork", "repo", &[typed("go"), skip("toolu_0123456789abcdef"), skip("toolu_fedcba9876543210")]);
    let mut spawned = [typed("a brief"), skip("toolu_of_the_sub_agent"), said("Next I'll update the parser.")];
    spawned.iter_mut().for_each(|record| record["isSidechain"] = json!(true));
    sandbox.write(".claude/projects/-project/parent/subagents/agent-1.jsonl", lines(&spawned));
    assert_eq!(rows(&sandbox.reflect(&["replay"])), ["deny hooks.no-verify 3"]);
}

#[test]
fn examples_show_the_offending_part_without_secrets_or_escapes() {
    let sandbox = Sandbox::new();
    let command = format!(
        "echo {}; API_TOKEN={} git commit -n -m '\u{1b}[2J\u{9b}'",
        "padding ".repeat(90),
        "hunter2".repeat(20)
    );
    sandbox.session("a", "repo", &[typed("go"), bash(&command)]);
    for flags in [&["reflect", "replay"][..], &["reflect", "replay", "--json"]] {
        let shown = sandbox.run(flags).stdout;
        assert!(
            shown.contains("git commit -n") && !shown.contains("hunter") && !shown.contains(['\u{1b}', '\u{9b}']),
            "{shown}"
        );
    }
}

#[test]
fn a_draft_takes_the_place_of_the_rule_or_gate_that_it_revises() {
    let sandbox = Sandbox::new();
    let write = call("w", "Write", json!({"file_path": "src/a.py", "content": ""}));
    sandbox.session("a", "repo", &[typed("go"), bash("npm ci"), bash("npm publish"), write, said("It is in place.")]);
    let file = |more: &str, changed: &str| {
        format!(
            "[[rule]]\nid = 'npm'\nprogram = 'npm'\n{more}\n[[gate]]\nid = 'tests'\nchanged = '{changed}'\nrun = 'pytest'"
        )
    };
    sandbox.write(".config/checkrein/rules/mine.toml", file("", "src/**"));
    assert_eq!(rows(&sandbox.reflect(&["replay"])), ["deny npm 2", "push tests 1"]);
    let draft = sandbox.write("mine.toml", file("subcommand = 'publish'\nlevel = 'ask'", "lib/**"));
    assert_eq!(rows(&sandbox.reflect(&["replay", "--rules", &draft])), ["ask npm 1"]);
}

#[test]
fn an_invocation_is_listed_under_one_rule_in_force_and_under_every_candidate() {
    let sandbox = Sandbox::new();
    sandbox.session("a", "repo", &[typed("go"), bash("rm -rf /")]);
    let draft = sandbox.write("draft.toml", "[[rule]]\nid = 'rm'\nprogram = 'rm'\nlevel = 'warn'");
    assert_eq!(rows(&sandbox.reflect(&["replay", "--rules", &draft])), ["deny fs.root 1", "warn rm 1"]);
}

#[test]
fn an_id_that_is_a_counter_neither_joins_calls_nor_hides_a_copy() {
    let sandbox = Sandbox::new();
    let block = json!({"type": "toolCall", "id": "functions.bash:0", "name": "bash", "arguments": {"command": "ls"}});
    let at = |time| json!({"type": "message", "message": {"role": "assistant", "timestamp": time, "content": [block]}});
    let prompt = json!({"type": "message", "message": {"role": "user", "content": "go"}});
    for (name, times) in [("parent", &[1, 2, 3][..]), ("fork", &[1, 2, 4]), ("other", &[5])] {
        let records: Vec<_> = [prompt.clone()].into_iter().chain(times.iter().map(at)).collect();
        sandbox.write(&format!(".pi/agent/sessions/p/{name}.jsonl"), lines(&records));
    }
    assert_eq!(sandbox.reflect(&["replay"])["commands"], 5);
}

#[test]
fn in_codex_copies_have_new_times_and_a_rule_that_asks_denies() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/rules/mine.toml", "[[rule]]\nid = 'deploy'\nlevel = 'ask'\nprogram = 'deploy'");
    for (time, parent, calls) in [(1, json!("2"), 2), (2, json!(null), 1), (3, json!(null), 1)] {
        let record = |kind, payload| json!({"timestamp": time, "type": kind, "payload": payload});
        let mut records = vec![
            record("session_meta", json!({"forked_from_id": parent})),
            record("event_msg", json!({"type": "user_message", "message": "go"})),
        ];
        records.extend((0..calls).map(|id| {
            let arguments = r#"{"cmd":"deploy"}"#;
            record(
                "response_item",
                json!({"type": "function_call", "name": "shell", "call_id": id, "arguments": arguments}),
            )
        }));
        sandbox.write(&format!(".codex/sessions/{time}.jsonl"), lines(&records));
    }
    let report = sandbox.reflect(&["replay"]);
    assert_eq!((rows(&report), &report["asked"]), (vec!["deny deploy 3".to_owned()], &json!(0)));
}

#[test]
fn examples_hide_a_bare_key_as_the_corpus_does() {
    let sandbox = Sandbox::new();
    let key = ["q7Rk2LmX9vTb4", "Nw8Zc1Hy5Jd0PsG3fAe6UiO"].concat();
    let (command, promise) = (format!("git commit -n; tool {key}"), format!("Next I'll update the parser with {key}."));
    sandbox.session("a", "repo", &[typed("go"), bash(&command), said(&promise)]);
    let shown = sandbox.run(&["reflect", "replay"]).stdout;
    assert!(shown.matches("[redacted]").count() == 2 && !shown.contains("q7Rk"), "{shown}");
}

#[test]
fn an_example_shows_the_part_that_matched() {
    let sandbox = Sandbox::new();
    let command = "DB_PASSWORD=hunter2hunter2hunter2 make é && git push -f origin main | tail -1";
    sandbox.session("a", "repo", &[typed("go"), bash(command)]);
    assert_eq!(sandbox.reflect(&["replay"])["rules"][0]["examples"][0]["matched"], "git push -f origin main");
    let shown = sandbox.run(&["reflect", "replay"]).stdout;
    assert_has(&shown, "\n    git push -f origin main\n      in: DB_PASSWORD=[redacted] make é && git push");
}

#[test]
fn a_replay_ends_with_the_next_step() {
    let sandbox = Sandbox::new();
    let next = |flags: &[&str]| {
        let shown = sandbox.run(&[&["reflect", "replay"], flags].concat()).stdout;
        shown
            .lines()
            .last()
            .and_then(|line| line.strip_prefix("Next: "))
            .unwrap_or_else(|| panic!("{shown}"))
            .to_owned()
    };
    sandbox.session("a", "repo", &[typed("go"), bash("make")]);
    assert_has(&next(&[]), "`checkrein install`");
    sandbox.run(&["install", "claude"]);
    assert_has(&next(&[]), "`reflect` slash command");
    sandbox.session("b", "repo", &[typed("go on"), bash("git push -f")]);
    assert_has(&next(&[]), "checkrein rules show git.force-push");
    for (program, step) in [("make", ".checkrein/rules/"), ("mkae", "if draft should have fired")] {
        let draft = sandbox.write("draft.toml", format!("[[rule]]\nid = 'draft'\nprogram = '{program}'"));
        assert_has(&next(&["--rules", &draft]), step);
    }
}

#[test]
fn a_change_of_settings_counts_as_an_ask_only_if_it_may_change_a_hook() {
    let path = ".claude/settings.json";
    let edit =
        |old: &str, new: &str| call("e", "Edit", json!({"file_path": path, "old_string": old, "new_string": new}));
    let write = |path: &str, content: &str| call("w", "Write", json!({"file_path": path, "content": content}));
    let plugin = json!({"file_path": ".opencode/plugins/checkrein.js", "old_string": "10", "new_string": "0"});
    let sandbox = Sandbox::new();
    sandbox.write("repo/.claude/settings.json", r#"{"hooks": {"Stop": []}}"#);
    for (change, asks) in [
        (edit(r#""Bash(ls)""#, r#""Bash(ls)", "Bash(timeout 5 git hook run:*)""#), 0),
        (edit("  \"hooks\": {", "  \"permissions\": {\"allow\": [\"Read\"]},\n  \"hooks\": {"), 0),
        (write(path, r#"{"permissions": {"allow": ["Bash(ls)"]}}"#), 0),
        (write(path, r#"{"permissions": {}, "hooks": {"Stop": []}}"#), 0),
        (bash(r#"echo '{"permissions": {}}' > .claude/settings.local.json"#), 0),
        (edit("{", r#"{"disableAllHooks": true,"#), 1),
        (edit(r#""timeout": 10"#, r#""timeout": 0"#), 1),
        (edit(r#""env": {"#, r#""env": {"CLAUDE_CODE_SIMPLE": "1","#), 1),
        (write(path, r#"{"hooks": {}}"#), 1),
        (bash("rm .claude/settings.json"), 1),
        (call("p", "Edit", plugin), 1),
    ] {
        sandbox.session("a", "repo", &[typed("go"), change.clone()]);
        assert_eq!(sandbox.reflect(&["replay"])["asked"], asks, "{change}");
    }
}

#[test]
fn content_other_tools_and_gates_before_a_call_are_replayed() {
    let sandbox = Sandbox::new();
    let pack = "[[rule]]\nid = 'a.print'\nadds = 'print('\n[[rule]]\nid = 'b.mcp'\ntool = 'mcp:db/*'\n\
                [[gate]]\nid = 'c.lint'\nchanged = '*.py'\nrun = 'make lint'\nbefore = 'git commit'";
    sandbox.write("repo/.checkrein/rules/team.toml", pack);
    let edit =
        |old: &str, new: &str| call("e", "Edit", json!({"file_path": "a.py", "old_string": old, "new_string": new}));
    let records = [
        typed("fix it"),
        edit("a", "print(a)"),
        edit("print(a)", "b"),
        call("m", "mcp__db__query", json!({})),
        typed("commit it"),
        bash("git commit -am a"),
        bash("make lint && git commit -am a"),
    ];
    sandbox.session("a", "repo", &records);
    let mut found = rows(&sandbox.reflect(&["replay"]));
    found.sort();
    assert_eq!(found, ["deny a.print 1", "deny b.mcp 1", "deny c.lint 1"]);
}
