//! Chooses the sessions and messages of the corpus.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;

use super::forks::Originals;
use super::reading::{self, Account};
use super::sessions::{Criteria, KeptSession, SessionCollector};
use super::spool::Spool;
use super::state::Marks;
use super::{lexicon, redacted, repository};
use crate::clients::client::Client;
use crate::history::listener::Scope;

/// Above this share of the sessions, findings say more about one repository than about the person.
const DOMINANT_PERCENT: usize = 50;

pub struct Selection {
    /// Oldest first, each with its repository.
    pub kept: Vec<(KeptSession, String)>,
    /// What `mark-reflected` will mark.
    pub marks: Marks,
    pub figures: Figures,
}

#[derive(Default, Serialize)]
pub struct Figures {
    pub sessions_seen: usize,
    pub sessions_kept: usize,
    pub sessions_reflected: usize,
    /// In all sessions seen, repeats included.
    pub typed_messages: usize,
    /// In the corpus.
    pub messages: usize,
    pub repeats_dropped: usize,
    pub fork_copies_dropped: usize,
    /// Most sessions first.
    pub repositories: Vec<Share>,
    #[serde(rename = "harnesses")]
    pub clients: Vec<ClientFigures>,
}

#[derive(Serialize)]
pub struct Share {
    pub repository: String,
    pub sessions: usize,
}

#[derive(Serialize)]
pub struct ClientFigures {
    #[serde(flatten)]
    pub account: Account,
    pub typed_messages: usize,
}

pub fn select(
    clients: &[&'static Client],
    marks: &Marks,
    min_signal: usize,
    spool: Option<&Spool>,
) -> io::Result<Selection> {
    let criteria = Criteria { lexicon: lexicon::load()?, templates: Default::default(), marks, min_signal, spool };
    let (found, accounts) = reading::read(clients, Scope::Typed, |client| SessionCollector::new(&criteria, client))?;
    let found = found.into_iter().collect::<io::Result<Vec<_>>>()?;
    let mut figures = Figures::default();
    for account in accounts {
        let own = found.iter().filter(|found| found.client.name == account.client);
        let typed_messages = own.map(|found| found.typed).sum();
        figures.sessions_seen += account.tally.sessions;
        figures.typed_messages += typed_messages;
        figures.clients.push(ClientFigures { account, typed_messages });
    }
    let mut selection = Selection { kept: Vec::new(), marks: Marks::new(), figures };
    selection.add(found.into_iter().flat_map(|found| found.candidates).collect(), min_signal);
    Ok(selection)
}

impl Selection {
    fn add(&mut self, mut candidates: Vec<KeptSession>, min_signal: usize) {
        // What has been read before is the original, and otherwise what is older.
        candidates.sort_by_key(|it| {
            let times =
                [it.sendings.first(), it.sendings.last()].map(|sending| sending.and_then(|sending| sending.time));
            (it.reflected == 0, it.session.is_fork, times)
        });
        let repositories = repository::names(candidates.iter().map(|candidate| &candidate.session));
        let (mut originals, mut shares) = (Originals::default(), BTreeMap::<String, usize>::new());
        let figures = &mut self.figures;
        for (mut candidate, repository) in candidates.into_iter().zip(repositories) {
            candidate.shared = originals.shared(&candidate, &repository);
            if candidate.reflected == candidate.sendings.len() {
                figures.sessions_reflected += 1;
                continue;
            }
            let shown = candidate.shown();
            figures.fork_copies_dropped += candidate.shared;
            // Copied corrections may make up a fork's number, but it needs one of its own.
            if shown.iter().any(|it| min_signal == 0 || candidate.messages[it.message].signals.is_corrective()) {
                self.marks.insert(candidate.mark);
                figures.messages += shown.len();
                figures.repeats_dropped += candidate.sendings.len() - candidate.shared - shown.len();
                *shares.entry(repository.clone()).or_default() += 1;
                self.kept.push((candidate, repository));
            } else if shown.is_empty() {
                self.marks.insert(candidate.mark);
            }
        }
        self.kept.sort_by_key(|(candidate, _)| candidate.sendings[candidate.shared].time);
        figures.sessions_kept = self.kept.len();
        let share = |(name, sessions): (String, _)| Share { repository: redacted(&name, 400), sessions };
        figures.repositories = shares.into_iter().map(share).collect();
        figures.repositories.sort_by_key(|share| std::cmp::Reverse(share.sessions));
    }
}

impl Figures {
    /// The repository that has most of the sessions, and its percentage.
    pub fn dominant(&self) -> Option<(&str, usize)> {
        let largest =
            self.repositories.first().filter(|it| it.sessions * 100 > self.sessions_kept * DOMINANT_PERCENT)?;
        Some((&largest.repository, largest.sessions * 100 / self.sessions_kept))
    }

    pub fn report_troubles(&self) -> io::Result<()> {
        reading::report(self.clients.iter().map(|typed| &typed.account))
    }
}
