//! A script of ours through which a client calls the hook.

use std::io;
use std::path::Path;

use super::checksum::{self, FileState};
use super::plan::{FileChange, FilePlan};

const COMMAND_LINE: &str = "const COMMAND = ";

pub struct Script {
    /// Its path from the client's folder.
    pub file: &'static str,
    /// JavaScript, with one line that sets `COMMAND` to the program and its arguments.
    pub source: &'static str,
    /// The variable with which the client loads no scripts.
    pub off_switch: Option<&'static str>,
}

pub struct InstalledScript {
    /// Apart from the line with the command, which the user may change.
    pub state: FileState,
    /// The program and its arguments. Empty if that line is missing or is not a list of strings.
    pub command: Vec<String>,
}

fn command_line(text: &str) -> &str {
    text.lines().find(|line| line.starts_with(COMMAND_LINE)).unwrap_or_default()
}

fn command_in(text: &str) -> Vec<String> {
    let list = command_line(text).trim_start_matches(COMMAND_LINE).trim_end_matches(';');
    serde_json::from_str(list).unwrap_or_default()
}

impl Script {
    pub fn read(&self, path: &Path) -> io::Result<InstalledScript> {
        let text = checksum::read(path)?;
        let command = text.as_deref().map(command_in).unwrap_or_default();
        let as_stamped = text.map(|text| text.replacen(command_line(&text), command_line(self.source), 1));
        let state = match as_stamped {
            Some(_) if command.is_empty() => FileState::Foreign,
            text => checksum::state(text.as_deref(), &checksum::stamped(self.source, "//")),
        };
        Ok(InstalledScript { state, command })
    }

    fn read_unedited(&self, path: &Path) -> io::Result<InstalledScript> {
        let installed = self.read(path)?;
        let refusal = format!("{} was edited, so it was left as it is; delete it or move it away", path.display());
        if installed.state == FileState::Foreign { Err(io::Error::other(refusal)) } else { Ok(installed) }
    }
}

pub fn install(script: &Script, folder: &Path, program: &str) -> io::Result<FilePlan> {
    let path = &folder.join(script.file);
    let installed = script.read_unedited(path)?;
    let mut command = command_in(script.source);
    command[0] = program.to_owned();
    let mut added: Vec<_> = installed.command.iter().skip_while(|word| *word != "hook").skip(1).cloned().collect();
    if let Some(at) = added.iter().position(|word| word == "--client") {
        added.drain(at..added.len().min(at + 2));
    }
    command.extend(added);
    if installed.state == FileState::Current && installed.command == command {
        return Ok(FilePlan::nothing(format!("The hook is already in {}.", path.display())));
    }
    let line = format!("{COMMAND_LINE}{};", serde_json::to_string(&command)?);
    let text = checksum::stamped(script.source, "//").replacen(command_line(script.source), &line, 1);
    let summary = format!("Registered the hook in {}.", path.display());
    Ok(FilePlan { changes: vec![FileChange::Put { path: path.to_owned(), text }], summary })
}

pub fn uninstall(script: &Script, folder: &Path) -> io::Result<FilePlan> {
    let path = &folder.join(script.file);
    if script.read_unedited(path)?.state == FileState::Missing {
        return Ok(FilePlan::nothing(format!("The hook is not in {}.", path.display())));
    }
    let changes = vec![FileChange::Remove { path: path.to_owned(), below: folder.to_owned() }];
    Ok(FilePlan { changes, summary: format!("Removed {}.", path.display()) })
}
