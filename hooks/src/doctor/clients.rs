//! Which clients have the hook, and whether each would call it.

use super::registration::{self, Registration, reinstall};
use super::{Check, claude, codex, gemini, opencode, problem};
use crate::clients::Client;
use crate::install::settings::Settings;
use crate::install::stamp::{self, State};
use crate::install::{commands, places, plugin, shape};
use crate::sys::machine::Machine;

#[derive(Default)]
pub struct Findings {
    /// The person has given this client the hook, whether or not it works.
    pub is_set_up: bool,
    pub checks: Vec<Check>,
}

/// A client that was never set up is a problem only while nothing else is.
pub fn checks(machine: &Machine, has_commit_filter: bool) -> Vec<Check> {
    let all = Client::ALL.map(|client| (client, examine(client, machine)));
    let is_in_use = all.iter().any(|(_, findings)| findings.is_set_up);
    let mut checks = Vec::new();
    for (client, findings) in all {
        let (absent, fix) = (format!("the hook is not registered with {}", client.title()), reinstall(client, false));
        match (findings.is_set_up, places::is_present(client)) {
            (true, _) => checks.extend(findings.checks.into_iter().chain(slash_commands(client, machine))),
            (false, false) => {}
            (false, true) if is_in_use => checks.push(Check::Note(format!("{absent}; to add it, {fix}"))),
            (false, true) => checks.extend(findings.checks.into_iter().chain([problem(absent, fix)])),
        }
    }
    if checks.is_empty() && !has_commit_filter {
        let fix = "name your client, as in `checkrein install claude`";
        checks.push(problem("no client was found, and the hook is not registered anywhere", fix));
    }
    checks
}

fn examine(client: Client, machine: &Machine) -> Findings {
    if client == Client::Opencode {
        return opencode::examine(machine);
    }
    let (mut findings, mut files, mut found) = (Findings::default(), Vec::new(), Vec::new());
    let title = client.title();
    for (path, is_project) in places::settings_files(client, machine) {
        match Settings::load(client, &path) {
            Ok(settings) => {
                findings
                    .checks
                    .extend(shape::mistake(&settings).map(|cause| problem(cause, "correct that part of the file")));
                if settings.needs_recoding {
                    let cause =
                        format!("{} is UTF-16 or has a byte order mark, so {title} cannot read it", path.display());
                    findings
                        .checks
                        .push(problem(cause, "save it as UTF-8 without the mark, as `checkrein install` does"));
                }
                found.extend(Registration::all_in(&settings, is_project));
                files.push(settings);
            }
            Err(error) => {
                findings.is_set_up |=
                    stamp::read(&path).is_ok_and(|text| text.is_some_and(|it| it.contains("checkrein")));
                findings.checks.push(problem(error, format!("correct the file: {title} takes no hook from it")));
            }
        }
    }
    findings.is_set_up |= !found.is_empty();
    findings.checks.extend(registration::checks(&found, machine));
    match client {
        Client::Claude => claude::examine(&files, &found, machine, &mut findings),
        Client::Codex => findings.checks.extend(codex::checks(&found, machine)),
        _ => findings.checks.extend(gemini::checks(&files, &found, machine)),
    }
    findings
}

fn slash_commands(client: Client, machine: &Machine) -> Option<Check> {
    if client == Client::Claude && plugin::enabled_in(machine).is_some() {
        return None;
    }
    let files = |for_project| commands::files(client, &places::folder(client, for_project, machine).ok()?).ok();
    let (users, projects) = (files(false)?, files(true)?);
    let is_due = |file: &commands::File| matches!(file.state, State::Missing | State::Outdated);
    let due = users.iter().zip(&projects).filter(|(user, project)| is_due(user) && is_due(project));
    let names = Some(commands::names(due.map(|(user, _)| user))).filter(|names| !names.is_empty())?;
    Some(Check::Note(format!("{} lacks the present {names}; `checkrein install` adds that", client.title())))
}
