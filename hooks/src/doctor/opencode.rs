//! Our plugin for opencode.

use std::path::Path;

use super::clients::Findings;
use super::registration::{reinstall, twice};
use super::{Check, problem, trial};
use crate::clients::Client;
use crate::install::places;
use crate::install::shim::Shim;
use crate::install::stamp::State;
use crate::sys::machine::Machine;

pub fn examine(machine: &Machine) -> Findings {
    let (mut paths, mut checks) = (Vec::new(), Vec::new());
    for (path, is_project) in places::settings_files(Client::Opencode, machine) {
        match Shim::load(&path) {
            Ok(shim) if shim.state == State::Missing => continue,
            Ok(shim) => checks.push(check(&shim, &path, is_project, machine)),
            Err(error) => checks.push(problem(error, "make the file readable")),
        }
        paths.push(path);
    }
    checks.extend(twice(Client::Opencode, &paths, false));
    Findings { is_set_up: !paths.is_empty(), checks }
}

fn check(shim: &Shim, path: &Path, is_project: bool, machine: &Machine) -> Check {
    let (client, shown) = (Client::Opencode, path.display());
    let fix = reinstall(client, is_project);
    let (State::Current | State::Outdated, Some(program)) = (&shim.state, shim.command.first()) else {
        let cause = format!("{shown} was edited, and opencode skips a broken plugin without a word");
        return problem(cause, format!("move it away, and {fix}"));
    };
    if let Some(cause) = trial::missing_binary(client, path, program, machine) {
        problem(cause, fix)
    } else if shim.state == State::Outdated {
        problem(format!("{shown} is from another version of checkrein"), fix)
    } else {
        trial::Hook { client, path, is_project, program, command: &shell_words::join(&shim.command) }.check(machine)
    }
}
