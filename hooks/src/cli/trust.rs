//! `checkrein trust`

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use checkrein_engine::{Guard, Level};

use super::common::exit_code;
use crate::policy::layer::{Layer, PROJECT_FOLDER};
use crate::policy::trust::{self, Pins, Trust};
use crate::policy::{Policy, graphs};
use crate::sys::machine::Machine;
use crate::sys::terminal::{confirm, escape_controls, say, warn};

#[derive(clap::Args)]
pub struct Arguments {
    /// Show what would be trusted, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,
    /// Stop trusting this project
    #[arg(long, conflicts_with_all = ["dry_run", "yes"])]
    revoke: bool,
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let machine = Machine::at(None);
    let mut policy = Policy::untrusting(machine.path());
    if !policy.layers.iter().any(|layer| layer.is_project) {
        return Err(io::Error::other(format!(
            "there is no {PROJECT_FOLDER} folder here or above, so nothing to trust"
        )));
    }
    let mut pins = Pins::load()?;
    let guard = policy.guard().clone();
    policy.problems.iter().for_each(warn);
    let mut is_accepted = true;
    for layer in policy.layers.iter().filter(|layer| layer.is_project) {
        let folder = escape_controls(&layer.folder.to_string_lossy());
        if arguments.revoke {
            pins.pin(layer, None)?;
            say!("{folder} is no longer trusted.");
            continue;
        }
        // Taken before the files are shown, so that an edit made while the person reads is not trusted.
        let digest = trust::digest(layer);
        say!("{folder}");
        describe(layer, &guard)?;
        if pins.trust_in(layer) == Trust::Current {
            say!("It is already trusted as it stands.");
        } else if arguments.dry_run {
            say!("It is not trusted as it stands.");
        } else if arguments.yes || !io::stdin().is_terminal() || confirm("Trust these files as they are now?")? {
            pins.pin(layer, Some(digest))?;
            say!("Trusted. Any change to these files needs `checkrein trust` again.");
        } else {
            is_accepted = false;
        }
    }
    Ok(exit_code(is_accepted))
}

fn describe(layer: &Layer, untrusted: &Guard) -> io::Result<()> {
    let name = |level: Option<Level>| level.map_or("off".to_owned(), |level| level.to_string());
    let mut trusted = untrusted.clone();
    layer.config.settings.iter().for_each(|(setting, _)| trusted.rules_mut().configure(setting.clone()));
    let mut lines = Vec::new();
    for (_, rule) in untrusted.rules().list() {
        let (before, after) = (untrusted.rules().level(&rule), trusted.rules().level(&rule));
        if after < before {
            lines.push(format!("loosens {}: {} -> {}", rule.id, name(before), name(after)));
        }
    }
    lines.extend(layer.config.judge.map(|mode| format!("sets the stop judge to {mode:?}").to_lowercase()));
    let (graph, trouble) = graphs::read(&layer.graphs());
    trouble.problems.iter().for_each(warn);
    for concept in graph.concepts() {
        let (scope, replacement) = super::kg::scope_and_replacement(concept);
        lines.extend(
            (!concept.synonyms.is_empty())
                .then(|| format!("rewrites ({scope}) {} -> {replacement}", concept.synonyms.join(", "))),
        );
        lines.extend(concept.dropped_lines.iter().map(|pattern| format!("drops lines like {pattern}")));
    }
    if lines.is_empty() {
        lines.push("loosens no rule and rewrites nothing".to_owned());
    }
    for line in lines {
        say!("  {}", escape_controls(&line));
    }
    Ok(())
}
