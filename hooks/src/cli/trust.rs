//! `checkrein trust`

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use checkrein_engine::binary::rules::{Setting, Switch};
use checkrein_engine::{Guard, Level};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::common::exit_code;
use crate::policy::layer::{Layer, PROJECT_FOLDER};
use crate::policy::trust::{self, Pins, Trust};
use crate::policy::trusted_copy::TrustedCopy;
use crate::policy::{Policy, graphs};
use crate::sys::files::RealPath;
use crate::sys::machine::Machine;
use crate::sys::terminal::{confirm, escape_block, escape_controls, say, warn};

#[derive(clap::Args)]
pub struct Arguments {
    /// Show what would be trusted, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,
    /// Stop trusting this project, in all of its worktrees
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
            pins.revoke(layer)?;
            say!("{folder} is no longer trusted.");
            continue;
        }
        // Taken before the files are shown, so that an edit made while the person reads is not trusted.
        let (digest, copy) = (trust::digest(layer), TrustedCopy::of(layer));
        say!("{folder}");
        describe(layer, &guard)?;
        let trust = pins.trust_in(layer);
        if trust == Trust::Changed {
            show_changes(layer, &copy, &pins)?;
        }
        if trust == Trust::Current {
            say!("It is already trusted as it stands.");
            // The pin may be another worktree's, or from before copies were kept.
            if !arguments.dry_run && pins.has_digest(&digest) {
                copy.store(&digest)?;
                pins.pin(layer, digest)?;
            }
        } else if arguments.dry_run {
            say!("It is not trusted as it stands.");
        } else if arguments.yes || !io::stdin().is_terminal() || confirm("Trust these files as they are now?")? {
            copy.store(&digest)?;
            pins.pin(layer, digest)?;
            say!("Trusted. Any change to these files needs `checkrein trust` again.");
        } else {
            is_accepted = false;
        }
    }
    if !arguments.dry_run {
        TrustedCopy::remove_unpinned(&pins);
    }
    Ok(exit_code(is_accepted))
}

/// Against the files as they were trusted in this folder, or else last in another worktree.
fn show_changes(layer: &Layer, present: &TrustedCopy, pins: &Pins) -> io::Result<()> {
    let is_here = |folder: &str| layer.folder.real().is_ok_and(|real| real == Path::new(folder));
    let copies =
        pins.earlier(layer).into_iter().filter_map(|(folder, digest)| Some((folder, TrustedCopy::load(digest)?)));
    let Some((folder, earlier)) = copies.max_by_key(|(folder, copy)| (is_here(folder), copy.time)) else {
        say!("It has changed since you trusted it. There is no copy from then to compare it with.");
        return Ok(());
    };
    let day = Timestamp::from_millisecond(earlier.time).unwrap_or_default().to_zoned(TimeZone::system()).date();
    let place = if is_here(&folder) { String::new() } else { format!(" in {}", escape_controls(&folder)) };
    say!("Changed since you trusted it on {day}{place}:");
    for line in present.changes_since(&earlier) {
        say!("{}", escape_block(&line, "  "));
    }
    Ok(())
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
    let mut own = Guard::default();
    layer.compiled_rules(&mut Vec::new()).into_iter().for_each(|rules| own.rules_mut().add(rules));
    // All of them count, since a setting can switch on one that its pack leaves off.
    for (_, rule) in own.rules().list().into_iter().filter(|(source, _)| *source > 0) {
        own.rules_mut().configure(Setting { name: rule.id, is_pack: false, switch: Switch::On, is_untrusted: false });
    }
    lines.extend(own.rules().checks().iter().map(|check| format!("runs, as check {}: {}", check.id, check.when.run)));
    lines.extend(
        own.rules().notes().iter().map(|note| format!("tells the agent, as note {}: {}", note.id, note.when.say)),
    );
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
