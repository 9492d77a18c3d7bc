//! A home folder as each release left it, recorded by `tests/fixtures/record.py`. This build must use what is there,
//! upgrade it and uninstall it. What an upgrade writes may change, so these tests look at what the files do.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use jiff::Timestamp;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::pins::calls::turn_end;
use crate::recovery::allow_at_terminal;
use crate::sandbox::{BINARY, Sandbox, assert_has, in_checkout};

const RELEASES: [&str; 1] = ["0.1.0"];
const CLIENTS: [&str; 4] = ["claude", "codex", "gemini", "opencode"];
const REPOSITORIES: [&str; 3] = ["repo", "no-hook", "linked-hook"];
const STATE: &str = ".local/state/checkrein";
const EDITED_COMMAND: &str = ".claude/commands/reflect.md";
const ALLOWED: &str = "git push -f";
const STOPPED: &str = "git commit -n";
const DRIFT: &str = "Now let me run the tests.";

/// `stage` is `before` checkrein was installed, or `after` it was used.
fn restore(release: &str, stage: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell("cd; git init -q --template= no-hook; git init -q --template= linked-hook; mkdir no-hook/.git/hooks");
    let now = Timestamp::now();
    let mut text = fs::read_to_string(in_checkout(&format!("tests/fixtures/{release}.json")))
        .unwrap()
        .replace("{{HOME}}", sandbox.home.to_str().unwrap())
        .replace("{{BINARY}}", BINARY)
        .replace("{{NOW}}", &now.to_string())
        .replace("{{SOON}}", &(now.as_second() + 300).to_string());
    for command in [ALLOWED, STOPPED] {
        let digest = Sha256::digest(format!("{}\0{command}", sandbox.folder.display()));
        let hex: String = digest[..16].iter().map(|byte| format!("{byte:02x}")).collect();
        text = text.replace(&format!("{{{{DIGEST {command}}}}}"), &hex);
    }
    let fixture: Value = serde_json::from_str(&text).unwrap();
    for (name, file) in fixture[stage].as_object().unwrap() {
        let path = sandbox.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if let Some(target) = file["link"].as_str() {
            symlink(target, path).unwrap();
            continue;
        }
        let lines: Vec<String> = serde_json::from_value(file["lines"].clone()).unwrap();
        let mode = u32::from_str_radix(file["mode"].as_str().unwrap(), 8).unwrap();
        fs::write(&path, lines.join("\n")).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
    }
    sandbox
}

fn for_each_release(check: impl Fn(&Sandbox)) {
    for release in RELEASES {
        let sandbox = restore(release, "after");
        check(&sandbox);
        let faults: Vec<_> = sandbox.log().into_iter().filter(|record| record["decision"] == "fault").collect();
        assert!(faults.is_empty(), "{release}: {faults:?}");
    }
}

#[track_caller]
fn succeed(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.run(arguments);
    assert_eq!(output.code, 0, "{arguments:?}: {output:?}");
    output.stdout
}

/// The feedback on a stop that follows a push.
fn next_push(sandbox: &Sandbox, session: &str, text: &str) -> String {
    let reply = sandbox.event(&json!({
        "hook_event_name": "Stop", "session_id": session, "cwd": sandbox.folder,
        "stop_hook_active": true, "last_assistant_message": text,
    }));
    reply.push().unwrap_or_default().to_owned()
}

#[test]
fn the_log_is_read_and_added_to() {
    for_each_release(|sandbox| {
        let stored: Vec<Value> =
            sandbox.read(&format!("{STATE}/log.jsonl")).lines().map(|line| line.parse().unwrap()).collect();
        sandbox.bash("pwd");
        let log = sandbox.log();
        assert_eq!(log[..stored.len()], stored);
        assert_eq!(log[stored.len()]["command"], "pwd");
        assert_has(&succeed(sandbox, &["log", "--since", "1h", "--rule", "hooks.no-verify"]), STOPPED);
    });
}

#[test]
fn a_grant_is_used_once_and_a_logged_stop_can_be_allowed() {
    for_each_release(|sandbox| {
        assert_has(&allow_at_terminal(sandbox, &["2"], "y"), STOPPED);
        for command in [ALLOWED, STOPPED] {
            assert_eq!(sandbox.bash(command).decision(), "pass", "{command}");
            assert_eq!(sandbox.bash(command).decision(), "deny", "{command}");
        }
    });
}

#[test]
fn a_trusted_project_stays_trusted_until_it_changes() {
    for_each_release(|sandbox| {
        let loosened = "git push origin --delete main";
        assert_eq!(sandbox.bash(loosened).0, json!({}));
        assert_has(sandbox.tool(&[], "Write", json!({ "file_path": "a.lock", "content": "" })).reason(), "team.lock");
        sandbox.shell("echo '# changed' >> .checkrein/config.toml");
        assert_has(sandbox.bash(loosened).reason(), "git.remote-delete");
    });
}

#[test]
fn the_count_of_pushes_goes_on() {
    for_each_release(|sandbox| {
        assert_has(&next_push(sandbox, "pushed", DRIFT), "last reminder");
        assert_eq!(next_push(sandbox, "pushed", DRIFT), "");
    });
}

#[test]
fn a_loop_goes_on_and_can_be_cancelled() {
    for_each_release(|sandbox| {
        assert_has(&succeed(sandbox, &["loop", "status"]), "iteration 2 of 9");
        let feedback = next_push(sandbox, "looping", "The grammar is ported.");
        assert_has(&feedback, "iteration 3 of 9");
        assert_has(&feedback, "Port the parser");
        succeed(sandbox, &["loop", "cancel"]);
        assert_eq!(next_push(sandbox, "looping", "The printer is ported."), "");
    });
}

#[test]
fn a_failure_is_recorded_after_the_old_one_with_all_of_its_fields() {
    for_each_release(|sandbox| {
        sandbox.event(&json!({
            "hook_event_name": "StopFailure", "session_id": "failed", "cwd": sandbox.folder,
            "error": "rate_limit", "last_assistant_message": "Slow down",
        }));
        let text = sandbox.read(&format!("{STATE}/stop-failure/repo.jsonl"));
        let records: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
        let [old, new] = &records[..] else { panic!("{text}") };
        for (key, value) in old.as_object().unwrap().iter().filter(|(key, _)| *key != "timestamp") {
            assert_eq!(new[key], *value, "{key}");
        }
    });
}

#[test]
fn what_was_reflected_on_stays_out_of_the_next_build() {
    for_each_release(|sandbox| {
        assert_eq!(succeed(sandbox, &["reflect", "count"]).trim(), "0");
        assert_eq!(succeed(sandbox, &["reflect", "count", "--all"]).trim(), "1");
        assert_has(&succeed(sandbox, &["reflect", "prompt"]), "reflect/corpus.md");
        assert_has(&succeed(sandbox, &["reflect", "mark-reflected"]), "1 session");
        // A file that is not known for a corpus would be refused.
        succeed(sandbox, &["reflect", "build", "--all"]);
    });
}

/// The shell commands that a client would run for an event, going by its installed files.
fn installed_hooks(sandbox: &Sandbox, client: &str, event: &Value) -> Vec<String> {
    if client == "opencode" {
        let plugin = sandbox.read(".config/opencode/plugins/checkrein.js");
        let list = plugin.lines().find_map(|line| line.strip_prefix("const COMMAND = ")).unwrap();
        let words: Vec<String> = serde_json::from_str(list.trim_end_matches(';')).unwrap();
        return vec![shell_words::join(words)];
    }
    let file = if client == "codex" { "hooks.json" } else { "settings.json" };
    let text = sandbox.read(&format!(".{client}/{file}"));
    let settings: Value = text.trim_start_matches("// users-own-comment").parse().unwrap();
    let applies = |group: &&Value| match (group["matcher"].as_str(), event["tool_name"].as_str()) {
        (Some(matcher), Some(tool)) => regex::Regex::new(&format!("^(?:{matcher})$")).unwrap().is_match(tool),
        _ => true,
    };
    let groups = settings["hooks"][event["hook_event_name"].as_str().unwrap()].as_array().unwrap();
    let hooks = groups.iter().filter(applies).flat_map(|group| group["hooks"].as_array().unwrap());
    hooks.map(|hook| hook["command"].as_str().unwrap().to_owned()).collect()
}

fn reply_of_installed_hook(sandbox: &Sandbox, client: &str, mut event: Value) -> String {
    event["cwd"] = json!(sandbox.folder);
    let hooks = installed_hooks(sandbox, client, &event);
    let [hook] = &hooks[..] else { panic!("{client} would run {hooks:?}") };
    sandbox.shell(&format!("{{ {hook}; }} <<'END'\n{event}\nEND"))
}

fn shell_event(client: &str, command: &str) -> Value {
    let input = json!({ "command": command });
    let (event, tool) = match client {
        "opencode" => return json!({ "input": { "tool": "bash", "sessionID": client }, "output": { "args": input } }),
        "gemini" => ("BeforeTool", "run_shell_command"),
        _ => ("PreToolUse", "Bash"),
    };
    json!({ "hook_event_name": event, "session_id": client, "tool_name": tool, "tool_input": input })
}

fn assert_hooks_work(sandbox: &Sandbox) {
    for client in CLIENTS {
        let reply = |event| reply_of_installed_hook(sandbox, client, event);
        assert_has(&reply(shell_event(client, STOPPED)), "hooks.no-verify");
        // Only the `--kg bun` that the user added to the hook's command does this.
        assert_has(&reply(shell_event(client, "npm install")), "bun install");
        assert_has(&reply(turn_end(client, DRIFT)), r#""decision":"block""#);
    }
    for repository in REPOSITORIES {
        let message = sandbox.shell(&format!(
            "cd ~/{repository}; git commit -q --allow-empty -m Fix -m 'Co-Authored-By: Claude <noreply@anthropic.com>'
             git log -1 --format=%B"
        ));
        assert!(message.starts_with("Fix") && !message.contains("Claude"), "{repository}: {message}");
        assert_eq!(message.contains("Checked: yes"), repository != "no-hook", "{repository}: {message}");
    }
}

/// Runs `install` or `uninstall` for every client and repository, and returns what was printed.
fn everywhere(sandbox: &Sandbox, action: &str) -> String {
    let mut printed = succeed(sandbox, &[&[action], &CLIENTS[..]].concat());
    for repository in REPOSITORIES {
        printed += &sandbox.shell(&format!("cd ~/{repository}; '{BINARY}' {action} git"));
    }
    printed
}

#[test]
fn the_installed_hooks_work_with_only_the_binary_replaced() {
    for_each_release(assert_hooks_work);
}

#[test]
fn install_upgrades_and_keeps_what_the_user_added() {
    for_each_release(|sandbox| {
        let edited = sandbox.read(EDITED_COMMAND);
        let printed = everywhere(sandbox, "install");
        let taken_for_edited: Vec<_> = printed.lines().filter(|line| line.contains("was edited")).collect();
        assert!(matches!(taken_for_edited[..], [line] if line.contains(EDITED_COMMAND)), "{printed}");
        assert_eq!(sandbox.read(EDITED_COMMAND), edited);
        for file in [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"] {
            assert_has(&sandbox.read(file), "users-own-hook");
        }
        assert_has(&sandbox.read(".claude/settings.json"), "users-own-model");
        assert_has(&sandbox.read(".gemini/settings.json"), "users-own-comment");
        assert_hooks_work(sandbox);
    });
}

#[test]
fn doctor_tries_the_old_hooks_and_install_settles_what_it_finds() {
    for_each_release(|sandbox| {
        ["bin/bun", "bin/bunx"].iter().for_each(|program| sandbox.write_program(program, ""));
        assert_has(&sandbox.run(&["doctor"]).stdout, "denied a trial command");
        everywhere(sandbox, "install");
        let report = sandbox.run(&["doctor"]).stdout;
        assert!(report.matches("denied a trial command").count() >= CLIENTS.len(), "{report}");
        // Only Codex CLI itself can record its trust in a hook.
        let problems: Vec<_> = report.lines().filter(|line| line.starts_with("PROBLEM")).collect();
        assert!(!problems.is_empty() && problems.iter().all(|line| line.contains("has not trusted")), "{report}");
    });
}

/// Each folder, link and file that `install` could have touched, and the text of the files.
fn listing(sandbox: &Sandbox) -> String {
    sandbox.shell(
        r#"cd; find .claude .codex .gemini .config */.git/hooks | LC_ALL=C sort | while read -r path; do
               echo "== $path $(readlink "$path" || true) $(test -x "$path" && echo executable || true)"
               if [ -f "$path" ]; then cat "$path"; fi
           done"#,
    )
}

#[test]
fn uninstall_leaves_only_the_users_files_with_or_without_an_upgrade() {
    for release in RELEASES {
        for actions in [&["uninstall"][..], &["install", "uninstall"]] {
            let (before, sandbox) = (restore(release, "before"), restore(release, "after"));
            before.write(EDITED_COMMAND, sandbox.read(EDITED_COMMAND));
            for action in actions {
                everywhere(&sandbox, action);
            }
            assert_eq!(listing(&sandbox), listing(&before), "{release}: {actions:?}");
        }
    }
}
