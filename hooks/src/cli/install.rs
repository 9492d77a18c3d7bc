//! `checkrein install` and `checkrein uninstall`

use std::io;
use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser};

use super::common::exit_code;
use crate::clients::client::{Client, Setup};
use crate::clients::{self, DEFAULT};
use crate::install::plan::FilePlan;
use crate::install::{commands, git_hook};
use crate::policy::Policy;
use crate::sys::dirs;
use crate::sys::machine::Machine;
use crate::sys::terminal::{escape_block, escape_controls, say, warn};

#[derive(clap::Args)]
pub struct Arguments {
    /// With none, every client that is found
    #[arg(value_parser = targets())]
    targets: Vec<String>,
    /// Use this project's settings instead of your own
    #[arg(long)]
    project: bool,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

const GIT: &str = "git";

fn targets() -> PossibleValuesParser {
    let git = PossibleValue::new(GIT).help("The commit message filter, in this repository");
    let clients = clients::with_hooks().map(|(client, _)| PossibleValue::new(client.name).help(client.title));
    PossibleValuesParser::new(clients.chain([git]))
}

impl Arguments {
    fn names(&self, target: &str) -> bool {
        self.targets.iter().any(|named| named == target)
    }

    fn clients(&self, machine: &Machine) -> Vec<(&'static Client, &'static Setup)> {
        let is_found =
            |client: &Client| client.is_present() || client.folder(self.project, machine).is_ok_and(|it| it.is_dir());
        let is_chosen = |client| if self.targets.is_empty() { is_found(client) } else { self.names(client.name) };
        clients::with_hooks().filter(|(client, _)| is_chosen(client)).collect()
    }

    /// Whether it succeeded. One target's failure does not stop the others.
    fn carry_out(&self, plan: io::Result<FilePlan>) -> io::Result<bool> {
        match plan.and_then(|plan| if self.dry_run { Ok(plan) } else { plan.apply().map(|()| plan) }) {
            Ok(plan) if self.dry_run && !plan.changes.is_empty() => {
                for change in &plan.changes {
                    say!("{}", escape_block(&change.to_string(), ""));
                }
            }
            Ok(plan) if plan.summary.is_empty() => {}
            Ok(plan) => say!("{}", escape_block(&plan.summary, "")),
            Err(error) => {
                warn(error);
                return Ok(false);
            }
        }
        Ok(true)
    }
}

pub fn install(arguments: &Arguments) -> io::Result<ExitCode> {
    let (program, machine) = (dirs::own_path()?, Machine::at(None));
    let clients = arguments.clients(&machine);
    if clients.is_empty() && arguments.targets.is_empty() {
        let advice = format!("no client was found; name one, as in `checkrein install {}`", DEFAULT.name);
        return Err(io::Error::other(advice));
    }
    let (mut succeeded, mut has_registered) = (true, false);
    for (client, setup) in clients {
        if client.enabled_plugin(&machine).is_some() {
            let title = client.title;
            say!("{title} has the checkrein plugin. With an entry in its settings too, every hook runs twice.");
            if arguments.targets.is_empty() {
                continue;
            }
        }
        let folder = client.folder(arguments.project, &machine)?;
        let is_done = arguments.carry_out(setup.registrar.install(client, &folder, &program))?
            && arguments.carry_out(commands::install(client, setup, &folder))?;
        if let Some(next_step) = setup.next_step.filter(|_| is_done && !arguments.dry_run) {
            say!("{next_step}");
        }
        (succeeded, has_registered) = (succeeded && is_done, has_registered || is_done);
    }
    if arguments.names(GIT) {
        let is_done = arguments.carry_out(git_hook::install(&program))?;
        if is_done && !arguments.dry_run && Policy::load(machine.path(), &[]).graphs().is_empty() {
            say!(
                "No graph is in use yet, so messages stay as they are. Name one in config.toml, such as: kg = [\"attribution\"]"
            );
        }
        succeeded &= is_done;
    }
    if has_registered && !arguments.dry_run {
        if arguments.project {
            let program = escape_controls(&program);
            say!("The hook names {program}; if you commit the file, others need checkrein at that path.");
        }
        if dirs::find_program("checkrein").is_none() {
            say!("The slash commands need checkrein on your PATH, and it is not there yet.");
        }
        say!("Start a new session to use it. `checkrein doctor` checks that it works.");
    }
    Ok(exit_code(succeeded))
}

pub fn uninstall(arguments: &Arguments) -> io::Result<ExitCode> {
    let (machine, mut succeeded) = (Machine::at(None), true);
    let clients = arguments.clients(&machine);
    if clients.is_empty() && arguments.targets.is_empty() {
        say!("No client was found, so there is no hook to remove.");
    }
    for (client, setup) in clients {
        let folder = client.folder(arguments.project, &machine)?;
        succeeded &= arguments.carry_out(setup.registrar.uninstall(client, &folder))?
            && arguments.carry_out(commands::uninstall(client, setup, &folder))?;
        if let Some(plugin) = client.enabled_plugin(&machine) {
            say!("{} still has the checkrein plugin; `{}` removes it.", client.title, plugin.removal_command);
        }
    }
    if arguments.names(GIT) {
        succeeded &= arguments.carry_out(git_hook::uninstall())?;
    } else if git_hook::installed().is_some() {
        say!("This repository still has the commit message filter; `checkrein uninstall git` removes it.");
    }
    Ok(exit_code(succeeded))
}
