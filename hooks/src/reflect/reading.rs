//! Reads the stores of several clients on all cores, and accounts for what could not be read.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::Serialize;

use crate::clients::client::Client;
use crate::history::listener::{Listener, Scope, SessionInfo, StampedTurn};
use crate::history::store::{HistoryStore, Source};
use crate::history::tally::Tally;
use crate::sys::os;
use crate::sys::terminal::{counted, warn};

/// Each thread may hold a line of many megabytes, and a disk feeds no more than this.
const MOST_THREADS: usize = 8;
/// As much as the hook has for parsing a command.
const STACK: usize = 8 << 20;
const MOST_ERRORS_SHOWN: usize = 5;

/// Reads one source, and keeps what it needs of it.
pub trait Collector: Listener {
    type Output: Send;
    fn finish(self) -> Self::Output;
}

/// How the reading of one client's store went.
#[derive(Serialize)]
pub struct Account {
    #[serde(rename = "harness")]
    pub client: &'static str,
    /// `found`, `absent`, or `unreadable` if there is something and none of it could be read.
    pub status: &'static str,
    pub paths: Vec<String>,
    pub variable: Option<&'static str>,
    pub bytes: u64,
    #[serde(flatten)]
    pub tally: Tally,
    /// For each file or folder that could not be read, its path and why.
    pub errors: Vec<String>,
}

pub fn read<C: Collector>(
    clients: &[&'static Client],
    scope: Scope,
    collector: impl Fn(&'static Client) -> C + Sync,
) -> io::Result<(Vec<C::Output>, Vec<Account>)> {
    let (mut sources, mut accounts) = (Vec::new(), Vec::new());
    // Two clients can be given one folder, and links can lead to one file twice.
    let mut files = HashSet::new();
    for &client in clients {
        let store = HistoryStore::of(client)?;
        let mut account = Account::of(&store);
        for source in store.sources(scope) {
            match source {
                Ok(source)
                    if source.path.metadata().is_ok_and(|file| !files.insert(os::file_id(&source.path, &file))) => {}
                Ok(source) => sources.push((accounts.len(), source)),
                Err(error) => account.errors.push(error.to_string()),
            }
        }
        accounts.push(account);
    }
    let style =
        ProgressStyle::with_template("Reading history {bar:30} {percent}% {decimal_bytes}/{decimal_total_bytes}");
    let bar = ProgressBar::new(sources.iter().map(|(_, source)| source.bytes).sum())
        .with_style(style.map_err(io::Error::other)?);
    bar.tick();
    let read_one = |(_, source): &(usize, Source)| {
        let mut shown = WithProgress { collector: collector(source.client), bar: &bar, unshown: 0, left: source.bytes };
        let result = source.read(scope, &mut shown);
        bar.inc(shown.left);
        (shown.collector.finish(), result)
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).build().map_err(io::Error::other)?;
    let (outputs, results): (_, Vec<_>) = pool.install(|| sources.par_iter().with_max_len(1).map(read_one).unzip());
    bar.finish_and_clear();
    sources.iter().zip(results).for_each(|((account, source), result)| accounts[*account].add(source, result));
    for account in &mut accounts {
        if account.tally.sessions == 0 && !account.errors.is_empty() {
            account.status = "unreadable";
        }
    }
    Ok((outputs, accounts))
}

/// Warns of what was skipped. It is an error if a store could not be read and no other had anything.
pub fn report<'a>(mut accounts: impl Iterator<Item = &'a Account> + Clone) -> io::Result<()> {
    for account in accounts.clone() {
        account.troubles().iter().for_each(|trouble| warn(format!("{}: {trouble}", account.client)));
    }
    if accounts.clone().all(|account| account.tally.sessions == 0) {
        if accounts.any(Account::is_unreadable) {
            return Err(io::Error::other("no history could be read"));
        }
        warn("no history was found; `checkrein reflect doctor` shows where it was looked for");
    }
    Ok(())
}

impl Account {
    fn of(store: &HistoryStore) -> Account {
        let present: Vec<&PathBuf> = store.places.iter().filter(|place| place.exists()).collect();
        let status = if present.is_empty() { "absent" } else { "found" };
        let shown = if present.is_empty() { store.places.iter().take(1).collect() } else { present };
        let paths = shown.iter().map(|path| path.display().to_string()).collect();
        let (client, variable) = (store.client.name, store.variable);
        Account { client, status, paths, variable, bytes: 0, tally: Tally::default(), errors: Vec::new() }
    }

    fn add(&mut self, source: &Source, result: io::Result<Tally>) {
        self.bytes += source.bytes;
        match result {
            Ok(tally) => {
                if tally.not_understood > 0 {
                    let sessions = counted(tally.not_understood, "session");
                    self.errors.push(format!("{}: the format is not understood ({sessions})", source.path.display()));
                }
                self.tally += tally;
            }
            Err(error) => self.errors.push(error.to_string()),
        }
    }

    pub fn is_unreadable(&self) -> bool {
        self.status == "unreadable"
    }

    pub fn troubles(&self) -> Vec<String> {
        let kinds = [
            (self.tally.torn_lines, "torn line"),
            (self.tally.unknown_records, "unknown record"),
            (self.errors.len(), "unreadable file"),
        ];
        let skipped: Vec<_> =
            kinds.iter().filter(|(count, _)| *count > 0).map(|(count, kind)| counted(*count, kind)).collect();
        let summary = match self.variable {
            Some(name) if self.status == "absent" => Some(format!("nothing is at the path in {name}")),
            _ => (!skipped.is_empty()).then(|| format!("skipped {}", skipped.join(", "))),
        };
        summary.into_iter().chain(self.errors.iter().take(MOST_ERRORS_SHOWN).cloned()).collect()
    }
}

/// Moves the bar while a collector reads.
struct WithProgress<'a, C> {
    collector: C,
    bar: &'a ProgressBar,
    unshown: u64,
    /// A compressed or growing file yields more than its size, which must not count.
    left: u64,
}

impl<C: Listener> Listener for WithProgress<'_, C> {
    fn turn(&mut self, turn: StampedTurn) {
        self.collector.turn(turn);
    }

    fn end_of_session(&mut self, session: &SessionInfo) {
        self.collector.end_of_session(session);
    }

    fn progress(&mut self, bytes: u64) {
        const STEP: u64 = 1 << 20;
        self.unshown += bytes;
        if self.unshown >= STEP {
            let step = std::mem::take(&mut self.unshown).min(self.left);
            self.left -= step;
            self.bar.inc(step);
        }
    }
}
