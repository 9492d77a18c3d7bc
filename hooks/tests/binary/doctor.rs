use serde_json::json;

use crate::sandbox::{BINARY, Sandbox, assert_has};

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "claude"]);
    sandbox
}

#[test]
fn a_fresh_install_is_healthy_and_the_trial_leaves_no_record() {
    let sandbox = installed();
    let output = sandbox.run(&["doctor"]);
    assert_eq!(output.code, 0, "{}", output.stdout);
    assert_has(&output.stdout, "denied a trial command");
    assert!(sandbox.log().is_empty());
}

#[test]
fn each_fault_is_named_with_its_fix() {
    let replace = |old: &str, new: &str| format!("sed -i.old 's|{old}|{new}|' ~/.claude/settings.json");
    let faults = [
        ("rm ~/.claude/settings.json".to_owned(), "not registered", "checkrein install claude"),
        (replace(BINARY, "/gone/checkrein"), "binary is missing", "checkrein install claude"),
        (
            format!(
                "mkdir ~/x; printf '#!/bin/sh\\necho {{}}' > ~/x/checkrein; chmod +x ~/x/checkrein; {}",
                replace(BINARY, "~/x/checkrein")
            ),
            "did not deny",
            "install",
        ),
        (
            format!("{BINARY} install claude --project; {}", replace(" hook", " hook --kg bun")),
            "registered twice",
            "checkrein uninstall claude",
        ),
        (replace("PreSkillShellCommand", "SessionEnd"), "skills go unchecked", "checkrein install claude"),
        (replace("ExitWorktree", "Read"), "ExitWorktree hook is not registered", "checkrein install claude"),
        (
            "mkdir .claude; echo '{\"disableAllHooks\": true}' > .claude/settings.local.json".to_owned(),
            "switched off",
            "remove that setting",
        ),
        (replace("\"timeout\": 10", "\"timeout\": \"10\""), "wrong type", "without quotes"),
        (replace("\"timeout\": 10", "\"async\": true"), "async", "install"),
        (replace("\"timeout\": 60", "\"timeout\": 5"), "Stop hook is in", "install"),
        (replace("StopFailure", "SessionEnd"), "API failures go unrecorded", "checkrein install claude"),
        (replace("Bash", "Nothing"), "leaves out Bash", "install"),
        (
            "mkdir -p ~/.config/checkrein; echo 'kg = 1' > ~/.config/checkrein/config.toml".to_owned(),
            "config.toml:1:",
            "correct that file",
        ),
        ("mkdir -p ~/.config/checkrein/kg".to_owned(), "is empty", "synonyms::"),
        (replace(" hook", " hook --kg /gone"), "/gone does not exist", "graph's name"),
        (format!("echo nonsense | {BINARY} hook"), "1 fail-open event", "checkrein log --decision fault"),
        (
            r#"mkdir -p ~/.config/checkrein; echo 'model = { api = "anthropic", name = "m", key_env = "UNSET" }' > ~/.config/checkrein/config.toml"#.to_owned(),
            "UNSET is not set",
            "export it",
        ),
        ("mkdir -p ~/.local/state/checkrein/log.jsonl".to_owned(), "log cannot be written", "XDG_STATE_HOME"),
        (format!("{BINARY} install git; chmod -x .git/hooks/commit-msg"), "not executable", "chmod +x"),
    ];
    for (damage, cause, fix) in faults {
        let sandbox = installed();
        sandbox.shell(&damage);
        let output = sandbox.run(&["doctor"]);
        assert_eq!(output.code, 1, "{damage}");
        assert_has(&output.stdout, cause);
        assert_has(&output.stdout, fix);
    }
}

/// The administrator's files are tried with the real client, in `tests/clients/real_switches.py`.
#[test]
fn a_mode_without_hooks_is_named_wherever_it_is_set() {
    const SAFE: &str = "CLAUDE_CODE_SAFE_MODE";
    for (file, name, value, inherited, cause) in [
        (".claude/settings.json", SAFE, json!("1"), "", "\"env.CLAUDE_CODE_SAFE_MODE\" in"),
        (".claude/settings.json", "CLAUDE_CODE_SIMPLE", json!(true), "", "\"env.CLAUDE_CODE_SIMPLE\" in"),
        (".claude.json", SAFE, json!(" Yes"), "0", ".claude.json"),
        ("repo/.claude/settings.local.json", SAFE, json!(1), "", "in older versions"),
        ("repo/.claude/settings.json", SAFE, json!("0"), "1", "in the environment"),
        (".claude/settings.json", SAFE, json!("0"), "1", ""),
        (".claude/settings.json", SAFE, json!("2"), "", ""),
        (".claude/settings.json", "CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT", json!("1"), "", ""),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.write(file, json!({ "env": { name: value } }).to_string());
        sandbox.run(&["install", "claude"]);
        sandbox.variables.push((SAFE, inherited.to_owned()));
        let output = sandbox.run(&["doctor"]);
        assert_eq!(output.code, i32::from(!cause.is_empty()), "{file}: {output:?}");
        assert_has(&output.stdout, cause);
    }
}

#[test]
fn commas_in_a_matcher_and_one_command_in_two_files_are_no_faults() {
    const LIST: &str = "Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit";
    let sandbox = installed();
    let settings = sandbox.read(".claude/settings.json");
    sandbox.write("repo/.claude/settings.json", &settings);
    for (separator, code) in [(",", 0), (", ", 0), (",mcp__a-b|", 0), (".*,", 1), (" ", 1)] {
        sandbox.write(".claude/settings.json", settings.replace(LIST, &LIST.replace('|', separator)));
        let output = sandbox.run(&["doctor"]);
        assert_eq!(output.code, code, "{separator}: {output:?}");
    }
}

#[test]
fn a_git_that_is_missing_or_too_old_is_named() {
    let mut sandbox = installed();
    sandbox.variables.push(("PATH", format!("{}/bin", sandbox.home.display())));
    assert_has(&sandbox.run(&["doctor"]).stdout, "git is missing");
    for (version, code, line) in [("2.9.5", 1, "git 2.9 is too old"), ("2.25.1 (Apple Git-1)", 0, "git 2.25 answers")] {
        sandbox.write_program("bin/git", &format!("#!/bin/sh\necho 'git version {version}'"));
        let output = sandbox.run(&["doctor"]);
        assert_has(&output.stdout, line);
        assert_eq!(output.code, code, "{}", output.stdout);
    }
}

#[test]
fn a_command_from_a_projects_settings_is_not_run() {
    let sandbox = Sandbox::new();
    let command = format!("{BINARY} hook ; touch ran");
    sandbox.write(
        "repo/.claude/settings.json",
        json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": command }] }] } }).to_string(),
    );
    assert_has(&sandbox.run(&["doctor"]).stdout, "was not tried");
    assert!(!sandbox.folder.join("ran").exists());
}
