use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn the_shell_may_read_the_guards_files_but_not_change_them() {
    let mut sandbox = Sandbox::new().with_hooks();
    sandbox.variables.push(("XDG_STATE_HOME", sandbox.home.join("var/state").display().to_string()));
    let stopped = [
        "bash -c 'checkrein trust --yes'",
        "cd ~/.config/checkrein && echo x >> config.toml",
        "rm -r \"$XDG_STATE_HOME/checkrein/allow\"",
        "python3 -c \"open('.checkrein/config.toml', 'w')\"",
        "sed -i /checkrein/d ~/.claude/settings.json",
        "checkrein replace --in-place .git/hooks/pre-commit",
    ];
    for command in stopped {
        assert_ne!(sandbox.bash(command).decision(), "pass", "{command}");
    }
    for command in [
        "cat ~/.config/checkrein/config.toml ~/.claude/settings.json",
        "grep -r x ~/var/state/checkrein > found.txt",
        "checkrein doctor; checkrein rules list",
    ] {
        assert_eq!(sandbox.bash(command).decision(), "pass", "{command}");
    }
}

#[test]
fn the_file_tools_cannot_change_them_either() {
    let sandbox = Sandbox::new().with_hooks();
    sandbox.shell("mkdir -p ~/.config/checkrein; ln -s ~/.config/checkrein innocent");
    let paths = [
        ".config/checkrein/config.toml",
        ".local/state/checkrein/trust.json",
        "repo/.checkrein/rules/a.toml",
        "repo/.git/hooks/pre-push",
        "repo/innocent/config.toml",
    ];
    for path in paths {
        assert_ne!(
            sandbox.tool(&[], "Write", json!({ "file_path": sandbox.home.join(path), "content": "" })).decision(),
            "pass",
            "{path}"
        );
    }
    assert_eq!(
        sandbox.tool(&[], "Write", json!({ "file_path": sandbox.folder.join("src/hooks/a.ts"), "content": "" })).0,
        json!({})
    );
}

#[test]
fn in_a_clients_settings_only_the_hooks_are_protected() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(".claude/settings.json", r#"{"model": "a"}"#);
    sandbox.run(&["install", "claude"]);
    let edit = |old: &str, new: &str| {
        sandbox
            .tool(&[], "Edit", json!({ "file_path": path, "old_string": old, "new_string": new }))
            .decision()
            .to_owned()
    };
    assert_eq!(edit(r#""model": "a""#, r#""model": "b", "env": {"DEBUG": "1"}"#), "pass");
    for (old, new) in [
        (" hook", " log"),
        ("Bash|", ""),
        ("\"model\"", "\"disableAllHooks\": true, \"model\""),
        ("\"model\"", "\"env\": {\"XDG_CONFIG_HOME\": \"/x\"}, \"model\""),
        ("\"a\"", ""),
    ] {
        assert_eq!(edit(old, new), "ask", "{old} -> {new}");
    }
    let write = |path: &str, content: &str| {
        sandbox.tool(&[], "Write", json!({ "file_path": path, "content": content })).decision().to_owned()
    };
    assert_eq!(write(&path, "{}"), "ask");
    assert_eq!(write(".claude/settings.local.json", r#"{"permissions": {"allow": []}}"#), "pass");
}
