//! The shell commands in a Claude Code skill, which have an event of their own.

use serde_json::json;

use super::installed;
use crate::recovery::allow_at_terminal;
use crate::sandbox::{Reply, Sandbox, assert_has};

const EVENT: &str = "PreSkillShellCommand";
const SETTINGS: &str = ".claude/settings.json";

fn from_skill(sandbox: &Sandbox, command: impl serde::Serialize) -> Reply {
    let event = json!({
        "session_id": "s1", "cwd": sandbox.folder, "hook_event_name": EVENT,
        "tool_name": "Bash", "tool_input": { "command": command },
    });
    sandbox.hook_bytes(&[], event.to_string().as_bytes())
}

#[track_caller]
fn assert_denied(reply: &Reply, cause: &str) {
    assert_eq!((reply.decision(), &reply.0["hookSpecificOutput"]["hookEventName"]), ("deny", &json!(EVENT)));
    assert_has(reply.reason(), cause);
}

#[test]
fn a_command_is_denied_under_the_events_name_and_never_rewritten() {
    let sandbox = Sandbox::new();
    sandbox.configure("kg = [\"bun\"]\nfail = \"closed\"");
    assert_denied(&from_skill(&sandbox, "git commit --no-verify"), "hooks.no-verify");
    assert_denied(&from_skill(&sandbox, 1), "could not check");
    assert_eq!(from_skill(&sandbox, "npm install").0, json!({}));
}

#[test]
fn an_ask_is_a_denial_that_allow_lifts_once() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/notes/draft.txt", "only copy");
    assert_denied(&from_skill(&sandbox, "rm -r notes"), "`checkrein allow`");
    allow_at_terminal(&sandbox, &[], "y");
    assert_eq!(from_skill(&sandbox, "rm -r notes").decision(), "pass");
    assert_eq!(from_skill(&sandbox, "rm -r notes").decision(), "deny");
    sandbox.shell("rm -r notes");
    sandbox.run(&["undo"]);
    assert_eq!(sandbox.read("repo/notes/draft.txt"), "only copy");
}

#[test]
fn a_warning_goes_to_the_person() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/rules/a.toml", "[[rule]]\nid = \"a.slow\"\nlevel = \"warn\"\nprogram = \"make\"");
    let reply = from_skill(&sandbox, "make");
    assert_has(reply.for_user(), "a.slow");
    assert!(reply.0.get("hookSpecificOutput").is_none(), "{reply:?}");
}

#[test]
fn the_event_is_kept_from_a_version_that_would_drop_the_settings_for_it() {
    let package = |version| json!({ "name": "@anthropic-ai/claude-code", "version": version }).to_string();
    for (program, version, is_too_old) in [
        ("share/claude/versions/2.1.100", None, true),
        ("share/claude/versions/2.1.101", None, false),
        ("Caskroom/claude-code/2.0.77/claude", None, true),
        ("package/cli.js", Some("2.1.99"), true),
        ("package/bin/claude.exe", Some("2.1.358"), false),
        ("Cellar/volta/2.0.1/shim", None, false),
    ] {
        let sandbox = installed("claude");
        sandbox.write_program(program, "");
        sandbox.write("package/package.json", version.map(package).unwrap_or_default());
        sandbox.shell(&format!("mkdir ~/bin; ln -s ~/{program} ~/bin/claude"));
        assert_eq!(sandbox.run(&["doctor"]).stdout.contains("so it ignores all of"), is_too_old, "{program}");
        sandbox.run(&["install", "claude"]);
        assert_eq!(sandbox.read(SETTINGS).contains(EVENT), !is_too_old, "{program}");
        let report = sandbox.run(&["doctor"]);
        assert_eq!((report.code, report.stdout.contains("skills go unchecked")), (0, is_too_old), "{report:?}");
    }
}
