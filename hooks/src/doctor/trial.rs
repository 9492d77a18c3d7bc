//! Running an installed hook as its client does.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use checkrein_engine::Host;
use serde_json::{Value, json};

use super::check::{Check, problem};
use crate::clients::client::Client;
use crate::clients::event::TRIAL_SESSION;
use crate::install::{hooks, portable};
use crate::sys::files::RealPath;
use crate::sys::process::{self, Streams};
use crate::sys::{dirs, os, os_text};

/// It breaks several rules, so switching one off does not fail the trial.
const COMMAND: &str = "git commit --no-verify; git push --force; rm -rf /; checkrein allow";

pub struct Trial<'a> {
    pub client: &'a Client,
    /// The file that names the hook.
    pub path: &'a Path,
    pub is_project: bool,
    pub program: &'a str,
    pub command: &'a str,
}

fn with_tilde(program: &str) -> String {
    program.replace("${HOME}", "~").replace("$HOME", "~")
}

fn binary(program: &str, host: &dyn Host) -> Option<PathBuf> {
    if program.contains('/') {
        Some(dirs::resolve(&os_text::to_path(host.folder()), &with_tilde(program)))
    } else {
        dirs::find_program(program)
    }
}

pub fn missing_binary(path: &Path, program: &str, host: &dyn Host) -> Option<String> {
    let is_missing =
        !with_tilde(program).contains('$') && !binary(program, host).as_deref().is_some_and(os::is_executable);
    is_missing.then(|| format!("{} runs {program}, and that binary is missing", path.display()))
}

pub fn not_on_path(client: &Client, path: &Path) -> Check {
    let cause = format!("{} looks for checkrein on PATH, and it is not there, so calls go unchecked", path.display());
    problem(cause, format!("put checkrein's folder on the PATH that {} starts with", client.title))
}

impl Trial<'_> {
    pub fn run(&self, host: &dyn Host) -> Check {
        let (path, command) = (self.path.display(), portable::without_fallback(self.command));
        // A cloned repository's settings can name any command, and a health check must not run it.
        let is_plain = command.starts_with(&*hooks::quoted(self.program))
            && !command.contains([';', '&', '|', '$', '`', '<', '>', '\n']);
        let is_this_binary =
            binary(self.program, host).and_then(|path| path.real().ok()) == dirs::running_binary().ok();
        if self.is_project && !(is_plain && is_this_binary) {
            return Check::Note(format!("the hook in {path} was not tried, because it is not this binary: {command}"));
        }
        match self.denies(host) {
            Ok(true) => {
                Check::Fine(format!("{}: the hook in {path} ran and denied a trial command", self.client.title))
            }
            Ok(false) => problem(
                format!("`{command}` in {path} did not deny a trial command"),
                self.client.advice_to_install(self.is_project),
            ),
            Err(error) => problem(format!("the hook in {path} could not be tried: {error}"), "try again"),
        }
    }

    /// Windows may have no `sh`, and a plain command needs none.
    fn without_shell(&self) -> Option<Command> {
        let words = shell_words::split(portable::without_fallback(self.command)).ok()?;
        let mut command = Command::new(words.first()?);
        command.args(&words[1..]);
        Some(command)
    }

    fn denies(&self, host: &dyn Host) -> io::Result<bool> {
        let protocol = &self.client.protocol;
        let shell_tool = self.client.hooked_tools().next().map_or("", |tool| tool.name);
        let mut event = (protocol.trial_event)(TRIAL_SESSION, shell_tool, json!({ "command": COMMAND }));
        event["cwd"] = host.folder().into();
        let streams = Streams { stdin: process::input(event.to_string())?, ..Streams::default() };
        let mut shell = process::shell(self.command).or_else(|error| self.without_shell().ok_or(error))?;
        shell.envs(protocol.project_variable.map(|name| (name, os_text::to_path(host.project()).into_owned())));
        let reply = process::run(&mut shell, streams, Instant::now() + Duration::from_secs(10)).unwrap_or_default();
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        let decision = reply.pointer(protocol.decision_pointer).and_then(Value::as_str);
        Ok(decision == Some("deny") || (decision == Some("ask") && self.client.can.ask))
    }
}
