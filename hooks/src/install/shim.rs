//! The plugin through which opencode calls the hook.

use std::io;
use std::path::Path;

use super::stamp::{self, State};
use super::{Plan, Step};

const SOURCE: &str = include_str!("../../assets/opencode.js");
const COMMAND_LINE: &str = "const COMMAND = ";

pub struct Shim {
    /// Apart from the line with the command, which the user may change.
    pub state: State,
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

impl Shim {
    pub fn load(path: &Path) -> io::Result<Shim> {
        let text = stamp::read(path)?;
        let command = text.as_deref().map(command_in).unwrap_or_default();
        let as_stamped = text.map(|text| {
            if command.is_empty() { String::new() } else { text.replacen(command_line(&text), command_line(SOURCE), 1) }
        });
        Ok(Shim { state: stamp::state(as_stamped.as_deref(), &stamp::stamped(SOURCE, "//")), command })
    }

    fn unedited(path: &Path) -> io::Result<Shim> {
        Some(Shim::load(path)?).filter(|shim| shim.state != State::Foreign).ok_or_else(|| {
            io::Error::other(format!(
                "{} was edited, so it was left as it is; delete it or move it away",
                path.display()
            ))
        })
    }
}

pub fn install(path: &Path, program: &str) -> io::Result<Plan> {
    let shim = Shim::unedited(path)?;
    let mut command = command_in(SOURCE);
    command[0] = program.to_owned();
    let mut added: Vec<_> = shim.command.iter().skip_while(|word| *word != "hook").skip(1).cloned().collect();
    if let Some(at) = added.iter().position(|word| word == "--client") {
        added.drain(at..added.len().min(at + 2));
    }
    command.extend(added);
    if shim.state == State::Current && shim.command == command {
        return Ok(Plan::nothing(format!("The hook is already in {}.", path.display())));
    }
    let line = format!("{COMMAND_LINE}{};", serde_json::to_string(&command)?);
    let text = stamp::stamped(SOURCE, "//").replacen(command_line(SOURCE), &line, 1);
    let summary = format!("Registered the hook in {}.", path.display());
    Ok(Plan { steps: vec![Step::Put { path: path.to_owned(), text }], summary })
}

pub fn uninstall(path: &Path, folder: &Path) -> io::Result<Plan> {
    if Shim::unedited(path)?.state == State::Missing {
        return Ok(Plan::nothing(format!("The hook is not in {}.", path.display())));
    }
    let steps = vec![Step::Prune { path: path.to_owned(), below: folder.to_owned() }];
    Ok(Plan { steps, summary: format!("Removed {}.", path.display()) })
}
