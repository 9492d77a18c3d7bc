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
