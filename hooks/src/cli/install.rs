//! `checkrein install` and `checkrein uninstall`

use std::io;
use std::process::ExitCode;

use clap::ValueEnum;

use crate::client::Client;
use crate::install::{self, Plan, git_hook, hooks, places};
use crate::machine::Machine;
use crate::setup::Setup;
use crate::terminal::{harmless_block, say, warn};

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
    /// The commit message filter, in this repository
    Git,
}

pub fn install(arguments: &Arguments) -> io::Result<ExitCode> {
    let targets = match &arguments.targets[..] {
        [] if places::is_present(Client::Claude) => &[Target::Claude],
        [] => return Err(io::Error::other("no client was found; name one, as in `checkrein install claude`")),
        named => named,
    };
    let (program, machine) = (install::own_path()?, Machine::at(None));
    let plan = |target| match target {
        Target::Claude => {
            hooks::install(Client::Claude, &places::hook_file(Client::Claude, arguments.project, &machine)?, &program)
        }
        Target::Git => git_hook::install(&program),
    };
    let succeeded = carry_out(targets.iter().map(|target| plan(*target)), arguments.dry_run)?;
    if succeeded && !arguments.dry_run {
        if targets.contains(&Target::Claude) && arguments.project {
            say!("The entry names {program}; if you commit the file, others need checkrein at that path.");
        }
        if targets.contains(&Target::Git) && Setup::load(machine.path(), &[]).graphs().is_empty() {
            say!(
                "No graph is in use yet, so messages stay as they are. Name one in config.toml, such as: kg = [\"attribution\"]"
            );
        }
        if targets.contains(&Target::Claude) {
            say!("Start a new Claude Code session to use it. `checkrein doctor` checks that it works.");
        }
    }
    Ok(super::exit_code(succeeded))
}

pub fn uninstall(arguments: &Arguments) -> io::Result<ExitCode> {
    let targets = if arguments.targets.is_empty() { &[Target::Claude][..] } else { &arguments.targets };
    let plan = |target| match target {
        Target::Claude => {
            hooks::uninstall(Client::Claude, &places::hook_file(Client::Claude, arguments.project, &Machine::at(None))?)
        }
        Target::Git => git_hook::uninstall(),
    };
    let succeeded = carry_out(targets.iter().map(|target| plan(*target)), arguments.dry_run)?;
    if !targets.contains(&Target::Git) && git_hook::installed().is_some() {
        say!("This repository still has the commit message filter; `checkrein uninstall git` removes it.");
    }
    Ok(super::exit_code(succeeded))
}

/// One target's failure does not stop the others.
fn carry_out(plans: impl Iterator<Item = io::Result<Plan>>, dry_run: bool) -> io::Result<bool> {
    let mut succeeded = true;
    for plan in plans {
        match plan.and_then(|plan| if dry_run { Ok(plan) } else { plan.apply().map(|()| plan) }) {
            Ok(plan) if dry_run && !plan.steps.is_empty() => {
                for step in &plan.steps {
                    say!("{}", harmless_block(&step.to_string(), ""));
                }
            }
            Ok(plan) => say!("{}", harmless_block(&plan.summary, "")),
            Err(error) => {
                warn(error);
                succeeded = false;
            }
        }
    }
    Ok(succeeded)
}
