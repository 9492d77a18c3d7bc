//! Whether Claude Code would really call the hook, and heed it.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use checkrein_engine::Host;
use serde_json::{Value, json};

use super::{Check, problem};
use crate::event::TRIAL_SESSION;
use crate::install::claude::{Entry, Settings, program_in, settings_path};
use crate::machine::Machine;
use crate::{dirs, files, git};

const MANAGED: [&str; 2] =
    ["/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json"];

struct Registration {
    path: PathBuf,
    is_project: bool,
    entry: Entry,
}

impl Registration {
    fn reinstall(&self) -> String {
        format!("run `checkrein install claude{}`", if self.is_project { " --project" } else { "" })
    }
}

pub fn checks(machine: &Machine) -> Vec<Check> {
    let project = Path::new(machine.project()).join(".claude");
    // In rising order of precedence.
    let mut places: Vec<_> = settings_path(false, machine).into_iter().map(|path| (path, false)).collect();
    places.extend(["settings.json", "settings.local.json"].map(|name| (project.join(name), true)));
    places.extend(MANAGED.map(|path| (PathBuf::from(path), false)));
    places.dedup_by(|a, b| a.0 == b.0);

    let (mut checks, mut found, mut switched_off) = (Vec::new(), Vec::new(), None);
    for (path, is_project) in places {
        let settings = match Settings::load(&path) {
            Ok(settings) => settings,
            Err(error) => {
                checks.push(problem(error, "correct the file: Claude Code ignores all of it, hooks included"));
                continue;
            }
        };
        for key in ["disableAllHooks", "allowManagedHooksOnly"] {
            if let Some(is_off) = settings.value[key].as_bool().filter(|is_off| {
                key == "disableAllHooks" || (*is_off && MANAGED.iter().any(|managed| path == Path::new(managed)))
            }) {
                switched_off = is_off.then(|| {
                    problem(format!("hooks are switched off by \"{key}\" in {}", path.display()), "remove that setting")
                });
            }
        }
        if let Some(field) = settings.entries().iter().find_map(Entry::mistyped_field) {
            let cause = format!(
                "a hook's \"{field}\" in {} has the wrong type, so Claude Code drops every hook in the file",
                path.display()
            );
            checks.push(problem(cause, "correct that field; \"timeout\", for one, is a number without quotes"));
        }
        found.extend(settings.our_entries().into_iter().map(|entry| Registration {
            path: path.clone(),
            is_project,
            entry,
        }));
    }
    checks.extend(switched_off);
    checks.extend(count(&found));
    checks.extend(found.iter().map(|registration| trial(registration, machine)));
    checks
}

fn count(found: &[Registration]) -> Option<Check> {
    let places =
        found.iter().map(|registration| registration.path.display().to_string()).collect::<Vec<_>>().join(" and ");
    let [first, _, ..] = found else {
        return found
            .is_empty()
            .then(|| problem("the hook is not registered with Claude Code", "run `checkrein install claude`"));
    };
    let fix = if found.iter().all(|other| other.path == first.path) {
        format!("{}, which keeps one", first.reinstall())
    } else {
        "keep one: run `checkrein uninstall claude`, with --project for the project's".to_owned()
    };
    Some(problem(format!("the hook is registered twice, in {places}"), fix))
}

fn trial(registration: &Registration, machine: &Machine) -> Check {
    let Registration { path, entry, .. } = registration;
    let (path, program) = (path.display(), program_in(&entry.command).unwrap_or_default());
    let expanded = program.replace("${HOME}", "~").replace("$HOME", "~");
    let binary = if program.contains('/') {
        Some(dirs::resolve(machine.path(), &expanded))
    } else {
        dirs::find_program(&program)
    };
    if !expanded.contains('$') && !binary.as_deref().is_some_and(files::is_executable) {
        return problem(
            format!("{path} runs {program}, and that binary is missing, so commands go unchecked"),
            registration.reinstall(),
        );
    }
    if let Some(flaw) = entry.flaw() {
        return problem(format!("the hook is in {path}, but {flaw}"), registration.reinstall());
    }
    // A cloned repository's settings can name any command, and a health check must not run it.
    let is_plain = entry.command.starts_with(&*shell_words::quote(&program))
        && !entry.command.contains([';', '&', '|', '$', '`', '<', '>', '\n']);
    let is_this_binary = binary.and_then(|path| path.canonicalize().ok()) == std::env::current_exe().ok();
    if registration.is_project && !(is_plain && is_this_binary) {
        return Check::Note(format!(
            "the hook in {path} was not tried, because it is not this binary: {}",
            entry.command
        ));
    }
    match denies(&entry.command, machine) {
        Ok(true) => Check::Fine(format!("Claude Code: the hook in {path} ran and denied a trial command")),
        Ok(false) => {
            problem(format!("`{}` in {path} did not deny a trial command", entry.command), registration.reinstall())
        }
        Err(error) => {
            problem(format!("the hook in {path} could not be tried: {error}"), "make the temp folder writable")
        }
    }
}

/// Runs the hook as the client does. The trial breaks several rules, so switching one off does not fail it.
fn denies(command: &str, machine: &Machine) -> io::Result<bool> {
    let trial = "git commit --no-verify; git push --force; rm -rf /; checkrein allow";
    let event = json!({
        "session_id": TRIAL_SESSION,
        "cwd": machine.folder(),
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": { "command": trial },
    });
    let mut input = tempfile::tempfile()?;
    write!(input, "{event}")?;
    input.rewind()?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).env("CLAUDE_PROJECT_DIR", machine.project()).stdin(input);
    let reply = git::output_by(Instant::now() + Duration::from_secs(10), &mut shell)
        .and_then(|reply| serde_json::from_str::<Value>(&reply).ok());
    Ok(reply.is_some_and(|reply| {
        matches!(reply["hookSpecificOutput"]["permissionDecision"].as_str(), Some("deny" | "ask"))
    }))
}
