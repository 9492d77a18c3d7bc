//! The slash commands, in each client's form. Their one source is the Claude Code plugin's.
//!
//! No template has a placeholder or a shell line. Every client then hands the model the arguments as plain text.

use std::io;
use std::path::{Path, PathBuf};

use super::stamp::{self, State};
use super::{Plan, Step};
use crate::clients::Client;

const SOURCES: [(&str, &str); 4] = [
    ("reflect", include_str!("../../assets/plugin/commands/reflect.md")),
    ("checkrein-loop", include_str!("../../assets/plugin/commands/checkrein-loop.md")),
    ("checkrein-loop-status", include_str!("../../assets/plugin/commands/checkrein-loop-status.md")),
    ("checkrein-loop-cancel", include_str!("../../assets/plugin/commands/checkrein-loop-cancel.md")),
];

pub struct File {
    /// As the person types it.
    pub command: String,
    pub path: PathBuf,
    text: String,
    pub state: State,
}

/// Each file's path from the client's folder, and its text.
fn rendered(client: Client, name: &str, source: &str) -> Vec<(String, String)> {
    let (front, body) = source.split_once("\n---\n").unwrap_or_default();
    let description = front.lines().find_map(|line| line.strip_prefix("description: ")).unwrap_or_default();
    match client {
        Client::Claude => vec![(format!("commands/{name}.md"), source.to_owned())],
        // Codex CLI has no commands of the user's own. A skill that only the user can call is the nearest thing.
        Client::Codex => vec![
            (format!("skills/{name}/SKILL.md"), format!("---\nname: {name}\ndescription: {description}\n---\n{body}")),
            (format!("skills/{name}/agents/openai.yaml"), "policy:\n  allow_implicit_invocation: false\n".to_owned()),
        ],
        Client::Gemini => {
            vec![(
                format!("commands/{name}.toml"),
                format!("description = \"{description}\"\nprompt = '''\n{body}'''\n"),
            )]
        }
        // A placeholder that stays empty keeps opencode from adding the arguments. Our plugin adds them.
        Client::Opencode => vec![(
            format!("commands/{name}.md"),
            format!("---\ndescription: {description}\n---\n{body}\n<!-- arguments -->$99999\n"),
        )],
    }
}

pub fn files(client: Client, folder: &Path) -> io::Result<Vec<File>> {
    let mut files = Vec::new();
    for (name, source) in SOURCES {
        let command = format!("{}{name}", if client == Client::Codex { '$' } else { '/' });
        for (path, text) in rendered(client, name, source) {
            let (path, text) = (folder.join(path), stamp::stamped(&text, "#"));
            let state = stamp::state(stamp::read(&path)?.as_deref(), &text);
            files.push(File { command: command.clone(), path, text, state });
        }
    }
    Ok(files)
}

pub fn names<'a>(files: impl IntoIterator<Item = &'a File>) -> String {
    let mut names: Vec<_> = files.into_iter().map(|file| &*file.command).collect();
    names.dedup();
    names.join(", ")
}

pub fn install(client: Client, folder: &Path) -> io::Result<Plan> {
    let files = files(client, folder)?;
    let foreign: Vec<_> = files.iter().filter(|file| file.state == State::Foreign).collect();
    // Nothing is added to a skill of the user's own.
    let is_due =
        |file: &&File| file.state != State::Current && foreign.iter().all(|other| other.command != file.command);
    let due: Vec<_> = files.iter().filter(is_due).collect();
    let steps = due.iter().map(|file| Step::Put { path: file.path.clone(), text: file.text.clone() }).collect();
    Ok(plan(steps, format!("Added {} to {}.", names(due), client.title()), &files))
}

pub fn uninstall(client: Client, folder: &Path) -> io::Result<Plan> {
    let files = files(client, folder)?;
    let due: Vec<_> = files.iter().filter(|file| matches!(file.state, State::Current | State::Outdated)).collect();
    let steps = due.iter().map(|file| Step::Prune { path: file.path.clone(), below: folder.to_owned() }).collect();
    Ok(plan(steps, format!("Removed {} from {}.", names(due), client.title()), &files))
}

fn plan(steps: Vec<Step>, done: String, files: &[File]) -> Plan {
    let left = |file: &File| format!("Left {} as it is: it was edited, or is your own.", file.path.display());
    let done = (!steps.is_empty()).then_some(done);
    let lines: Vec<_> =
        done.into_iter().chain(files.iter().filter(|file| file.state == State::Foreign).map(left)).collect();
    Plan { steps, summary: lines.join("\n") }
}
