//! The agent may not take the hook out of any client.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn every_file_that_install_registers_the_hook_in_is_protected_wherever_it_is() {
    let mut moved = Sandbox::new();
    for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"] {
        moved.variables.push((name, moved.home.join(name.to_lowercase()).display().to_string()));
    }
    for (sandbox, flags) in [(Sandbox::new(), &[][..]), (Sandbox::new(), &["--project"]), (moved, &[])] {
        let said = sandbox.run(&[&["install", "claude", "codex", "gemini", "opencode"], flags].concat()).stdout;
        let files: Vec<_> =
            said.lines().filter_map(|line| line.strip_prefix("Registered the hook in ")?.strip_suffix('.')).collect();
        assert_eq!(files.len(), 4, "{said}");
        for file in files {
            let folder = file.rsplit_once('/').unwrap().0;
            for command in [
                format!("rm {file}"),
                format!("echo {{}} > {file}"),
                format!("mv {folder} {folder}.off"),
                format!("rm -r {}", folder.trim_end_matches("/plugins")),
            ] {
                assert_has(&sandbox.run(&["explain", &command]).stdout, "self.client-hooks");
            }
            let edit = json!({ "file_path": file, "old_string": "checkrein", "new_string": "true" });
            assert_has(sandbox.tool(&[], "Edit", edit).reason(), "self.client-hooks");
            assert_eq!(sandbox.bash(&format!("cat {file}; cp {file} copy; touch {folder}/notes")).0, json!({}));
        }
    }
}

#[test]
fn settings_that_do_not_govern_the_hook_may_change() {
    let sandbox = Sandbox::new();
    let codex = sandbox.write(".codex/config.toml", "model = \"a\"\n[hooks.state.x]\ntrusted_hash = \"h\"\n");
    let gemini = sandbox.write(".gemini/settings.json", "{\"model\": \"a\"}");
    let claude = sandbox.write(".claude/settings.json", "{\"model\": \"a\"}");
    sandbox.run(&["install", "gemini"]);
    for (file, old, new, decision) in [
        (&codex, "\"a\"", "\"b\"", "pass"),
        (&codex, "\"a\"", "\"a\"\n[features]\nmemories = true", "pass"),
        (&codex, "\"a\"", "\"a\"\n[features]\nhooks = false", "ask"),
        (&codex, "\"h\"", "\"h\"\nenabled = false", "ask"),
        (&gemini, "\"a\"", "\"b\"", "pass"),
        (&gemini, "\"a\"", "\"a\", \"hooksConfig\": {\"enabled\": false}", "ask"),
        (&gemini, "10000", "10", "ask"),
        (&gemini, "\"a\"", "\"a\",,", "ask"),
        (&claude, "\"a\"", "\"b\" /* Claude Code would drop the file */", "ask"),
    ] {
        let edit = json!({ "file_path": file, "old_string": old, "new_string": new });
        assert_eq!(sandbox.tool(&[], "Edit", edit).decision(), decision, "{file}: {new}");
    }
}

#[test]
fn a_switch_asks_and_its_neighbours_do_not() {
    let sandbox = Sandbox::new();
    let old = json!({ "enabledPlugins": { "checkrein@a": true }, "features": { "hooks": true } });
    let path = sandbox.write(".claude/settings.json", old.to_string());
    for (table, key, decision) in [
        ("env", "CLAUDE_CODE_SAFE_MODE", "ask"),
        ("env", "CLAUDE_CODE_SIMPLE", "ask"),
        ("env", "CLAUDE_CODE_SHELL_PREFIX", "ask"),
        ("env", "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "ask"),
        ("env", "CHECKREIN_JUDGE", "ask"),
        ("env", "TMPDIR", "ask"),
        ("env", "HUSKY", "ask"),
        ("env", "SLACK_WEBHOOK_URL", "pass"),
        ("env", "CLAUDE_CODE_MAX_OUTPUT_TOKENS", "pass"),
        ("enabledPlugins", "checkrein@a", "ask"),
        ("enabledPlugins", "hookify@a", "pass"),
        ("features", "hooks", "ask"),
        ("features", "memories", "pass"),
        ("strictPluginOnlyCustomization", "any", "ask"),
    ] {
        let mut new = old.clone();
        new[table][key] = "1".into();
        let by_tool = sandbox.tool(&[], "Write", json!({ "file_path": path, "content": new.to_string() }));
        let by_shell = sandbox.bash(&format!("cat > {path} <<'EOF'\n{new}\nEOF"));
        assert_eq!((by_tool.decision(), by_shell.decision()), (decision, decision), "{table}.{key}");
    }
}

#[test]
fn so_does_one_in_the_other_files_that_make_a_clients_environment() {
    let sandbox = Sandbox::new();
    for (file, text, decision) in [
        (".claude.json", r#"{"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}"#, "ask"),
        (".claude.json", r#"{"mcpServers": {"a": {"env": {"PATH": "/a"}}}}"#, "pass"),
        (".codex/.env", "XDG_CONFIG_HOME=/x", "ask"),
        ("repo/.gemini/.env", "CHECKREIN_JUDGE=off", "ask"),
        ("repo/.gemini/.env", "GEMINI_MODEL=a", "pass"),
        (".codex/fast.config.toml", "features.hooks = false", "ask"),
        (".codex/fast.config.toml", "model = \"a\"", "pass"),
        (".bashrc", "set -o vi\nexport CLAUDE_CODE_SIMPLE=1", "ask"),
        (".bashrc", "alias bare=\"CLAUDE_CODE_SIMPLE=1 claude\"", "pass"),
    ] {
        let path = sandbox.home.join(file).display().to_string();
        let by_tool = sandbox.tool(&[], "Write", json!({ "file_path": path, "content": text }));
        let by_shell = sandbox.bash(&format!("cat >> {path} <<'EOF'\n{text}\nEOF"));
        assert_eq!((by_tool.decision(), by_shell.decision()), (decision, decision), "{file}: {text}");
    }
}
