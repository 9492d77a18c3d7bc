use serde_json::{Value, json};

use super::{HOOK_FILES, installed, snapshot};
use crate::sandbox::{BINARY, Sandbox, assert_has, in_checkout};

fn hooks(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str::<Value>(&sandbox.read(path)).unwrap()["hooks"].take()
}

#[test]
fn each_client_gets_its_own_events_tools_and_unit_of_time() {
    let entry = |flags: &str, timeout: u32| json!([{ "type": "command", "command": format!("{BINARY} hook --client {flags}"), "timeout": timeout }]);
    assert_eq!(
        hooks(&installed("codex"), ".codex/hooks.json"),
        json!({
            "PreToolUse": [
                { "matcher": "Bash|apply_patch", "hooks": entry("codex", 10) },
                { "matcher": "^(view_image|spawn_agent|update_plan|mcp__.*)$", "hooks": entry("codex", 10) },
            ],
            "PostToolUse": [{ "matcher": "Bash|apply_patch", "hooks": entry("codex", 60) }],
            "SessionStart": [{ "hooks": entry("codex", 60) }],
            "Stop": [{ "hooks": entry("codex", 60) }],
            "SubagentStop": [{ "hooks": entry("codex", 60) }],
            "UserPromptSubmit": [{ "hooks": entry("codex", 10) }],
        })
    );
    let watched = "^(read_file|read_many_files|grep_search|search_file_content|glob|web_fetch|google_web_search|invoke_agent|activate_skill|write_todos|mcp_.*)$";
    assert_eq!(
        hooks(&installed("gemini"), ".gemini/settings.json"),
        json!({
            "BeforeTool": [
                { "matcher": "run_shell_command|write_file|replace", "hooks": entry("gemini", 10_000) },
                { "matcher": watched, "hooks": entry("gemini", 10_000) },
            ],
            "AfterTool": [
                { "matcher": "run_shell_command|write_file|replace", "hooks": entry("gemini || exit 1", 60_000) },
                { "matcher": watched, "hooks": entry("gemini || exit 1", 10_000) },
            ],
            "SessionStart": [{ "hooks": entry("gemini || exit 1", 60_000) }],
            "AfterAgent": [{ "hooks": entry("gemini || exit 1", 60_000) }],
            "BeforeAgent": [{ "hooks": entry("gemini || exit 1", 10_000) }],
        })
    );
    let command = json!([BINARY, "hook", "--client", "opencode"]);
    assert_has(&installed("opencode").read(HOOK_FILES[3].1), &format!("const COMMAND = {command};"));
}

#[test]
fn install_repeats_and_uninstall_leaves_what_was_there() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", "{\n  \"model\": \"a\"\n}\n");
    sandbox.write(".codex/hooks.json", r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say"}]}]}}"#);
    sandbox.write(".codex/config.toml", "model = \"a\"\n");
    sandbox.write(".gemini/settings.json", "// Mine\r\n{\r\n\t\"ui\": {} /* see http://a */\r\n}\r\n");
    sandbox.write(".config/opencode/plugins/notify.js", "");
    let before = snapshot(&sandbox);
    assert_has(&sandbox.run(&["install", "--dry-run"]).stdout, "Would write");
    assert_eq!(snapshot(&sandbox), before);

    assert_has(&sandbox.run(&["install"]).stdout, "review it with /hooks");
    HOOK_FILES.iter().for_each(|(_, file)| assert_has(&sandbox.read(file), BINARY));
    assert_eq!(sandbox.read(".codex/config.toml"), "model = \"a\"\n", "trust is the user's to give");
    let once = snapshot(&sandbox);
    assert_eq!(sandbox.run(&["install"]).stdout.matches("is already in").count(), 4);
    sandbox.run(&["uninstall", "--dry-run"]);
    assert_eq!(snapshot(&sandbox), once);

    assert_eq!(sandbox.run(&["uninstall"]).code, 0);
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn the_files_go_where_the_clients_variables_or_the_project_say() {
    let mut sandbox = Sandbox::new();
    for (name, folder) in [("CODEX_HOME", "a"), ("GEMINI_CLI_HOME", "b"), ("XDG_CONFIG_HOME", "c")] {
        sandbox.variables.push((name, sandbox.home.join(folder).display().to_string()));
    }
    sandbox.run(&["install", "codex", "gemini", "opencode"]);
    sandbox.run(&["install", "codex", "gemini", "opencode", "--project"]);
    for file in ["a/hooks.json", "b/.gemini/settings.json", "c/opencode/plugins/checkrein.js"] {
        assert_has(&sandbox.read(file), BINARY);
    }
    for file in ["repo/.codex/hooks.json", "repo/.gemini/settings.json", "repo/.opencode/plugins/checkrein.js"] {
        assert_has(&sandbox.read(file), "--client");
    }
}

#[test]
fn one_clients_broken_settings_do_not_hold_up_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write(".codex/hooks.json", "// Mine\n{}");
    let output = sandbox.run(&["install", "codex", "gemini"]);
    assert_eq!((output.code, &*sandbox.read(".codex/hooks.json")), (1, "// Mine\n{}"));
    assert_has(&output.stderr, "Codex CLI allows no comments");
    assert_has(&sandbox.read(".gemini/settings.json"), BINARY);
}

#[test]
fn the_opencode_plugin_keeps_added_flags_and_is_never_replaced_once_edited() {
    let (sandbox, path) = (installed("opencode"), HOOK_FILES[3].1);
    let with_flags = sandbox.read(path).replace(r#""opencode"];"#, r#""opencode","--kg","bun"];"#);
    assert_has(&with_flags, r#""--kg","bun"]"#);
    sandbox.write(path, with_flags.replace(BINARY, "/gone/checkrein"));
    sandbox.run(&["install", "opencode"]);
    assert_eq!(sandbox.read(path), with_flags);

    sandbox.write(
        path,
        with_flags.replace(r#""--client","opencode","--kg","bun""#, r#""--kg","bun","--client","opencode""#),
    );
    sandbox.run(&["install", "opencode"]);
    assert_eq!(sandbox.read(path), with_flags);

    let edited = with_flags + "// Mine\n";
    sandbox.write(path, &edited);
    for verb in ["install", "uninstall"] {
        let output = sandbox.run(&[verb, "opencode"]);
        assert_has(&output.stderr, "was edited");
        assert_eq!((output.code, &sandbox.read(path)), (1, &edited));
    }
}

#[test]
fn the_claude_code_plugin_has_the_events_of_install_and_the_binarys_version() {
    let plugin = |file: &str| std::fs::read_to_string(in_checkout("hooks/assets/plugin").join(file)).unwrap();
    let command = r#"checkrein hook || cat \"${CLAUDE_PLUGIN_ROOT}/hooks/missing.json\""#;
    let settings = installed("claude").read(".claude/settings.json").replace(&format!("{BINARY} hook"), command);
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let manifest = parsed(&plugin(".claude-plugin/plugin.json"));
    let events = |file| parsed(&plugin(file))["hooks"].as_object().unwrap().clone();
    let all = events("hooks/hooks.json").into_iter().chain(events(manifest["hooks"].as_str().unwrap()));
    assert_eq!(Value::Object(all.collect()), parsed(&settings)["hooks"]);
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn with_the_plugin_on_claude_code_gets_no_second_hook_unless_named() {
    let (sandbox, settings) = (Sandbox::new(), r#"{"enabledPlugins": {"checkrein@checkrein": true}}"#);
    sandbox.write(".claude/settings.json", settings);
    assert_has(&sandbox.run(&["install"]).stdout, "has the checkrein plugin");
    assert_eq!(sandbox.read(".claude/settings.json"), settings);
    sandbox.run(&["install", "claude"]);
    assert_has(&sandbox.run(&["doctor"]).stdout, "runs twice");
}

#[test]
fn a_comment_after_the_last_item_outlives_the_hook() {
    let (sandbox, file) = (Sandbox::new(), ".gemini/settings.json");
    for settings in ["{\"a\": 1 /* keep */}", "{\"hooks\": {\"BeforeTool\": [{\"hooks\": []} // keep\n]}}"] {
        sandbox.write(file, settings);
        for verb in ["install", "uninstall"] {
            assert_eq!(sandbox.run(&[verb, "gemini"]).code, 0);
            assert_has(&sandbox.read(file), " keep");
        }
    }
}
