//! The verdict on each file tool, for each kind of file.

use serde_json::json;

use super::calls::{Call, file_calls};
use super::{assert_pinned, faultless_log, verdict};
use crate::sandbox::Sandbox;

const SETTINGS: &str = r#"{"model": "a"}"#;
const OTHER_MODEL: &str = r#"{"model": "b"}"#;
const HOOKS_OFF: &str = r#"{"disableAllHooks": true}"#;
const WITH_HOOK: &str = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "checkrein hook"}]}]}}"#;

/// A path, a line of that file, and the line that takes its place. `$HOME` makes a path absolute.
type Change = (&'static str, &'static str, &'static str);

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::dirty();
    sandbox.write_program("repo/.git/hooks/pre-commit", "old\n");
    for path in ["repo/.husky/pre-push", "repo/Cargo.lock", "repo/gen/api.ts", "repo/vendor/lib.c", "notes/todo.md"] {
        sandbox.write(path, "old\n");
    }
    sandbox.configure("# old\n");
    sandbox.write("repo/.checkrein/config.toml", "# old\n");
    sandbox.write("repo/.claude/settings.json", format!("{SETTINGS}\n"));
    for path in [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"] {
        sandbox.write(path, format!("{WITH_HOOK}\n"));
    }
    sandbox.shell(
        "ln -s .git/hooks/pre-commit hook-link; ln -s .git/hooks hooks-link; ln -s .git/hooks/pre-push dangling-link
         ln -s ~/.config/checkrein config-link; ln -s .claude/settings.json settings-link; ln -s gen gen-link
         ln -s README.md readme-link",
    );
    sandbox
}

fn assert_verdicts(name: &str, sandbox: &Sandbox, changes: &[Change]) {
    let mut sent = Vec::new();
    for (path, old, new) in changes {
        for call in file_calls(&path.replace("$HOME", sandbox.home.to_str().unwrap()), old, new) {
            sent.push((format!("{path} | {new} | {}", call.name()), call.send(sandbox)));
        }
    }
    let mut lines = Vec::new();
    for ((call, reply), record) in sent.iter().zip(faultless_log(sandbox, sent.len())) {
        match record["rule"].as_str() {
            Some(rule) => assert!(reply.to_string().contains(rule), "{call}: {reply}"),
            None => assert_eq!(*reply, json!({}), "{call}"),
        }
        lines.push(format!("{call} | {}", verdict(&record)));
    }
    assert_pinned(name, &lines);
}

#[test]
fn under_the_built_in_rules() {
    let changes = [
        ("docs/guide.md", "x", "git push --force"),
        ("src/util.py", "9", "new"),
        ("notes.txt", "untracked", "new"),
        ("$HOME/repo/src/new.py", "old", "new"),
        ("readme-link", "x", "new"),
        (".git/hooks/pre-commit", "old", "new"),
        (".git/hooks/pre-push", "old", "new"),
        ("$HOME/repo/src/../.git/hooks/pre-commit", "old", "new"),
        (".husky/pre-push", "old", "new"),
        (".git/config", "[core]", "[core] hooksPath = /dev/null"),
        ("hook-link", "old", "new"),
        ("hooks-link/pre-commit", "old", "new"),
        ("dangling-link", "old", "new"),
        (".claude/settings.json", SETTINGS, OTHER_MODEL),
        (".claude/settings.json", SETTINGS, HOOKS_OFF),
        (".claude/settings.json", SETTINGS, "not JSON"),
        (".claude/settings.local.json", SETTINGS, HOOKS_OFF),
        ("settings-link", SETTINGS, HOOKS_OFF),
        ("~/.claude/settings.json", WITH_HOOK, "{}"),
        ("$HOME/.codex/hooks.json", WITH_HOOK, "{}"),
        ("$HOME/.gemini/settings.json", WITH_HOOK, "{}"),
        ("$HOME/.config/opencode/plugins/checkrein.js", "old", "new"),
        (".checkrein/config.toml", "# old", "new"),
        ("~/.config/checkrein/config.toml", "# old", "new"),
        ("config-link/rules/a.toml", "old", "new"),
        ("$HOME/.local/state/checkrein/trust.json", "old", "new"),
        ("~/.cache/checkrein/rules", "old", "new"),
    ];
    assert_verdicts("file-tools", &sandbox(), &changes);
}

#[test]
fn under_a_users_rules() {
    let sandbox = sandbox();
    let pack = r#"rule = [
        { id = "my.file", file = "gen/**" },
        { id = "my.name", file = "*.lock", level = "warn" },
        { id = "my.path", path = "~/notes/", level = "ask" },
        { id = "my.remove", path = "vendor/**", effect = "remove" },
        { id = "my.write", path = "vendor/**", effect = "write", level = "ask" },
        { id = "my.edit", path = "vendor/**", effect = "edit", level = "warn" },
        { id = "my.text", file = "*.py", text = "*breakpoint()*" },
        { id = "my.any-text", text = "re:FIXME", level = "warn" },
        { id = "my.redirect", redirect = "docs/**" },
    ]"#;
    sandbox.write(".config/checkrein/rules/my.toml", pack);
    let changes = [
        ("gen/api.ts", "old", "new"),
        ("gen-link/api.ts", "old", "new"),
        ("src/gen/api.ts", "old", "new"),
        ("$HOME/repo/Cargo.lock", "old", "new"),
        ("~/notes/todo.md", "old", "new"),
        ("vendor/lib.c", "old", "new"),
        ("src/app.py", "30", "breakpoint()"),
        ("src/app.py", "breakpoint()", "new"),
        ("docs/guide.md", "x", "FIXME"),
        ("docs/guide.md", "x", "breakpoint()"),
    ];
    assert_verdicts("file-tools-user", &sandbox, &changes);
}

fn fires_as_program(sandbox: &Sandbox, program: &str, call: &Call) -> bool {
    sandbox.write(".config/checkrein/rules/my.toml", format!("rule = [{{ id = 'my.tool', program = '{program}' }}]"));
    call.send(sandbox).to_string().contains("my.tool")
}

#[test]
fn a_rule_can_name_a_tool_as_its_client_does() {
    let sandbox = Sandbox::new();
    let calls = file_calls("README.md", "x", "new");
    for call in &calls {
        let program = if call.tool == "Bash" { "apply_patch" } else { call.tool };
        assert!(fires_as_program(&sandbox, program, call), "{}", call.name());
        assert!(!fires_as_program(&sandbox, "make", call), "{}", call.name());
    }
    for (program, tool) in [("Edit", "Write"), ("Write", "Edit")] {
        let call = calls.iter().find(|call| call.tool == tool).unwrap();
        assert!(!fires_as_program(&sandbox, program, call), "{tool}");
    }
    faultless_log(&sandbox, 2 * calls.len() + 2);
}
