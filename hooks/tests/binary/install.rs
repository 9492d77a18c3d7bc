use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox, assert_has};

const SETTINGS: &str = ".claude/settings.json";
const EXISTING: &str = "{\n\t\"z\": 1.50,\n\t\"hooks\": {\n\t\t\"PreToolUse\": [\n\t\t\t{\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"echo checkrein\"}]}\n\t\t]\n\t},\n\t\"a\": \"\\u00e9\"\n}";

fn commands(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let settings: Value = serde_json::from_str(&sandbox.read(path)).unwrap();
    let hooks =
        settings["hooks"]["PreToolUse"].as_array().unwrap().iter().flat_map(|group| group["hooks"].as_array().unwrap());
    hooks.map(|hook| hook["command"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn install_repeats_and_uninstall_restores_every_byte() {
    for existing in [
        EXISTING,
        &EXISTING.replace('\n', "\r\n"),
        &EXISTING.replace(['\n', '\t'], ""),
        &EXISTING.replace(['\n', '\t'], " "),
        "{\n  \"model\": \"a\"\n}\n",
        r#"{"model":"a"}"#,
        "{\n  \"hooks\": {\n    \"Stop\": [{ \"hooks\": [] }]\n  }\n}\n",
        &format!("\u{feff}{EXISTING}"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, existing);
        assert_has(&sandbox.run(&["install", "--dry-run"]).stdout, "Would change");
        assert_eq!(sandbox.read(SETTINGS), existing);
        assert_eq!(sandbox.run(&["install"]).code, 0);
        let once = sandbox.read(SETTINGS);
        assert_has(&once, &format!("\"{BINARY} hook\""));
        assert_has(&sandbox.run(&["install", "claude"]).stdout, "already");
        assert_eq!(sandbox.read(SETTINGS), once);
        assert_eq!(sandbox.run(&["uninstall", "claude"]).code, 0);
        assert_eq!(sandbox.read(SETTINGS), existing.trim_start_matches('\u{feff}'));
    }
}

#[test]
fn settings_that_cannot_be_parsed_are_refused() {
    let sandbox = Sandbox::new();
    for (content, cause) in [
        ("{\n\"a\": 1,\n}", "line 3"),
        ("[]", "not an object"),
        (r#"{"hooks": {"PreToolUse": {}}}"#, "list"),
        (r#"{"hooks": {}, "hooks": {}}"#, "twice"),
    ] {
        sandbox.write(SETTINGS, content);
        let output = sandbox.run(&["install", "claude"]);
        assert_eq!((output.code, sandbox.read(SETTINGS)), (1, content.to_owned()));
        assert_has(&output.stderr, cause);
    }
}

#[test]
fn a_stale_or_doubled_entry_becomes_one_and_keeps_its_flags() {
    let sandbox = Sandbox::new();
    let entry = r#"{"type": "command", "command": "/gone/checkrein hook --kg bun"}"#;
    sandbox.write(SETTINGS, format!(r#"{{"hooks": {{"PreToolUse": [{{"hooks": [{entry}, {{"type": "command", "command": "other"}}]}}, {{"hooks": [{entry}]}}]}}}}"#));
    sandbox.run(&["install", "claude"]);
    let ours = format!("{BINARY} hook --kg bun");
    assert_eq!(commands(&sandbox, SETTINGS), ["other", &ours, &ours, &ours, &ours]);
}

#[test]
fn a_linked_private_settings_file_stays_linked_and_private() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("cd; mkdir .claude; echo {} > real.json; chmod 600 real.json; ln -s ../real.json .claude/settings.json");
    sandbox.run(&["install", "claude"]);
    assert_eq!(commands(&sandbox, "real.json").len(), 4);
    sandbox.shell("test -L ~/.claude/settings.json; test -n \"$(find ~/real.json -perm 600)\"");
}

#[test]
fn a_project_install_goes_to_the_projects_root_from_any_path() {
    let mut sandbox = Sandbox::new();
    sandbox.folder.push("src");
    sandbox.run(&["install", "claude", "--project"]);
    assert_has(&commands(&sandbox, "repo/.claude/settings.json")[0], "checkrein hook");
    assert!(!sandbox.home.join(SETTINGS).exists());
}

#[test]
fn the_binarys_path_is_quoted() {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!(
        "mkdir ~/\"it's here\"; cp {BINARY} ~/\"it's here\"; ~/\"it's here\"/checkrein install claude"
    ));
    let command = &commands(&sandbox, SETTINGS)[0];
    assert_eq!(sandbox.shell(&format!("echo {{}} | {command}")), "{}\n");
}

#[test]
fn an_installation_with_the_guard_alone_gains_the_other_events_and_keeps_what_the_user_added() {
    let sandbox = Sandbox::new();
    let command = format!("CHECKREIN_IDENTITY=web {BINARY} hook --kg bun");
    let mut guard = json!({
        "matcher": "Bash|Monitor|Write|Edit|MultiEdit|NotebookEdit",
        "hooks": [{ "type": "command", "command": format!("{command} || exit 2"), "timeout": 7, "onFailure": "block" }],
    });
    sandbox.write(SETTINGS, json!({ "hooks": { "PreToolUse": [guard] } }).to_string());
    let before = sandbox.run(&["doctor"]);
    assert_eq!(before.code, 1);
    for event in ["Stop", "StopFailure", "AskUserQuestion", "UserPromptSubmit", "ExitWorktree", "PreSkillShellCommand"]
    {
        assert_has(&before.stdout, &format!("the {event} hook is not registered"));
    }
    sandbox.run(&["install", "claude"]);
    guard["matcher"] = "Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit".into();
    let hooks = |timeout| json!([{ "type": "command", "command": command, "timeout": timeout }]);
    let closed = json!([{ "type": "command", "command": format!("{command} || exit 2"), "timeout": 10 }]);
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read(SETTINGS)).unwrap()["hooks"],
        json!({
            "PreToolUse": [guard, { "matcher": "AskUserQuestion", "hooks": hooks(60) }, { "matcher": "ExitWorktree", "hooks": closed },
                { "matcher": "^(Read|Grep|Glob|WebFetch|WebSearch|Agent|Task|Skill|TodoWrite|TaskCreate|TaskUpdate|mcp__.*)$", "hooks": closed }],
            "PostToolUse": [{ "matcher": guard["matcher"], "hooks": hooks(60) }],
            "SessionStart": [{ "hooks": hooks(60) }],
            "PreSkillShellCommand": [{ "hooks": closed }],
            "Stop": [{ "hooks": hooks(60) }],
            "SubagentStop": [{ "hooks": hooks(60) }],
            "StopFailure": [{ "hooks": hooks(30) }],
            "UserPromptSubmit": [{ "hooks": hooks(10) }],
        })
    );
    assert_has(&sandbox.run(&["doctor"]).stdout, "rewrites commands to `bun` and `bunx`, which PATH does not have");
    ["bin/bun", "bin/bunx"].iter().for_each(|program| sandbox.write_program(program, ""));
    assert_eq!(sandbox.run(&["doctor"]).code, 0);
    sandbox.run(&["uninstall", "claude"]);
    assert_eq!(sandbox.read(SETTINGS), "{}");
}
