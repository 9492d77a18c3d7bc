//! Our entries in the settings of a client that runs commands as hooks.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

use super::entry::Entry;
use super::settings::Settings;
use super::slots::{self, Slot};
use super::{Plan, Step, shape};
use crate::clients::Client;

/// Sound entries stay where and as they are: they may hold the user's changes, and Codex trusts them by place.
pub fn install(client: Client, path: &Path, program: &str) -> io::Result<Plan> {
    let settings = Settings::load(client, path)?;
    let (entries, slots) = (settings.our_entries(), slots::of(client));
    let serving = |slot| entries.iter().filter(move |entry| entry.serves(slot));
    let is_sound = |entry: &Entry| {
        let is_alone_and_heeded = |slot| serving(slot).count() == 1 && entry.flaw(slot).is_none();
        entry.program().as_deref() == Some(program)
            && shape::in_fields(client, &entry.fields).is_none()
            && slots.iter().filter(|slot| entry.serves(slot)).all(is_alone_and_heeded)
    };
    let removed: Vec<_> = entries.iter().filter(|entry| !is_sound(entry)).collect();
    let added: Vec<_> = slots
        .iter()
        .filter(|slot| !serving(slot).any(is_sound))
        .map(|slot| {
            let earlier = serving(slot).chain(serving(&slots[0])).chain(&entries).next();
            (slot.event, group(client, slot, command(client, slot, program, earlier)))
        })
        .collect();
    let edited = settings.edited(&added, &removed)?;
    let warning = shape::mistake(&edited).map(|it| format!("\nBut {it}. Correct that.")).unwrap_or_default();
    if added.is_empty() && removed.is_empty() && !settings.needs_recoding {
        return Ok(Plan::nothing(format!("The hook is already in {}.{warning}", path.display())));
    }
    Ok(saving(edited, format!("Registered the hook in {}.{warning}", path.display())))
}

pub fn uninstall(client: Client, path: &Path) -> io::Result<Plan> {
    let settings = Settings::load(client, path)?;
    let entries = settings.our_entries();
    if entries.is_empty() {
        return Ok(Plan::nothing(format!("The hook is not in {}.", path.display())));
    }
    let edited = settings.edited(&[], &entries.iter().collect::<Vec<_>>())?;
    Ok(saving(edited, format!("Removed the hook from {}.", path.display())))
}

fn saving(settings: Settings, summary: String) -> Plan {
    Plan { steps: vec![Step::Write { path: settings.path, content: settings.text.into_bytes(), mode: 0o644 }], summary }
}

fn group(client: Client, slot: &Slot, command: String) -> Value {
    let (matcher, timeout) = (slot.tools.join("|"), slot.seconds * slots::units_per_second(client));
    let hooks = json!([{ "type": "command", "command": command, "timeout": timeout }]);
    if matcher.is_empty() { json!({ "hooks": hooks }) } else { json!({ "matcher": matcher, "hooks": hooks }) }
}

/// What the user added to an earlier entry, such as `--kg` or a variable in front, is kept.
fn command(client: Client, slot: &Slot, program: &str, earlier: Option<&Entry>) -> String {
    let (before, mut after) = earlier.and_then(around_the_hook).unwrap_or_default();
    // `|| exit 2` makes a missing binary deny a call. At the end of a turn it would keep the agent from stopping.
    if !slot.is_guard() {
        after.truncate(after.find(" ||").unwrap_or(after.len()));
    }
    // Gemini CLI takes the shell's 127 for a block, and would call the model again until it crashed. 1 is a warning.
    if !slot.is_guard() && client == Client::Gemini {
        after.push_str(" || exit 1");
    }
    for named in earlier.map(|earlier| earlier.values("--client")).unwrap_or_default() {
        after = after.replace(&format!(" --client {named}"), "").replace(&format!(" --client={named}"), "");
    }
    let flag = if client == Client::Claude { String::new() } else { format!(" --client {}", client.name()) };
    format!("{before}{} hook{flag}{after}", shell_words::quote(program))
}

/// The text of an entry's command before the program, and after `hook`.
fn around_the_hook(entry: &Entry) -> Option<(String, String)> {
    let (command, program) = (&entry.command, entry.program()?);
    let spellings =
        [shell_words::quote(&program).into_owned(), format!("'{program}'"), format!("\"{program}\""), program];
    let (before, after) = spellings
        .iter()
        .find_map(|spelling| command.split_once(&format!("{spelling} hook")))
        .or_else(|| Some(("", command.split_once(" hook")?.1)))?;
    Some((before.to_owned(), after.to_owned()))
}
