//! The slash commands, in each client's form. Their one source is `assets/plugin/commands`.
//!
//! No template has a shell line, or a placeholder unless its client needs one. So the arguments reach the model as text.

use std::io;
use std::path::{Path, PathBuf};

use super::checksum::{self, FileState};
use super::plan::{FileChange, FilePlan};
use crate::clients::client::{Client, Setup, SlashCommand};

const SOURCES: [(&str, &str); 5] = [
    ("reflect", include_str!("../../assets/plugin/commands/reflect.md")),
    ("checkrein-rules", include_str!("../../assets/plugin/commands/checkrein-rules.md")),
    ("checkrein-loop", include_str!("../../assets/plugin/commands/checkrein-loop.md")),
    ("checkrein-loop-status", include_str!("../../assets/plugin/commands/checkrein-loop-status.md")),
    ("checkrein-loop-cancel", include_str!("../../assets/plugin/commands/checkrein-loop-cancel.md")),
];

pub struct CommandFile {
    /// As the person types it.
    pub command: String,
    pub path: PathBuf,
    text: String,
    pub state: FileState,
}

pub fn files(setup: &Setup, folder: &Path) -> io::Result<Vec<CommandFile>> {
    let mut files = Vec::new();
    for (name, source) in SOURCES {
        let (front, body) = source.split_once("\n---\n").unwrap_or_default();
        let description = front.lines().find_map(|line| line.strip_prefix("description: ")).unwrap_or_default();
        for (path, text) in (setup.command_files)(&SlashCommand { name, description, body, source }) {
            let (path, text) = (folder.join(path), checksum::stamped(&text, "#"));
            let state = checksum::state(checksum::read(&path)?.as_deref(), &text);
            files.push(CommandFile { command: format!("{}{name}", setup.command_prefix), path, text, state });
        }
    }
    Ok(files)
}

pub fn names<'a>(files: impl IntoIterator<Item = &'a CommandFile>) -> String {
    let mut names: Vec<_> = files.into_iter().map(|file| &*file.command).collect();
    names.dedup();
    names.join(", ")
}

pub fn install(client: &Client, setup: &Setup, folder: &Path) -> io::Result<FilePlan> {
    let files = files(setup, folder)?;
    let foreign: Vec<_> = files.iter().filter(|file| file.state == FileState::Foreign).collect();
    // Nothing is added to a skill of the user's own.
    let is_due = |file: &&CommandFile| {
        file.state != FileState::Current && foreign.iter().all(|other| other.command != file.command)
    };
    let due: Vec<_> = files.iter().filter(is_due).collect();
    let changes = due.iter().map(|file| FileChange::Put { path: file.path.clone(), text: file.text.clone() }).collect();
    Ok(plan(changes, format!("Added {} to {}.", names(due), client.title), &files))
}

pub fn uninstall(client: &Client, setup: &Setup, folder: &Path) -> io::Result<FilePlan> {
    let files = files(setup, folder)?;
    let due: Vec<_> =
        files.iter().filter(|file| matches!(file.state, FileState::Current | FileState::Outdated)).collect();
    let changes =
        due.iter().map(|file| FileChange::Remove { path: file.path.clone(), below: folder.to_owned() }).collect();
    Ok(plan(changes, format!("Removed {} from {}.", names(due), client.title), &files))
}

fn plan(changes: Vec<FileChange>, done: String, files: &[CommandFile]) -> FilePlan {
    let left = |file: &CommandFile| format!("Left {} as it is: it was edited, or is your own.", file.path.display());
    let done = (!changes.is_empty()).then_some(done);
    let lines: Vec<_> =
        done.into_iter().chain(files.iter().filter(|file| file.state == FileState::Foreign).map(left)).collect();
    FilePlan { changes, summary: lines.join("\n") }
}
