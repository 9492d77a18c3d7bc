//! Runs a policy over the history, by the hook's own code, and runs nothing else.

mod identity;
mod past_host;
mod player;
mod policy;
pub mod report;
mod settings;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use super::reading;
use crate::clients::client::Client;
use crate::history::listener::Scope;
use crate::sys::terminal::warn;
use identity::SeenEvents;
use player::Player;
use policy::Candidates;
use report::Report;

pub fn run(
    clients: &[&'static Client],
    rule_files: &[PathBuf],
    graphs: &[String],
    examples: usize,
) -> io::Result<Report> {
    let candidates = Candidates::load(rule_files, graphs)?;
    let (played, accounts) = reading::read(clients, Scope::Everything, |client| Player::new(client, &candidates))?;
    reading::report(accounts.iter())?;
    let problems: BTreeSet<_> = played.iter().flat_map(|played| &played.problems).collect();
    problems.into_iter().for_each(warn);

    let mut report = Report::new(accounts, &candidates.names(), examples);
    // A fork holds copies of what its parent did, which happened only once.
    let mut seen = SeenEvents::default();
    let mut later = Vec::new();
    for event in played.into_iter().flat_map(|played| played.events) {
        if event.identity.goes_by_past {
            later.push(event);
        } else if seen.is_new(&event.identity) {
            report.add(event);
        }
    }
    later.into_iter().filter(|event| seen.is_new(&event.identity)).for_each(|event| report.add(event));
    Ok(report.sorted())
}
