//! `checkrein install` and `checkrein uninstall`

use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser};

use super::common::exit_code;
use crate::clients::client::{Client, Setup};
use crate::clients::{self, DEFAULT};
use crate::install::plan::FilePlan;
use crate::install::{commands, git_hook, portable};
use crate::policy::Policy;
use crate::sys::dirs;
use crate::sys::machine::Machine;
use crate::sys::terminal::{escape_block, say, warn};

#[derive(clap::Args)]
pub struct Arguments {
    /// With none, every client that is found
    #[arg(value_parser = targets())]
    targets: Vec<String>,
    /// Use this project's settings instead of your own. They name no path, so they can be committed
    #[arg(long)]
    project: bool,
    /// Have your own settings find checkrein on PATH, as a project's do, so that a hook in both runs once
    #[arg(long)]
    portable: bool,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

const GIT: &str = "git";

fn targets() -> PossibleValuesParser {
    let git = PossibleValue::new(GIT).help("The commit message filter, in this repository");
    let value = |client: &'static Client| PossibleValue::new(client.name).aliases(clients::served_by(client).skip(1));
    let clients = clients::with_hooks().map(|(client, _)| value(client).help(client.title));
    PossibleValuesParser::new(clients.chain([git]))
}

impl Arguments {
    fn names(&self, target: &str) -> bool {
        self.targets.iter().any(|named| named == target)
    }

    fn clients(&self, machine: &Machine) -> Vec<(&'static Client, &'static Setup)> {
        let is_used_in = |client, setup: &Setup, folder: &Path| match setup.shares_project_folder {
            true => setup.registrar.program(client, folder).is_some(),
            false => folder.is_dir(),
        };
        let is_found = |client: &'static Client, setup| {
            client.is_present() || client.folder(self.project, machine).is_ok_and(|it| is_used_in(client, setup, &it))
        };
        let is_named = |client| clients::served_by(client).any(|name| self.names(name));
        let is_chosen =
            |client, setup| if self.targets.is_empty() { is_found(client, setup) } else { is_named(client) };
        clients::with_hooks().filter(|(client, setup)| is_chosen(client, setup)).collect()
    }

    /// A hook that finds the binary on `PATH` stays that way for as long as it does find it.
    fn is_portable(&self, client: &'static Client, setup: &Setup, folder: &Path) -> bool {
        let was_portable = || setup.registrar.program(client, folder).as_deref() == Some(portable::PROGRAM);
        self.project || self.portable || (was_portable() && dirs::find_program(portable::PROGRAM).is_some())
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

/// Where npx, uvx and pnpm keep a package.
fn is_short_lived(program: &str) -> bool {
    program.split('/').any(|folder| matches!(folder, "_npx" | "archive-v0" | ".pnpm"))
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
        let named = if arguments.is_portable(client, setup, &folder) { portable::PROGRAM } else { &program };
        let is_done = arguments.carry_out(setup.registrar.install(client, &folder, named))?
            && arguments.carry_out(commands::install(client, setup, &folder))?;
        if let Some(next_step) = setup.next_step.filter(|_| is_done && !arguments.dry_run) {
            say!("{next_step}");
        }
        if is_done && !arguments.dry_run && runs_twice(client, setup, &machine) {
            let advice = portable::advice_on_twice(client);
            say!("{} has the hook in both your settings and the project's, so it runs twice: {advice}.", client.title);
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
            say!(
                "The files can be committed. A teammate without checkrein is told to install it, and can work meanwhile."
            );
        }
        if !arguments.project && is_short_lived(&program) {
            say!(
                "{program} is in a cache or a folder for this version, and the hook stops working when that goes. \
                 Install checkrein with `uv tool install` or `npm install -g`, and run `checkrein install` again."
            );
        }
        if dirs::find_program("checkrein").is_none() {
            let needy = if arguments.project || arguments.portable { "The hook and the" } else { "The" };
            say!("{needy} slash commands need checkrein on your PATH, and it is not there yet.");
        }
        say!("Start a new session to use it. `checkrein doctor` checks that it works.");
    }
    Ok(exit_code(succeeded))
}

fn runs_twice(client: &'static Client, setup: &Setup, machine: &Machine) -> bool {
    let (Ok(users), Ok(projects)) = (client.folder(false, machine), client.folder(true, machine)) else { return false };
    match [&users, &projects].map(|folder| setup.registrar.program(client, folder)) {
        [Some(own), Some(shared)] if users != projects => own != shared || !setup.registrar.runs_same_command_once(),
        _ => false,
    }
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
