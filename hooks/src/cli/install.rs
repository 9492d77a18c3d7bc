//! `checkrein install` and `checkrein uninstall`

use std::io;
use std::process::ExitCode;

use clap::ValueEnum;

use crate::clients::Client;
use crate::install::{self, Plan, commands, git_hook, hooks, places, plugin, shim};
use crate::policy::Policy;
use crate::sys::dirs;
use crate::sys::machine::Machine;
use crate::sys::terminal::{escape_block, escape_controls, say, warn};

#[derive(clap::Args)]
pub struct Arguments {
    /// With none, every client that is found
    #[arg(value_enum)]
    targets: Vec<Target>,
    /// Use this project's settings instead of your own
    #[arg(long)]
    project: bool,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Target {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
    /// opencode
    Opencode,
    /// The commit message filter, in this repository
    Git,
}

impl Arguments {
    fn clients(&self, machine: &Machine) -> Vec<Client> {
        let is_named =
            |client: Client| Target::from_str(client.name(), false).is_ok_and(|it| self.targets.contains(&it));
        let is_found = |client| {
            places::is_present(client) || places::folder(client, self.project, machine).is_ok_and(|it| it.is_dir())
        };
        let is_chosen = |client: &Client| if self.targets.is_empty() { is_found(*client) } else { is_named(*client) };
        Client::ALL.into_iter().filter(is_chosen).collect()
    }

    /// Whether it succeeded. One target's failure does not stop the others.
    fn carry_out(&self, plan: io::Result<Plan>) -> io::Result<bool> {
        match plan.and_then(|plan| if self.dry_run { Ok(plan) } else { plan.apply().map(|()| plan) }) {
            Ok(plan) if self.dry_run && !plan.steps.is_empty() => {
                for step in &plan.steps {
                    say!("{}", escape_block(&step.to_string(), ""));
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
    let (program, machine) = (install::own_path()?, Machine::at(None));
    let clients = arguments.clients(&machine);
    if clients.is_empty() && arguments.targets.is_empty() {
        return Err(io::Error::other("no client was found; name one, as in `checkrein install claude`"));
    }
    let (mut succeeded, mut has_registered) = (true, false);
    for client in clients {
        if client == Client::Claude && plugin::enabled_in(&machine).is_some() {
            say!("Claude Code has the checkrein plugin. With an entry in its settings too, every hook runs twice.");
            if arguments.targets.is_empty() {
                continue;
            }
        }
        let (folder, path) = (
            places::folder(client, arguments.project, &machine)?,
            places::hook_file(client, arguments.project, &machine)?,
        );
        let hook = if client == Client::Opencode {
            shim::install(&path, &program)
        } else {
            hooks::install(client, &path, &program)
        };
        let is_done = arguments.carry_out(hook)? && arguments.carry_out(commands::install(client, &folder))?;
        if is_done && client == Client::Codex && !arguments.dry_run {
            say!("Codex CLI skips a new or changed hook until you trust it: start `codex`, and review it with /hooks.");
        }
        (succeeded, has_registered) = (succeeded && is_done, has_registered || is_done);
    }
    if arguments.targets.contains(&Target::Git) {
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
                "The hook names {}; if you commit the file, others need checkrein at that path.",
                escape_controls(&program)
            );
        }
        if dirs::find_program("checkrein").is_none() {
            say!("The slash commands need checkrein on your PATH, and it is not there yet.");
        }
        say!("Start a new session to use it. `checkrein doctor` checks that it works.");
    }
    Ok(super::exit_code(succeeded))
}

pub fn uninstall(arguments: &Arguments) -> io::Result<ExitCode> {
    let (machine, mut succeeded) = (Machine::at(None), true);
    let clients = arguments.clients(&machine);
    if clients.is_empty() && arguments.targets.is_empty() {
        say!("No client was found, so there is no hook to remove.");
    }
    for client in clients {
        let (folder, path) = (
            places::folder(client, arguments.project, &machine)?,
            places::hook_file(client, arguments.project, &machine)?,
        );
        let hook =
            if client == Client::Opencode { shim::uninstall(&path, &folder) } else { hooks::uninstall(client, &path) };
        succeeded &= arguments.carry_out(hook)? && arguments.carry_out(commands::uninstall(client, &folder))?;
        if client == Client::Claude && plugin::enabled_in(&machine).is_some() {
            say!("Claude Code still has the checkrein plugin; `claude plugin uninstall checkrein` removes it.");
        }
    }
    if arguments.targets.contains(&Target::Git) {
        succeeded &= arguments.carry_out(git_hook::uninstall())?;
    } else if git_hook::installed().is_some() {
        say!("This repository still has the commit message filter; `checkrein uninstall git` removes it.");
    }
    Ok(super::exit_code(succeeded))
}
