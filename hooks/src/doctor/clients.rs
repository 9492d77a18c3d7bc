//! Which clients have the hook, and whether each would call it.

use super::check::{Check, problem};
use crate::clients::client::{Client, Setup};
use crate::clients::{self, DEFAULT};
use crate::install::checksum::FileState;
use crate::install::commands::{self, CommandFile};
use crate::sys::machine::Machine;

/// A client that was never set up is a problem only while nothing else is.
pub fn checks(machine: &Machine, has_commit_filter: bool) -> Vec<Check> {
    let all: Vec<_> = clients::with_hooks().map(|(client, setup)| setup.registrar.examine(client, machine)).collect();
    let is_in_use = all.iter().any(|findings| findings.is_set_up);
    let mut checks = Vec::new();
    for ((client, setup), findings) in clients::with_hooks().zip(all) {
        let (absent, fix) =
            (format!("the hook is not registered with {}", client.title), client.advice_to_install(false));
        match (findings.is_set_up, client.is_present()) {
            (true, _) => {
                checks.extend(findings.checks.into_iter().chain(slash_commands(client, setup, machine)));
                let note = format!("checkrein was tested on {}'s documented events, not in the program", client.title);
                checks.extend(client.tested_version.is_none().then_some(Check::Note(note)));
            }
            (false, false) => {}
            (false, true) if is_in_use => checks.push(Check::Note(format!("{absent}; to add it, {fix}"))),
            (false, true) => checks.extend(findings.checks.into_iter().chain([problem(absent, fix)])),
        }
    }
    if checks.is_empty() && !has_commit_filter {
        let fix = format!("name your client, as in `checkrein install {}`", DEFAULT.name);
        checks.push(problem("no client was found, and the hook is not registered anywhere", fix));
    }
    checks
}

fn slash_commands(client: &'static Client, setup: &Setup, machine: &Machine) -> Option<Check> {
    if client.enabled_plugin(machine).is_some() {
        return None;
    }
    let files = |for_project| commands::files(setup, &client.folder(for_project, machine).ok()?).ok();
    let (users, projects) = (files(false)?, files(true)?);
    let is_due = |file: &CommandFile| matches!(file.state, FileState::Missing | FileState::Outdated);
    let due = users.iter().zip(&projects).filter(|(user, project)| is_due(user) && is_due(project));
    let names = Some(commands::names(due.map(|(user, _)| user))).filter(|names| !names.is_empty())?;
    Some(Check::Note(format!("{} lacks the present {names}; `checkrein install` adds that", client.title)))
}
