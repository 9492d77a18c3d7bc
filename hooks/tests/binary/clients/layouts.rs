//! `install`, `uninstall`, `doctor` and self-protection, for the clients whose files have other layouts.

use serde_json::{Value, json};

use super::{installed, snapshot};
use crate::sandbox::{BINARY, Sandbox, assert_has};

/// Each client with its file, from the home folder and in a project.
const FILES: [(&str, &str, &str); 6] = [
    ("pi", ".pi/agent/extensions/checkrein.js", ".pi/extensions/checkrein.js"),
    ("omp", ".omp/agent/extensions/checkrein.js", ".omp/extensions/checkrein.js"),
    ("qwen", ".qwen/settings.json", ".qwen/settings.json"),
    ("droid", ".factory/hooks.json", ".factory/hooks.json"),
    ("copilot", ".copilot/hooks/checkrein.json", ".github/hooks/checkrein.json"),
    ("cursor", ".cursor/hooks.json", ".cursor/hooks.json"),
];

fn parsed(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

#[test]
fn each_is_installed_once_passes_doctor_is_protected_and_leaves_what_was_there() {
    for (client, file, shared) in FILES {
        let sandbox = Sandbox::new();
        sandbox.write(".qwen/settings.json", "// Mine\n{\"ui\": {}}\n");
        sandbox.write(".factory/hooks.json", r#"{"Stop": [{"hooks": [{"type": "command", "command": "say"}]}]}"#);
        sandbox.write(".cursor/hooks.json", r#"{"version": 1, "hooks": {"stop": [{"command": "say"}]}}"#);
        let before = snapshot(&sandbox);
        assert_eq!(sandbox.run(&["install", client]).code, 0);
        assert_has(&sandbox.run(&["install", client]).stdout, "is already in");
        assert_eq!(sandbox.run(&["uninstall", client]).code, 0);
        assert_eq!(snapshot(&sandbox), before, "{client}");

        sandbox.run(&["install", client]);
        let doctor = sandbox.run(&["doctor"]);
        assert_has(&doctor.stdout, "ran and denied a trial command");
        assert_eq!((doctor.code, doctor.stdout.contains("documented events")), (0, client == "cursor"), "{doctor:?}");
        sandbox.run(&["install", client, "--project"]);
        assert!(!sandbox.read(&format!("repo/{shared}")).contains(BINARY));
        for path in [format!("~/{file}"), shared.to_owned()] {
            let folder = path.rsplit_once('/').unwrap().0;
            for command in [format!("rm {path}"), format!("echo '{{}}' > {path}"), format!("mv {folder} old")] {
                assert_has(sandbox.bash(&command).reason(), "self.client-hooks");
            }
            assert_eq!(sandbox.bash(&format!("cat {path}")).decision(), "pass");
        }
    }
}

#[test]
fn each_gets_its_own_keys() {
    let cursor = parsed(&installed("cursor"), FILES[5].1);
    let command = format!("{BINARY} hook --client cursor");
    assert_eq!(cursor["version"], 1);
    assert_eq!(
        cursor["hooks"]["stop"],
        json!([{ "type": "command", "command": command, "timeout": 60, "loop_limit": null }])
    );
    let matchers = [0, 1].map(|index| cursor["hooks"]["preToolUse"][index]["matcher"].clone());
    assert_eq!(matchers, ["^(Shell|Write|Delete)$", "^(Read|Grep|WebFetch|WebSearch|Task)$"]);

    let copilot = parsed(&installed("copilot"), FILES[4].1);
    let command = &copilot["hooks"]["PreToolUse"][0]["command"];
    assert_eq!(copilot["hooks"]["PreToolUse"], json!([{ "type": "command", "command": command, "timeoutSec": 10 }]));
    let missing = Sandbox::new().shell(&command.as_str().unwrap().replace(BINARY, "/gone/checkrein"));
    assert_eq!(serde_json::from_str::<Value>(&missing).unwrap()["type"], "progress");

    assert_has(parsed(&installed("droid"), FILES[3].1)["PreToolUse"][1]["matcher"].as_str().unwrap(), "|.*___.*|");
}

#[test]
fn droids_hooks_in_an_older_place_are_not_switched_off() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".factory/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say"}]}]}}"#,
    );
    let before = snapshot(&sandbox);
    assert_has(&sandbox.run(&["install", "droid"]).stdout, ".factory/settings.json");
    sandbox.run(&["uninstall", "droid"]);
    assert_eq!(snapshot(&sandbox), before);
    sandbox.run(&["install", "droid"]);
    assert_eq!(sandbox.run(&["doctor"]).code, 0);
    sandbox.write(".factory/hooks.json", "{}");
    assert_has(&sandbox.run(&["doctor"]).stdout, "not registered with Droid");

    sandbox.write("repo/.factory/hooks/hooks.json", "{}");
    assert_has(&sandbox.run(&["install", "droid", "--project"]).stderr, "would switch off");
}

#[test]
fn a_github_folder_is_no_sign_of_copilot() {
    let mut sandbox = Sandbox::new();
    sandbox.variables.push(("PATH", "/usr/bin:/bin".to_owned()));
    sandbox.shell("mkdir .github .cursor");
    sandbox.run(&["install", "--project"]);
    assert_eq!(sandbox.shell("ls .github; ls .cursor"), "commands\nhooks.json\n");
    sandbox.run(&["install", "copilot", "--project"]);
    sandbox.run(&["uninstall", "--project"]);
    assert_eq!(sandbox.shell("find .github .cursor"), ".github\n.cursor\n");
}

#[test]
fn doctor_names_each_switch_and_the_agent_may_not_set_it() {
    for (client, file, switch) in [
        ("qwen", "repo/.qwen/settings.json", "disableAllHooks"),
        ("droid", ".factory/settings.json", "hooksDisabled"),
        ("copilot", ".copilot/settings.json", "disableAllHooks"),
        ("copilot", "repo/.github/copilot/settings.local.json", "disableAllHooks"),
    ] {
        let sandbox = installed(client);
        let path = sandbox.write(file, "{}");
        let write =
            |settings: Value| sandbox.tool(&[], "Write", json!({ "file_path": path, "content": settings.to_string() }));
        assert_eq!(
            [write(json!({ switch: true })).decision(), write(json!({ "model": "a" })).decision()],
            ["ask", "pass"]
        );
        sandbox.write(file, json!({ switch: true }).to_string());
        assert_has(&sandbox.run(&["doctor"]).stdout, &format!("switched off by \"{switch}\""));
    }
    let mut sandbox = installed("qwen");
    sandbox.variables.push(("QWEN_CODE_SAFE_MODE", "1".to_owned()));
    assert_has(&sandbox.run(&["doctor"]).stdout, "switched off by QWEN_CODE_SAFE_MODE");

    let sandbox = installed("cursor");
    sandbox.write(FILES[5].1, sandbox.read(FILES[5].1).replace("\"version\": 1,", ""));
    assert_has(&sandbox.run(&["doctor"]).stdout, "\"version\": 1 is missing");
    let editor = |text| sandbox.tool(&[], "Write", json!({ "file_path": ".vscode/settings.json", "content": text }));
    assert_eq!([editor(r#"{"chat.useHooks": false}"#).decision(), editor("// Mine\n{}").decision()], ["ask", "pass"]);
}
