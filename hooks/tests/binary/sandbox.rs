use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_checkrein");

/// A home folder with one repository, `repo`, whose `main` is pushed to `remote.git`.
pub struct Sandbox {
    pub home: PathBuf,
    /// Where commands run.
    pub folder: PathBuf,
    pub variables: Vec<(&'static str, String)>,
    _root: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A reply from the hook.
#[derive(Debug)]
pub struct Reply(pub Value);

impl Reply {
    fn field(&self, name: &str) -> &str {
        self.0["hookSpecificOutput"][name].as_str().unwrap_or("")
    }

    pub fn decision(&self) -> &str {
        Some(self.field("permissionDecision")).filter(|decision| !decision.is_empty()).unwrap_or("pass")
    }

    pub fn reason(&self) -> &str {
        self.field("permissionDecisionReason")
    }

    pub fn for_model(&self) -> &str {
        self.field("additionalContext")
    }

    pub fn for_user(&self) -> &str {
        self.0["systemMessage"].as_str().unwrap_or("")
    }

    pub fn rewritten(&self) -> Option<&str> {
        self.0["hookSpecificOutput"]["updatedInput"]["command"].as_str()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap();
        let mut sandbox = Sandbox { folder: home.clone(), home, variables: Vec::new(), _root: root };
        sandbox.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n");
        sandbox.shell(
            "git init -q --template= --bare remote.git; git init -q --template= repo; cd repo; mkdir -p .git/hooks .git/info src docs dist
             printf '%s\\n' dist node_modules .worktrees '*.log' > .gitignore; seq 30 > src/app.py; seq 9 > src/util.py
             echo x | tee README.md docs/guide.md dist/app.js; git add .; git commit -qm init
             git remote add origin ../remote.git; git push -qu origin main",
        );
        sandbox.folder.push("repo");
        sandbox
    }

    /// With staged, unstaged, untracked, stashed, unmerged and unpushed work.
    pub fn dirty() -> Self {
        let sandbox = Sandbox::new();
        sandbox.shell(
            "git branch merged; git switch -qc feature; save feature.txt; git switch -q main; save ours.txt
             echo stash >> README.md; git stash -q; echo staged >> src/app.py; git add src
             echo unstaged >> src/util.py; echo untracked > notes.txt",
        );
        sandbox
    }

    pub fn with_hooks(self) -> Self {
        for hook in ["pre-commit", "commit-msg", "pre-push"] {
            self.write_program(&format!("repo/.git/hooks/{hook}"), "#!/bin/sh\ngit diff --check\n");
        }
        self
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear().env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("PATH", format!("{}/bin:{}", self.home.display(), std::env::var("PATH").unwrap()));
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Runs a set-up script, in which `save FILE` commits a change to it.
    pub fn shell(&self, script: &str) -> String {
        let output = self.try_shell(script);
        assert_eq!(output.code, 0, "{script}\n{}", output.stderr);
        output.stdout
    }

    pub fn try_shell(&self, script: &str) -> Output {
        let save = r#"save() { echo "${2:-more}" >> "$1"; git add "$1"; git commit -qm "edit $1"; }"#;
        finish(self.command("bash").args(["-ec", &format!("{save}\n{script}")]), b"")
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.pipe(arguments, b"")
    }

    pub fn pipe(&self, arguments: &[&str], input: &[u8]) -> Output {
        finish(self.command(BINARY).args(arguments), input)
    }

    /// Whatever the input, the hook must exit 0 with one JSON object.
    pub fn hook_bytes(&self, flags: &[&str], input: &[u8]) -> Reply {
        let output = self.pipe(&[&["hook"], flags].concat(), input);
        let reply: Value = serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert!(output.code == 0 && reply.is_object(), "{output:?}");
        Reply(reply)
    }

    pub fn tool(&self, flags: &[&str], name: &str, input: Value) -> Reply {
        let event = json!({ "session_id": "s1", "cwd": self.folder, "hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input });
        self.hook_bytes(flags, event.to_string().as_bytes())
    }

    pub fn bash(&self, command: &str) -> Reply {
        self.bash_with(&[], command)
    }

    pub fn bash_with(&self, flags: &[&str], command: &str) -> Reply {
        self.tool(flags, "Bash", json!({ "command": command }))
    }

    /// Writes a file at a path from the home folder.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.to_str().unwrap().to_owned()
    }

    pub fn write_program(&self, path: &str, script: &str) {
        fs::set_permissions(self.write(path, script), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn configure(&self, toml: &str) {
        self.write(".config/checkrein/config.toml", toml);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.join(path)).unwrap()
    }

    pub fn log(&self) -> Vec<Value> {
        self.run(&["log", "--json", "-n", "100000"])
            .stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

fn finish(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// A path from the root of the checkout.
pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no {wanted:?} in {text:?}");
}
