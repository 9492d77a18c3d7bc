//! Whether a client's settings would really have it call the hook, and heed it.

use std::path::PathBuf;

use super::{Check, problem, trial};
use crate::clients::Client;
use crate::install::entry::Entry;
use crate::install::settings::Settings;
use crate::install::slots::{self, Slot};
use crate::sys::machine::Machine;

pub struct Registration {
    pub client: Client,
    pub path: PathBuf,
    pub is_project: bool,
    pub entry: Entry,
}

pub fn reinstall(client: Client, is_project: bool) -> String {
    format!("run `checkrein install {}{}`", client.name(), if is_project { " --project" } else { "" })
}

impl Registration {
    pub fn all_in(settings: &Settings, is_project: bool) -> impl Iterator<Item = Registration> {
        let (client, path) = (settings.client, &settings.path);
        settings.our_entries().into_iter().map(move |entry| Registration {
            client,
            path: path.clone(),
            is_project,
            entry,
        })
    }

    fn reinstall(&self) -> String {
        reinstall(self.client, self.is_project)
    }
}

/// `found` is all of one client's. A fault that several events share is named once.
pub fn checks(found: &[Registration], machine: &Machine) -> Vec<Check> {
    let Some(first) = found.first() else { return Vec::new() };
    let (title, mut checks, mut sound) = (first.client.title(), Vec::new(), Vec::new());
    for slot in slots::of(first.client) {
        let serving: Vec<_> = found.iter().filter(|registration| registration.entry.serves(slot)).collect();
        let missing = || format!("the {} hook is not registered with {title}, so {}", slot.name(), slot.loss);
        let mut faults = Vec::from_iter(serving.is_empty().then(|| problem(missing(), first.reinstall())));
        let paths: Vec<_> = serving.iter().map(|registration| registration.path.clone()).collect();
        faults.extend(twice(first.client, &paths, serving.first().is_some_and(|it| it.is_project)));
        for registration in serving {
            match fault(registration, slot, machine) {
                Some(fault) => faults.push(fault),
                None if slot.is_guard() => checks.push(try_out(registration, machine)),
                None => {}
            }
        }
        if faults.is_empty() && !slot.is_guard() {
            sound.push(slot.name());
        }
        faults.retain(|fault| !checks.contains(fault));
        checks.extend(faults);
    }
    if !sound.is_empty() {
        checks.push(Check::Fine(format!("{title}: the hook is registered for {}", sound.join(", "))));
    }
    checks
}

pub fn twice(client: Client, paths: &[PathBuf], is_project: bool) -> Option<Check> {
    let [first, _, ..] = paths else { return None };
    let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let fix = if paths.iter().all(|other| other == first) {
        format!("{}, which keeps one", reinstall(client, is_project))
    } else {
        format!("keep one: run `checkrein uninstall {}`, with --project for the project's", client.name())
    };
    Some(problem(format!("the hook is registered twice, in {}", places.join(" and ")), fix))
}

fn fault(registration: &Registration, slot: &Slot, machine: &Machine) -> Option<Check> {
    let Registration { client, path, entry, .. } = registration;
    let cause = trial::missing_binary(*client, path, &entry.program()?, machine)
        .or_else(|| Some(format!("the {} hook is in {}, but {}", slot.name(), path.display(), entry.flaw(slot)?)))?;
    Some(problem(cause, registration.reinstall()))
}

fn try_out(registration: &Registration, machine: &Machine) -> Check {
    let Registration { client, path, is_project, entry } = registration;
    let program = entry.program().unwrap_or_default();
    trial::Hook { client: *client, path, is_project: *is_project, program: &program, command: &entry.command }
        .check(machine)
}
