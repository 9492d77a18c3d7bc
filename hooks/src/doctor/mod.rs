//! Checks of everything that can silently leave a person unprotected.

pub mod check;
mod clients;
mod own_files;
pub mod registration;
pub mod script;
pub mod trial;

use crate::install::git_hook;
use crate::sys::machine::Machine;
use crate::sys::{dirs, os};
use check::{Check, problem};

pub fn checks(machine: &Machine) -> Vec<Check> {
    let filter = commit_filter();
    clients::checks(machine, filter.is_some()).into_iter().chain(filter).chain(own_files::checks(machine)).collect()
}

fn commit_filter() -> Option<Check> {
    let git_hook::Installed { path, program, is_runnable } = git_hook::installed()?;
    let path = path.display();
    Some(if !is_runnable {
        problem(format!("{path} is not executable, so git skips the commit message filter"), format!("chmod +x {path}"))
    } else if !os::is_executable(program.as_ref()) && dirs::find_program("checkrein").is_none() {
        problem(format!("{path} runs {program}, and that binary is missing"), "run `checkrein install git`")
    } else {
        Check::Fine(format!("git: the commit message filter is in {path}"))
    })
}
