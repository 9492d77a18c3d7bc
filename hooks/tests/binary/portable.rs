//! `install --project` writes a hook that a team can commit.

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox, assert_has};

const SETTINGS: [(&str, &str); 3] =
    [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json"), ("gemini", ".gemini/settings.json")];

/// With only the system's programs and `~/bin` on `PATH`.
fn teammate() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.variables.push(("PATH", format!("{}/bin:/usr/bin:/bin", sandbox.home.display())));
    sandbox
}

fn put_on_path(sandbox: &Sandbox) {
    sandbox.shell(&format!("mkdir -p ~/bin; ln -s {BINARY} ~/bin/checkrein"));
}

/// The guard's comes first.
fn commands(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let settings: Value = sandbox.read(&format!("repo/{file}")).parse().unwrap();
    let mut events: Vec<_> = settings["hooks"].as_object().unwrap().iter().collect();
    events.sort_by_key(|(event, _)| !event.contains("Tool"));
    let groups = events.into_iter().flat_map(|(_, groups)| groups.as_array().unwrap());
    groups.map(|group| group["hooks"][0]["command"].as_str().unwrap().to_owned()).collect()
}

/// The reply to a forced push. The command has to exit 0.
fn reply(sandbox: &Sandbox, client: &str, command: &str) -> Value {
    let (event, tool) = if client == "gemini" { ("BeforeTool", "run_shell_command") } else { ("PreToolUse", "Bash") };
    let event = json!({ "hook_event_name": event, "tool_name": tool, "tool_input": { "command": "git push -f" } });
    sandbox.shell(&format!("/bin/sh -c {} <<'END'\n{event}\nEND", shell_words::quote(command))).parse().unwrap()
}

#[test]
fn no_file_names_this_machine_and_uninstall_takes_all_out() {
    let sandbox = teammate();
    let install = ["install", "claude", "codex", "gemini", "opencode", "--project"];
    assert_has(&sandbox.run(&install).stdout, "The hook and the slash commands need checkrein on your PATH");
    let all = sandbox.shell("find .claude .codex .gemini .opencode -type f -exec cat {} +");
    assert!(!all.contains(BINARY) && !all.contains(sandbox.home.to_str().unwrap()), "{all}");
    assert_eq!(sandbox.run(&install).stdout.matches("is already in").count(), 4);
    sandbox.run(&["uninstall", "--project"]);
    assert_eq!(sandbox.try_shell("grep -rl checkrein .claude .codex .gemini .opencode").stdout, "");
}

#[test]
fn a_teammate_is_told_what_to_install_at_every_event_and_is_guarded_afterwards() {
    for (client, file) in SETTINGS {
        let sandbox = teammate();
        sandbox.run(&["install", client, "--project"]);
        let commands = commands(&sandbox, file);
        for command in &commands {
            let reply = reply(&sandbox, client, command);
            assert_eq!(reply.as_object().unwrap().len(), 1, "{reply}");
            assert_has(reply["systemMessage"].as_str().unwrap(), "Install checkrein");
        }
        let report = sandbox.run(&["doctor"]).stdout;
        assert_has(&report, "looks for checkrein on PATH, and it is not there");
        assert!(!report.contains("denies every command"), "{report}");

        put_on_path(&sandbox);
        assert_has(&reply(&sandbox, client, &commands[0]).to_string(), "git.force-push");
        assert_has(&sandbox.run(&["doctor"]).stdout, "ran and denied a trial command");
    }
}

#[test]
fn doctor_runs_nothing_that_a_project_adds_to_the_command() {
    let sandbox = teammate();
    put_on_path(&sandbox);
    sandbox.run(&["install", "claude", "--project"]);
    let (path, settings) = ("repo/.claude/settings.json", sandbox.read("repo/.claude/settings.json"));
    for (old, new) in [("}'", "}'; touch ran; echo '{}'"), ("hook ||", "hook; touch ran ||")] {
        sandbox.write(path, settings.replace(old, new));
        assert_has(&sandbox.run(&["doctor"]).stdout, "was not tried");
        assert!(!sandbox.folder.join("ran").exists());
    }
}

#[test]
fn the_first_releases_entries_are_noted_and_upgraded_with_what_the_team_added() {
    for (client, file) in SETTINGS {
        let sandbox = teammate();
        // It wrote into a project what it wrote for the user.
        sandbox.run(&["install", client]);
        let old = sandbox.read(file).replace(&format!("{BINARY} hook"), "/Users/lead/bin/checkrein hook --kg bun");
        sandbox.run(&["uninstall", client]);
        sandbox.write(&format!("repo/{file}"), &old);
        let count = commands(&sandbox, file).len();
        assert_has(&sandbox.run(&["doctor"]).stdout, "/Users/lead/bin/checkrein, which a teammate may not have");

        sandbox.run(&["install", client, "--project"]);
        let commands = commands(&sandbox, file);
        assert_eq!(commands.len(), count);
        for command in commands {
            assert!(command.starts_with("checkrein hook") && command.matches("||").count() == 1, "{command}");
            assert_has(&command, "--kg bun || echo");
        }
    }
}

#[test]
fn a_team_may_choose_to_deny_calls_without_the_binary_but_a_turn_can_still_end() {
    let (sandbox, file) = (teammate(), SETTINGS[1].1);
    let hooks = json!([{ "type": "command", "command": "checkrein hook --client codex || exit 2" }]);
    sandbox.write(&format!("repo/{file}"), json!({ "hooks": { "PreToolUse": [{ "hooks": hooks }] } }).to_string());
    sandbox.run(&["install", "codex", "--project"]);
    let commands = commands(&sandbox, file);
    assert!(commands[0].ends_with("|| exit 2") && commands.last().unwrap().contains("codex || echo"), "{commands:?}");
}

#[test]
fn a_hook_that_would_run_twice_is_named_with_the_way_to_run_it_once() {
    let sandbox = teammate();
    put_on_path(&sandbox);
    sandbox.run(&["install", "claude"]);
    let advice = "checkrein install claude --portable";
    assert_has(&sandbox.run(&["install", "claude", "--project"]).stdout, advice);
    assert_has(&sandbox.run(&["doctor"]).stdout, advice);
    for flags in [&["--portable"][..], &[]] {
        assert!(!sandbox.run(&[&["install", "claude"], flags].concat()).stdout.contains("twice"));
        assert_eq!(sandbox.run(&["doctor"]).code, 0);
    }

    sandbox.shell("rm ~/bin/checkrein");
    sandbox.run(&["install", "claude"]);
    assert_has(&sandbox.read(".claude/settings.json"), &format!("\"{BINARY} hook\""));
}
