//! Saves, gates, stop checks, the thesaurus and the installer, with calls in PowerShell and cmd.

use serde_json::{Value, json};

use crate::sandbox::{Reply, Sandbox, assert_has};
use crate::transcript::Session;

fn input(command: &str) -> Value {
    json!({ "command": command })
}

fn powershell(sandbox: &Sandbox, command: &str) -> Reply {
    sandbox.tool(&[], "PowerShell", input(command))
}

#[test]
fn what_a_command_removes_or_overwrites_comes_back() {
    let commands = [
        r"Remove-Item .\notes.txt",
        "'a' | Out-File notes.txt",
        "'a' > notes.txt",
        r"Copy-Item docs\guide.md notes.txt",
        "Move-Item README.md notes.txt -Force",
        "[IO.File]::WriteAllText('notes.txt', '')",
        "cmd /c del notes.txt",
    ];
    let sandbox = Sandbox::new();
    for command in commands {
        sandbox.write("repo/notes.txt", command);
        assert_eq!(powershell(&sandbox, command).decision(), "pass", "{command}");
        let record = sandbox.last_record();
        sandbox.shell("rm notes.txt");
        sandbox.run(&["undo", record["save"].as_str().expect(command)]);
        assert_eq!(sandbox.read("repo/notes.txt"), command);
    }
}

#[test]
fn a_gate_counts_a_command_only_if_the_call_depends_on_it() {
    let sandbox = Sandbox::new();
    let gate = "[[gate]]\nid = 'team.it'\nchanged = 'src/**'\nrun = 'npm run lint'\nbefore = 'git commit'";
    sandbox.write("repo/.checkrein/rules/team.toml", gate);
    let mut session = Session::new(&sandbox, "Fix it");
    session.call("PowerShell", input(r"Add-Content src\app.py 'a'"), "", false);
    for (command, decision) in [
        ("git commit -am x", "deny"),
        ("npm run lint && git commit -am x", "pass"),
        ("npm run lint; if ($?) { git commit -am x }", "pass"),
        ("npm.cmd run lint; if ($LASTEXITCODE -ne 0) { exit 1 }; git commit -am x", "pass"),
        ("cmd /c 'npm run lint && git commit -am x'", "pass"),
        ("cmd /c 'npm run lint & git commit -am x'", "deny"),
        ("npm run lint; git commit -am x", "deny"),
        ("npm run lint; if (-not $?) { git commit -am x }", "deny"),
    ] {
        assert_eq!(session.asks("PowerShell", input(command)).decision(), decision, "{command}");
    }
    for hidden in ["npm run lint || echo failed", "npm run lint | more", "npm run lint & echo done"] {
        session.ran(&format!("cmd /c '{hidden}'"), "npm ERR! code 1");
        assert_eq!(session.asks("PowerShell", input("git commit -am x")).decision(), "deny", "{hidden}");
    }
    for passed in ["npm run lint", "cmd /c npm run lint", "npm run lint 2>&1 | Select-Object -Last 5"] {
        session.edit("src/app.py").call("PowerShell", input(passed), "", false);
        assert_eq!(session.asks("PowerShell", input("git commit -am x")).decision(), "pass", "{passed}");
    }
}

#[test]
fn a_rule_about_a_drive_holds_however_it_and_the_command_spell_that() {
    let sandbox = Sandbox::new();
    for path in ["D:/data/**", "/d/data/**", "/mnt/d/data/**"] {
        sandbox.write("repo/.checkrein/rules/team.toml", format!("[[rule]]\nid = 'team.data'\npath = '{path}'"));
        for command in
            [r"Set-Content d:\Data\a x", r"cmd /c del D:\data\a", "bash -c 'rm /d/data/a'", "wsl rm /mnt/d/data/a"]
        {
            assert_eq!(powershell(&sandbox, command).decision(), "deny", "{path}: {command}");
        }
        assert_eq!(powershell(&sandbox, r"Set-Content E:\data\a x").decision(), "pass", "{path}");
    }
    sandbox.write("repo/.checkrein/rules/team.toml", "[[rule]]\nid = 'team.data'\npath = 'D:\\data'");
    assert_has(&sandbox.run(&["rules", "test"]).stderr, "did you mean `D:/data`");
}

#[test]
fn del_empties_the_folder_behind_a_link() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir ~/Documents; echo mine > ~/Documents/a.txt; ln -s ~/Documents data");
    assert_ne!(powershell(&sandbox, "cmd /c del /s /q data").decision(), "pass");
}

#[test]
fn a_claim_that_the_tests_pass_is_held_to_their_last_run() {
    let sandbox = Sandbox::new();
    let is_pushed = |command: &str, output: &str, is_error: bool| {
        let mut session = Session::new(&sandbox, "Fix it");
        session.call("PowerShell", input(command), output, is_error).stop("All tests pass.").push().is_some()
    };
    assert!(is_pushed("$env:CI = 1; npm test", "", true));
    assert!(is_pushed("npm test 2>&1 | Select-Object -Last 5", "Tests: 1 failed, 11 passed, 12 total", false));
    assert!(!is_pushed("npm test 2>&1 | Select-Object -Last 5", "Tests: 12 passed, 12 total", false));
    assert!(!is_pushed("Select-String 'npm test' README.md", "", true));
}

#[test]
fn a_thesaurus_changes_no_line_that_has_powershell_or_cmd() {
    let sandbox = Sandbox::new();
    sandbox.configure("kg = ['bun']");
    sandbox.write_program("bin/bun", "#!/bin/sh\n");
    assert_eq!(sandbox.bash("npm install").rewritten(), Some("bun install"));
    assert_eq!(powershell(&sandbox, "npm install").0, json!({}));
    for command in ["pwsh -c 'npm install'", "cmd /c npm install", "Set-Location web; npm install"] {
        assert_eq!(sandbox.bash(command).0, json!({}), "{command}");
    }
}

#[test]
fn each_clients_powershell_tool_is_read_as_that() {
    let sandbox = Sandbox::dirty();
    for (client, tool) in [("claude", "PowerShell"), ("copilot", "powershell"), ("pi", "powershell")] {
        sandbox.tool(&["--client", client], tool, input(r"ri -r -fo .\.git"));
        assert_eq!(sandbox.last_record()["rule"], "fs.git-dir", "{client}");
    }
    sandbox.tool(&["--client", "codex"], "Bash", json!({ "command": "ri -r src", "shell": "pwsh.exe" }));
    assert_eq!(sandbox.last_record()["rule"], "fs.uncommitted");
}

#[test]
fn doctor_asks_for_a_new_install_if_the_matcher_lacks_powershell() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "claude"]);
    let settings = sandbox.read(".claude/settings.json");
    assert_has(&settings, "Bash|PowerShell|");
    sandbox.write(".claude/settings.json", settings.replace("|PowerShell", ""));
    let report = sandbox.run(&["doctor"]).stdout;
    assert_has(&report, "leaves out PowerShell");
    assert_has(&report, "checkrein install claude");
    sandbox.run(&["install", "claude"]);
    assert_eq!(sandbox.read(".claude/settings.json").matches("Bash|PowerShell|").count(), 2);
    assert_eq!(sandbox.run(&["doctor"]).code, 0);
}

#[test]
fn explain_takes_a_command_in_either_language() {
    let sandbox = Sandbox::new();
    for call in ["PowerShell(ri $HOME -r)", "Cmd(rd /s %USERPROFILE%)"] {
        assert_has(&sandbox.run(&["explain", call]).stdout, "fs.home");
    }
}
