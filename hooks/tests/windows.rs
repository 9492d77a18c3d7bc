//! The hook on Windows, where the other tests cannot run: they set up their repositories with bash.

#![cfg(windows)]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_checkrein");

/// A profile with a project in it. Its name has a space and an accent, as many do.
struct Profile {
    home: PathBuf,
    project: PathBuf,
    _root: tempfile::TempDir,
}

impl Profile {
    fn new() -> Profile {
        // The temporary folder will not do, since nothing there is protected.
        let root = tempfile::tempdir_in(std::env::home_dir().unwrap()).unwrap();
        let home = root.path().join("Zoë Doe");
        let profile = Profile { project: home.join("app"), home, _root: root };
        profile.write("src/main.py", "print(1)\r\n");
        profile
    }

    fn with_repository() -> Profile {
        let profile = Profile::new();
        profile.write(".gitignore", "dist\n");
        profile.git("init -q -b main");
        profile.git("add .");
        profile.git("-c user.name=Dev -c user.email=dev@example.com commit -qm init");
        profile
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.project.join(name)).unwrap()
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.project).env("USERPROFILE", &self.home).env("HOME", &self.home);
        for name in ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR"] {
            command.env_remove(name);
        }
        command
    }

    fn git(&self, words: &str) -> String {
        finish(self.command("git").args(words.split(' ')), "")
    }

    fn run(&self, words: &str) -> String {
        finish(self.command(BINARY).args(words.split(' ')), "")
    }

    fn hook(&self, mut event: Value) -> Value {
        (event["session_id"], event["cwd"]) = (json!("s1"), json!(self.project));
        serde_json::from_str(&finish(self.command(BINARY).arg("hook"), &event.to_string())).unwrap()
    }

    fn decide(&self, tool: &str, input: Value) -> String {
        let reply = self.hook(json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }));
        reply["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass").to_owned()
    }

    fn shell(&self, tool: &str, command: &str) -> String {
        self.decide(tool, json!({ "command": command }))
    }

    fn newest_save(&self) -> String {
        let log = fs::read_to_string(self.home.join(".local/state/checkrein/log.jsonl")).unwrap();
        let save = |line| serde_json::from_str::<Value>(line).unwrap()["save"].as_str().map(str::to_owned);
        log.lines().rev().find_map(save).expect(&log)
    }
}

fn finish(command: &mut Command, input: &str) -> String {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}\n{stdout}\n{stderr}");
    stdout
}

#[test]
fn a_drive_the_system_and_the_profile_are_guarded_in_each_shell_and_spelling() {
    let profile = Profile::with_repository();
    profile.write("dist/app.js", "built");
    let shouted = format!("Remove-Item -Recurse '{}'", profile.home.to_str().unwrap().to_uppercase());
    for (tool, command, wanted) in [
        ("PowerShell", r"Remove-Item -Recurse -Force C:\", "deny"),
        ("PowerShell", r"rm -r -fo $env:USERPROFILE", "deny"),
        ("PowerShell", r"ri -Recurse $env:SystemRoot\System32", "deny"),
        ("PowerShell", &shouted, "deny"),
        ("PowerShell", r"cmd /c rd /s /q C:\Users", "deny"),
        ("PowerShell", "git.exe commit --no-verify -m x; git.exe push --force", "deny"),
        ("Bash", "rm -rf /c/Windows", "deny"),
        ("Bash", "rm -rf C:/Users", "deny"),
        ("Bash", "rm -rf ~", "deny"),
        ("PowerShell", r"Remove-Item -Recurse -Force .\dist", "pass"),
        ("PowerShell", r"Get-ChildItem C:\ -Recurse | Select-Object -First 3", "pass"),
        ("Bash", "rm -rf dist && git status", "pass"),
    ] {
        assert_eq!(profile.shell(tool, command), wanted, "{command}");
    }
}

#[test]
fn what_cmd_deletes_comes_back_with_undo() {
    let profile = Profile::new();
    profile.write("notes/café.txt", "draft\r\n");
    assert_ne!(profile.shell("PowerShell", r"cmd /c rd /s /q notes"), "deny");
    finish(profile.command("cmd").args(["/c", "rd", "/s", "/q", "notes"]), "");
    assert!(!profile.project.join("notes").exists());
    profile.run(&format!("undo {}", profile.newest_save()));
    assert_eq!(profile.read("notes/café.txt"), "draft\r\n");
}

#[test]
fn a_discard_is_stopped_only_with_work_at_stake_and_can_be_undone_if_it_only_warns() {
    let profile = Profile::with_repository();
    assert_eq!(profile.shell("PowerShell", "git reset --hard"), "pass");
    profile.write("src/main.py", "print(2)\r\n");
    assert_eq!(profile.shell("PowerShell", "git reset --hard"), "deny");
    assert_eq!(profile.shell("PowerShell", r"git restore .\src\main.py"), "deny");
    profile.write("../.config/checkrein/config.toml", "[packs]\r\ngit = \"warn\"\r\n");
    assert_eq!(profile.shell("PowerShell", r"git restore .\src\main.py"), "pass");
    profile.git("restore src/main.py");
    profile.run(&format!("undo {}", profile.newest_save()));
    assert_eq!(profile.read("src/main.py"), "print(2)\r\n");
}

#[test]
fn a_checkpoint_brings_back_what_a_script_destroyed() {
    let profile = Profile::with_repository();
    profile.write("src/new.py", "mine");
    profile.hook(json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Tidy up." }));
    fs::remove_file(profile.project.join("src/new.py")).unwrap();
    profile.run(&format!(r"undo {} --path src\new.py", profile.newest_save()));
    assert_eq!(profile.read("src/new.py"), "mine");
}

#[test]
fn rules_about_files_see_windows_paths() {
    let profile = Profile::with_repository();
    profile.write(".checkrein/rules/team.toml", "[[rule]]\r\nid = \"generated\"\r\npath = \"src/gen/**\"\r\n");
    let write =
        |path: PathBuf| profile.decide("Write", json!({ "file_path": path, "content": "{\"disableAllHooks\":true}" }));
    assert_eq!(write(profile.project.join(r"src\gen\api.py")), "deny");
    assert_eq!(write(profile.project.join(r"SRC\Gen\api.py")), "deny");
    assert_eq!(write(profile.project.join(r"src\api.py")), "pass");
    assert_ne!(write(profile.home.join(r".claude\settings.json")), "pass");
    assert_eq!(profile.shell("PowerShell", r"Set-Content src\gen\api.py x"), "deny");
}

#[test]
fn the_installed_command_needs_no_quotes_and_doctor_finds_that_it_works() {
    let profile = Profile::with_repository();
    let binary = profile.home.join("checkrein.exe");
    fs::copy(BINARY, &binary).unwrap();
    let run = |words: &str| finish(profile.command(&binary).args(words.split(' ')), "");
    let settings = || fs::read_to_string(profile.home.join(".claude/settings.json")).unwrap_or_default();
    run("install claude");
    let installed: Value = serde_json::from_str(&settings()).unwrap();
    let command = installed["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(command.ends_with("/checkrein.exe hook") && !command.contains(['\\', '\'', '"']), "{command}");
    assert!(run("doctor").contains("denied a trial command"));
    run("uninstall claude");
    assert!(!settings().contains("checkrein"));
}

#[test]
fn a_command_is_rewritten_and_a_stop_is_pushed_on() {
    let profile = Profile::new();
    profile.write("../.config/checkrein/kg/deploy-new.md", "synonyms:: deploy-old\r\nscope:: command\r\n");
    let input = json!({ "command": "deploy-old --now" });
    let reply = profile.hook(json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input }));
    assert_eq!(reply["hookSpecificOutput"]["updatedInput"]["command"], "deploy-new --now", "{reply}");
    let text = "Now let me run the tests.";
    let reply =
        profile.hook(json!({ "hook_event_name": "Stop", "stop_hook_active": false, "last_assistant_message": text }));
    assert_eq!(reply["decision"], "block");
}
