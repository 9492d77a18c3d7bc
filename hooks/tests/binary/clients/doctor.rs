use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{HOOK_FILES, installed};
use crate::sandbox::{BINARY, Sandbox, assert_has};

/// Installed, and in Codex CLI trusted as its /hooks would. The real client's test checks these fingerprints.
fn working(client: &str) -> Sandbox {
    let sandbox = installed(client);
    let state = |event: &str, group: u32, timeout: u32, matcher: &str| {
        let hook = format!(
            r#"{{"async":false,"command":"{BINARY} hook --client codex","timeout":{timeout},"type":"command"}}"#
        );
        let digest = Sha256::digest(format!(r#"{{"event_name":"{event}","hooks":[{hook}]{matcher}}}"#));
        let (hex, home) = (digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), sandbox.home.display());
        format!("[hooks.state.\"{home}/.codex/hooks.json:{event}:{group}:0\"]\ntrusted_hash = \"sha256:{hex}\"\n")
    };
    if client == "codex" {
        let states = [
            state("pre_tool_use", 0, 10, r#","matcher":"Bash|apply_patch""#),
            state("pre_tool_use", 1, 10, r#","matcher":"^(view_image|spawn_agent|update_plan|mcp__.*)$""#),
            state("post_tool_use", 0, 60, r#","matcher":"Bash|apply_patch""#),
            state("session_start", 0, 60, ""),
            state("stop", 0, 60, ""),
            state("user_prompt_submit", 0, 10, ""),
        ];
        sandbox.write(".codex/config.toml", states.concat());
    }
    sandbox
}

#[test]
fn a_working_installation_is_tried_and_found_healthy() {
    for (client, _) in HOOK_FILES {
        let sandbox = working(client);
        let output = sandbox.run(&["doctor"]);
        assert_eq!(output.code, 0, "{}", output.stdout);
        assert_has(&output.stdout, "denied a trial command");
        assert!(sandbox.log().is_empty());
    }
}

#[test]
fn install_repairs_each_entry_that_would_let_a_denied_call_run() {
    for (client, old, new, cause) in [
        ("codex", " --client codex", "", "lacks `--client codex`"),
        ("codex", " hook --client codex\"", "\", \"args\": [\"hook\", \"--client\", \"codex\"]", "ignores its `args`"),
        ("codex", "|apply_patch", "", "leaves out apply_patch"),
        ("codex", "\"Stop\"", "\"SessionEnd\"", "Stop hook is not registered"),
        ("codex", BINARY, "/gone/checkrein", "commands go unchecked"),
        ("gemini", "10000", "10", "10 milliseconds is too short"),
        ("gemini", "run_shell_command", "Bash", "leaves out run_shell_command"),
        ("gemini", "run_shell_command|", "run_shell_command | ", "leaves out run_shell_command"),
        ("gemini", "run_shell_command", "(run_shell_command", "leaves out run_shell_command"),
        ("gemini", "\"AfterAgent\"", "\"Stop\"", "AfterAgent hook is not registered"),
        ("gemini", BINARY, "/gone/checkrein", "denies every command"),
        ("gemini", "{\n  \"hooks\"", "\u{feff}{\n  \"hooks\"", "byte order mark"),
        ("opencode", BINARY, "/gone/checkrein", "binary is missing"),
    ] {
        let (sandbox, (_, file)) = (working(client), HOOK_FILES.iter().find(|(name, _)| *name == client).unwrap());
        sandbox.write(file, sandbox.read(file).replace(old, new));
        let output = sandbox.run(&["doctor"]);
        assert_eq!(output.code, 1, "{client}: {old}");
        assert_has(&output.stdout, cause);
        assert_has(&output.stdout, "checkrein install");
        sandbox.run(&["install", client]);
        let output = sandbox.run(&["doctor"]);
        // Codex CLI trusts a hook by its place in the list, and a repaired one goes to the end.
        let is_left = |line: &&str| line.starts_with("PROBLEM") && !(old == "|apply_patch" && line.contains("trusted"));
        assert_eq!(output.stdout.lines().find(is_left), None, "{client}: {old}");
    }
}

#[test]
fn whatever_else_makes_a_client_skip_the_hook_is_named() {
    let in_gemini = |json: &str| format!("mkdir .gemini; echo '{{\"hooksConfig\": {json}}}' > .gemini/settings.json");
    for (client, damage, cause) in [
        ("codex", "rm ~/.codex/config.toml", "has not trusted the PreToolUse hook"),
        ("codex", "sed -i.old s/:stop:/:other:/ ~/.codex/config.toml", "has not trusted the Stop hook"),
        ("codex", "sed -i.old 's/\"timeout\": 10/\"timeout\": 9/' ~/.codex/hooks.json", "since it changed"),
        ("codex", "echo 'enabled = false' >> ~/.codex/config.toml", "switched off in Codex CLI"),
        ("codex", "printf '[features]\\nhooks = false' >> ~/.codex/config.toml", "under [features]"),
        ("codex", "echo 'key = sk-secret' >> ~/.codex/config.toml", "config.toml:13:"),
        ("codex", &format!("{BINARY} install codex --project"), "has not trusted the project"),
        ("gemini", &in_gemini(r#"{"enabled": false}"#), "hooksConfig.enabled"),
        (
            "gemini",
            &in_gemini(&format!(r#"{{"disabled": ["{BINARY} hook --client gemini"]}}"#)),
            "hooksConfig.disabled",
        ),
        ("gemini", "echo , >> ~/.gemini/settings.json", "is not valid JSON"),
        ("opencode", "echo '{' >> ~/.config/opencode/plugins/checkrein.js", "skips a broken plugin"),
        ("codex", &format!("{BINARY} install codex --project"), "registered twice"),
        ("opencode", &format!("{BINARY} install opencode --project"), "registered twice"),
    ] {
        let sandbox = working(client);
        sandbox.shell(damage);
        let output = sandbox.run(&["doctor"]);
        assert_has(&output.stdout, cause);
        assert!(output.code == 1 && !output.stdout.contains("sk-secret"), "{damage}: {output:?}");
    }
}

#[test]
fn a_variable_that_switches_hooks_off_is_named() {
    for (client, name) in [("claude", "CLAUDE_CODE_RESTRICTED"), ("opencode", "OPENCODE_PURE")] {
        for (value, is_off) in [("1", true), ("0", false)] {
            let mut sandbox = working(client);
            sandbox.variables.push((name, value.to_owned()));
            let output = sandbox.run(&["doctor"]);
            assert_eq!((output.code == 1, output.stdout.contains(name)), (is_off, is_off), "{output:?}");
        }
    }
}

#[test]
fn a_client_left_without_the_hook_is_a_problem_only_if_all_are() {
    let sandbox = installed("claude");
    sandbox.write(".gemini/settings.json", "{}");
    let output = sandbox.run(&["doctor"]);
    assert_has(&output.stdout, "note     the hook is not registered with Gemini CLI");
    assert_eq!(output.code, 0);
    sandbox.run(&["uninstall", "claude"]);
    assert_has(&sandbox.run(&["doctor"]).stdout, "PROBLEM  the hook is not registered with Gemini CLI");
}

/// The clients that are named for each file ran no hook from it, when tried.
#[test]
fn a_mistake_in_another_hook_is_named_for_the_clients_that_would_drop_ours() {
    let group = |group: Value| json!({ "hooks": { "EVENT": [group] } });
    let timed =
        |timeout: Value| group(json!({ "hooks": [{ "type": "command", "command": "true", "timeout": timeout }] }));
    let cases = [
        (json!({ "$schema": "x" }), "\"$schema\" is not allowed", "codex"),
        (json!({ "hooks": { "PreCompact": {} } }), "hooks.PreCompact is not a list", "codex"),
        (group(json!({ "matcher": ["Bash"], "hooks": [] })), "[0].matcher", "claude codex gemini"),
        (group(json!({ "matcher": null, "hooks": [] })), "[0].matcher", "claude"),
        (group(json!({ "type": "command", "command": "true" })), "has no \"hooks\" list", "claude"),
        (group(json!({ "hooks": {} })), "has no \"hooks\" list", "claude codex"),
        (group(json!({ "hooks": [{ "type": "Command", "command": "true" }] })), "[0].hooks[0].type", "claude codex"),
        (group(json!({ "hooks": [{ "type": "prompt", "prompt": "Check." }] })), "", ""),
        (timed(json!("5")), ".timeout", "claude codex"),
        (timed(json!(-1)), ".timeout", "claude codex"),
        (timed(json!(5.0)), ".timeout", "codex"),
        (timed(json!(0)), ".timeout", "claude"),
        (timed(json!(null)), ".timeout", "claude"),
    ];
    let sandbox = Sandbox::new();
    for (client, file) in &HOOK_FILES[..3] {
        for (settings, place, affected) in &cases {
            let event = if *client == "gemini" { "BeforeTool" } else { "PreToolUse" };
            sandbox.write(file, settings.to_string().replace("EVENT", event));
            for said in [sandbox.run(&["install", client]).stdout, sandbox.run(&["doctor"]).stdout] {
                let warning = said.lines().find(|line| line.contains("may drop every hook"));
                assert_eq!(
                    warning.map(|it| it.contains(place)),
                    affected.contains(client).then_some(true),
                    "{client}: {said}"
                );
            }
        }
        sandbox.write(file, "{}");
    }
}

#[test]
fn an_entry_that_is_spelled_otherwise_and_works_is_left_alone() {
    for (old, new) in [("run_shell_command", "run_shell_.*"), ("--client gemini\"", "--client gemini; true\"")] {
        let (sandbox, file) = (working("gemini"), ".gemini/settings.json");
        let settings = sandbox.read(file).replace(old, new);
        assert_has(&settings, new);
        sandbox.write(file, &settings);
        assert_eq!(sandbox.run(&["doctor"]).code, 0, "{new}");
        sandbox.run(&["install", "gemini"]);
        assert_eq!(sandbox.read(file), settings);
    }
}

#[test]
fn vs_code_is_installed_with_copilot_and_its_own_switch_is_found() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["install", "vscode"]).stdout, ".copilot/hooks/checkrein.json");
    sandbox.write(".config/Code/User/settings.json", "// mine\n{\"chat.useHooks\": false}");
    assert_has(&sandbox.run(&["doctor"]).stdout, "VS Code's hooks are switched off");
    sandbox.write("repo/.vscode/settings.json", r#"{"chat.useHooks": true}"#);
    assert_eq!(sandbox.run(&["doctor"]).code, 0);
}
