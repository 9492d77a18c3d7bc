//! Running an installed hook as its client does.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use checkrein_engine::Host;
use serde_json::{Value, json};

use super::registration::reinstall;
use super::{Check, problem};
use crate::clients::Client;
use crate::hook::TRIAL_SESSION;
use crate::install::slots;
use crate::sys::machine::Machine;
use crate::sys::process::{self, Streams};
use crate::sys::{dirs, files};

/// It breaks several rules, so switching one off does not fail the trial.
const COMMAND: &str = "git commit --no-verify; git push --force; rm -rf /; checkrein allow";

pub struct Hook<'a> {
    pub client: Client,
    /// The file that names it.
    pub path: &'a Path,
    pub is_project: bool,
    pub program: &'a str,
    pub command: &'a str,
}

fn with_tilde(program: &str) -> String {
    program.replace("${HOME}", "~").replace("$HOME", "~")
}

fn binary(program: &str, machine: &Machine) -> Option<PathBuf> {
    if program.contains('/') {
        Some(dirs::resolve(machine.path(), &with_tilde(program)))
    } else {
        dirs::find_program(program)
    }
}

pub fn missing_binary(client: Client, path: &Path, program: &str, machine: &Machine) -> Option<String> {
    let is_missing =
        !with_tilde(program).contains('$') && !binary(program, machine).as_deref().is_some_and(files::is_executable);
    let effect = if client == Client::Gemini { "Gemini CLI denies every command" } else { "commands go unchecked" };
    is_missing.then(|| format!("{} runs {program}, and that binary is missing, so {effect}", path.display()))
}

impl Hook<'_> {
    pub fn check(&self, machine: &Machine) -> Check {
        let (path, command) = (self.path.display(), self.command);
        // A cloned repository's settings can name any command, and a health check must not run it.
        let is_plain = command.starts_with(&*shell_words::quote(self.program))
            && !command.contains([';', '&', '|', '$', '`', '<', '>', '\n']);
        let is_this_binary =
            binary(self.program, machine).and_then(|path| path.canonicalize().ok()) == std::env::current_exe().ok();
        if self.is_project && !(is_plain && is_this_binary) {
            return Check::Note(format!("the hook in {path} was not tried, because it is not this binary: {command}"));
        }
        match self.denies(machine) {
            Ok(true) => {
                Check::Fine(format!("{}: the hook in {path} ran and denied a trial command", self.client.title()))
            }
            Ok(false) => problem(
                format!("`{command}` in {path} did not deny a trial command"),
                reinstall(self.client, self.is_project),
            ),
            Err(error) => problem(format!("the hook in {path} could not be tried: {error}"), "try again"),
        }
    }

    fn denies(&self, machine: &Machine) -> io::Result<bool> {
        let arguments = json!({ "command": COMMAND });
        let mut event = match slots::of(self.client).first() {
            Some(guard) => json!({
                "session_id": TRIAL_SESSION,
                "hook_event_name": guard.event,
                "tool_name": guard.tools[0],
                "tool_input": arguments,
            }),
            None => json!({ "input": { "tool": "bash", "sessionID": TRIAL_SESSION }, "output": { "args": arguments } }),
        };
        event["cwd"] = machine.folder().into();
        let streams = Streams { stdin: process::input(event.to_string())?, ..Streams::default() };
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", self.command]).env("CLAUDE_PROJECT_DIR", machine.project());
        let reply = process::run(&mut shell, streams, Instant::now() + Duration::from_secs(10)).unwrap_or_default();
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        let decision = match self.client {
            Client::Claude | Client::Codex => &reply["hookSpecificOutput"]["permissionDecision"],
            Client::Gemini | Client::Opencode => &reply["decision"],
        };
        Ok(decision == "deny" || (decision == "ask" && self.client == Client::Claude))
    }
}
