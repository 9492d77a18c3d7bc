//! `checkrein kg`, and Terraphim's `graph`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::process::ExitCode;

use checkrein_engine::binary::graphs::{Concept, Scope};
use checkrein_engine::{Graph, Host};

use super::common::{Graphs, exit_code, report};
use crate::policy::graphs;
use crate::sys::machine::Machine;
use crate::sys::terminal::{counted, escape_controls, say, warn};

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// List each concept in use, with its scope, synonyms and source
    List(Selection),
    /// Find clashing synonyms, concepts with none, and rewrites to programs that are not installed
    Check(Selection),
}

#[derive(clap::Args)]
pub struct Selection {
    #[command(flatten)]
    graphs: Graphs,
}

#[derive(clap::Args)]
pub struct Names {
    #[command(flatten)]
    graphs: Graphs,
    #[arg(long, default_value_t = 50)]
    top_k: usize,
    #[arg(long)]
    role: Option<String>,
    #[arg(long)]
    pinned: bool,
}

pub fn scope_and_replacement(concept: &Concept) -> (&'static str, &str) {
    match concept.scope {
        Scope::Text => ("text", &concept.text),
        Scope::Command => ("command", &concept.command),
        Scope::Both => ("text, command", &concept.command),
        Scope::Unstated if concept.synonyms.is_empty() => ("text", &concept.text),
        Scope::Unstated => ("text, and command if installed", &concept.text),
    }
}

fn program(concept: &Concept) -> &str {
    concept.command.split(' ').next().unwrap_or_default()
}

/// The scope that a concept has on this machine.
fn scope_here(concept: &Concept, machine: &Machine) -> Scope {
    match concept.scope {
        Scope::Unstated if machine.has_program(program(concept)) => Scope::Both,
        Scope::Unstated => Scope::Text,
        stated => stated,
    }
}

pub fn run(action: &Subcommand) -> io::Result<ExitCode> {
    let (Subcommand::List(selection) | Subcommand::Check(selection)) = action;
    let machine = Machine::at(None);
    let policy = selection.graphs.policy(&machine);
    report(&policy);
    let names = policy.graphs();
    if names.is_empty() {
        say!("No graph is in use. The starter graphs are: {}. Try one with --kg.", Graph::starters().join(", "));
        return Ok(ExitCode::SUCCESS);
    }
    let (graph, trouble) = graphs::read(&names);
    let concepts: Vec<Concept> = graph
        .concepts()
        .iter()
        .map(|concept| Concept { scope: scope_here(concept, &machine), ..concept.clone() })
        .collect();
    if matches!(action, Subcommand::List(_)) {
        trouble.problems.iter().for_each(warn);
        for concept in &concepts {
            let (scope, replacement) = scope_and_replacement(concept);
            let dropped = concept.dropped_lines.iter().map(|line| format!("(drops) {line}"));
            let terms = concept.synonyms.iter().cloned().chain(dropped).collect::<Vec<_>>().join(", ");
            let terms = if concept.only_suggests { format!("(suggested for) {terms}") } else { terms };
            say!("{}", escape_controls(&format!("{replacement}  [{scope}]  <- {terms}  ({})", concept.source)));
        }
        return Ok(exit_code(!trouble.lost_a_graph));
    }
    let mut findings = trouble.problems;
    findings.extend(clashes(&concepts));
    findings.extend(concepts.iter().filter_map(|concept| fault(concept, &machine)));
    findings.extend(concepts.is_empty().then(|| "the graphs in use hold no concept".to_owned()));
    for finding in &findings {
        say!("{}", escape_controls(finding));
    }
    say!("{}, {}", counted(concepts.len(), "concept"), counted(findings.len(), "problem"));
    Ok(exit_code(findings.is_empty()))
}

fn fault(concept: &Concept, machine: &Machine) -> Option<String> {
    if concept.synonyms.is_empty() && concept.dropped_lines.is_empty() {
        return Some(format!("{}: `{}` has no synonyms, so it replaces nothing", concept.source, concept.text));
    }
    let Concept { source, command, .. } = concept;
    let missing = graphs::missing_program(concept, machine)?;
    Some(format!("{source}: commands are rewritten to `{command}`, but `{missing}` is not installed"))
}

fn clashes(concepts: &[Concept]) -> BTreeSet<String> {
    let mut claims = BTreeMap::<(bool, String), Vec<&Concept>>::new();
    for concept in concepts {
        for synonym in &concept.synonyms {
            let as_text = (concept.scope != Scope::Command).then(|| (false, synonym.to_lowercase()));
            let as_command = (concept.scope != Scope::Text).then(|| (true, synonym.clone()));
            as_text.into_iter().chain(as_command).for_each(|key| claims.entry(key).or_default().push(concept));
        }
    }
    let described = |((_, synonym), claimants): ((bool, String), Vec<&Concept>)| {
        let (winner, others) = claimants.split_last()?;
        let losers: BTreeSet<_> = others
            .iter()
            .filter(|other| other.text != winner.text)
            .map(|other| format!("`{}` ({})", other.text, other.source))
            .collect();
        let losers = Some(losers.into_iter().collect::<Vec<_>>().join(", ")).filter(|losers| !losers.is_empty())?;
        Some(format!(
            "clash: `{synonym}` becomes `{}` ({}), which is read last, and not {losers}",
            winner.text, winner.source
        ))
    };
    claims.into_iter().filter_map(described).collect()
}

pub fn names(arguments: &Names) -> io::Result<ExitCode> {
    let policy = arguments.graphs.policy(&Machine::at(None));
    let (graph, trouble) = graphs::read(&graphs::or_terraphims(policy.graphs()));
    report(&policy);
    trouble.problems.iter().for_each(warn);
    for concept in graph.concepts().iter().filter(|concept| !concept.synonyms.is_empty()).take(arguments.top_k) {
        say!("{}", escape_controls(&concept.text));
    }
    Ok(exit_code(!trouble.lost_a_graph))
}
