//! What a replay found, by rule.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;

use serde::{Serialize, Serializer};

use super::super::date;
use super::super::reading::Account;
use super::identity::Identity;
use crate::sys::terminal::{counted, escape_controls, say};

/// Strictest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reaction {
    Deny,
    Ask,
    Warn,
    Rewrite,
    Push,
}

#[derive(Clone, Copy)]
pub enum Occasion {
    Command,
    FileChange,
    /// A read or the like, which is noted only if a rule fires on it.
    OtherCall,
    Ending,
}

/// Something that the hook would have been called for.
pub struct PastEvent {
    pub kind: Occasion,
    pub identity: Identity,
    pub hits: Vec<RuleHit>,
}

pub struct RuleHit {
    pub decision: Reaction,
    pub rule: String,
    /// False if the hook would have passed it on finding nothing to lose in the repository.
    pub is_certain: bool,
    pub example: Example,
}

/// Redacted and short.
#[derive(Default, Serialize)]
pub struct Example {
    pub text: String,
    /// The part of a command that the rule fired on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewritten: Option<String>,
    #[serde(rename = "harness")]
    pub client: &'static str,
    pub session: String,
    #[serde(rename = "date", serialize_with = "as_date")]
    pub time: Option<i64>,
}

#[derive(Default, Serialize)]
pub struct Report {
    sessions: usize,
    commands: usize,
    file_changes: usize,
    turn_endings: usize,
    /// Each call counts once in these four, at its strictest.
    denied: usize,
    asked: usize,
    depends_on_repository: usize,
    warned: usize,
    rewritten: usize,
    pushed: usize,
    rules: Vec<RuleCount>,
    candidates_never_fired: Vec<String>,
    #[serde(rename = "harnesses")]
    clients: Vec<Account>,
    #[serde(skip)]
    most_examples: usize,
}

#[derive(Serialize)]
struct RuleCount {
    rule: String,
    decision: Reaction,
    certain: bool,
    candidate: bool,
    count: usize,
    #[serde(serialize_with = "as_count")]
    sessions: BTreeSet<String>,
    /// The latest, each text once.
    examples: Vec<Example>,
}

fn as_date<S: Serializer>(time: &Option<i64>, serializer: S) -> Result<S::Ok, S::Error> {
    date(*time).serialize(serializer)
}

fn as_count<S: Serializer>(set: &BTreeSet<String>, serializer: S) -> Result<S::Ok, S::Error> {
    set.len().serialize(serializer)
}

impl RuleHit {
    pub fn new(decision: Reaction, rule: &str, example: Example) -> RuleHit {
        RuleHit { decision, rule: rule.to_owned(), is_certain: true, example }
    }
}

impl Example {
    pub fn of(text: String) -> Example {
        Example { text, ..Example::default() }
    }
}

impl Report {
    pub fn new(clients: Vec<Account>, candidates: &[String], most_examples: usize) -> Report {
        let sessions = clients.iter().map(|account| account.tally.sessions).sum();
        Report { sessions, clients, candidates_never_fired: candidates.to_vec(), most_examples, ..Report::default() }
    }

    pub fn add(&mut self, PastEvent { kind, hits, .. }: PastEvent) {
        match kind {
            Occasion::Command => self.commands += 1,
            Occasion::FileChange => self.file_changes += 1,
            Occasion::OtherCall => {}
            Occasion::Ending => self.turn_endings += 1,
        }
        let has =
            |decision, is_certain| hits.iter().any(|hit| (hit.decision, hit.is_certain) == (decision, is_certain));
        if has(Reaction::Deny, true) {
            self.denied += 1;
        } else if has(Reaction::Ask, true) {
            self.asked += 1;
        } else if has(Reaction::Deny, false) || has(Reaction::Ask, false) {
            self.depends_on_repository += 1;
        } else if has(Reaction::Warn, true) {
            self.warned += 1;
        }
        self.rewritten += usize::from(has(Reaction::Rewrite, true));
        self.pushed += usize::from(has(Reaction::Push, true));
        hits.into_iter().for_each(|hit| self.add_hit(hit));
    }

    fn add_hit(&mut self, RuleHit { decision, rule, is_certain: certain, example }: RuleHit) {
        let is_row = |row: &RuleCount| (&row.rule, row.decision, row.certain) == (&rule, decision, certain);
        let place = self.rules.iter().position(is_row).unwrap_or_else(|| {
            let candidate = self.candidates_never_fired.contains(&rule);
            let (sessions, examples) = Default::default();
            self.rules.push(RuleCount { rule, decision, certain, candidate, count: 0, sessions, examples });
            self.rules.len() - 1
        });
        let row = &mut self.rules[place];
        row.count += 1;
        row.sessions.insert(example.session.clone());
        if !row.examples.iter().any(|shown| shown.text == example.text && shown.time >= example.time) {
            row.examples.retain(|shown| shown.text != example.text);
            row.examples.insert(row.examples.partition_point(|shown| shown.time >= example.time), example);
            row.examples.truncate(self.most_examples);
        }
    }

    pub fn sorted(mut self) -> Report {
        self.rules.sort_by_cached_key(|row| (!row.certain, row.decision, Reverse(row.count), row.rule.clone()));
        self.candidates_never_fired.retain(|name| !self.rules.iter().any(|row| row.rule == *name));
        self
    }

    /// `is_installed` is whether any client has the hook.
    pub fn print(&self, is_installed: bool) -> io::Result<()> {
        say!(
            "Replayed {}, {} and {} from {}. Nothing was run.\n",
            counted(self.commands, "command"),
            counted(self.file_changes, "file change"),
            counted(self.turn_endings, "turn ending"),
            counted(self.sessions, "session"),
        );
        let (calls, stopped) = (self.commands + self.file_changes, self.denied + self.asked);
        say!("Stopped    {}: {} denied, {} put to you", rate(stopped, calls, "call"), self.denied, self.asked);
        if self.depends_on_repository > 0 {
            say!("           and up to {} more, if the repository had something to lose", self.depends_on_repository);
        }
        say!("Warned     {}", counted(self.warned, "time"));
        say!("Rewritten  {}", rate(self.rewritten, self.commands, "command"));
        say!("Pushed on  {}", rate(self.pushed, self.turn_endings, "turn ending"));
        for rows in self.rules.chunk_by(|a, b| (a.certain, a.decision) == (b.certain, b.decision)) {
            let heading = match rows[0].decision {
                Reaction::Deny => "Denied",
                Reaction::Ask => "Put to you",
                Reaction::Warn => "Warned",
                Reaction::Rewrite => "Rewritten",
                Reaction::Push => "Pushed on",
            };
            let caveat = ", but only if the repository had something to lose that day";
            say!("\n{heading}{}", if rows[0].certain { "" } else { caveat });
            rows.iter().try_for_each(RuleCount::print)?;
        }
        if !self.candidates_never_fired.is_empty() {
            say!("\nCandidates that never fired: {}", escape_controls(&self.candidates_never_fired.join(", ")));
        }
        say!("\nThe files of that day are unknown, so deleting or overwriting uncommitted work is not counted.");
        say!("\nNext: {}", escape_controls(&self.next_step(is_installed)));
        Ok(())
    }

    fn next_step(&self, is_installed: bool) -> String {
        let stops = self.rules.iter().filter(|row| row.certain && row.decision <= Reaction::Ask);
        if self.commands + self.file_changes + self.turn_endings == 0 {
            "there was nothing to replay. `checkrein reflect doctor` shows where it looked.".to_owned()
        } else if let Some(name) = self.candidates_never_fired.first() {
            format!(
                "if {name} should have fired, try it with `checkrein rules test FILE` or `checkrein explain --kg G`."
            )
        } else if self.rules.iter().any(|row| row.candidate) {
            "if the examples are right, put the rules into .checkrein/rules/ or ~/.config/checkrein/rules/, and name \
             the graphs under `kg` in config.toml."
                .to_owned()
        } else if !is_installed {
            "`checkrein install` puts these rules in force.".to_owned()
        } else if let Some(RuleCount { rule, .. }) = stops.max_by_key(|row| row.count) {
            format!(
                "`checkrein rules show {rule}` explains the rule that stopped most. config.toml can change its level."
            )
        } else {
            "the `reflect` slash command drafts rules from the corrections that you made in these sessions.".to_owned()
        }
    }
}

impl RuleCount {
    fn print(&self) -> io::Result<()> {
        let origin = if self.candidate { " (candidate)" } else { "" };
        let (times, sessions) = (counted(self.count, "time"), counted(self.sessions.len(), "session"));
        say!("  {}{origin}: {times} in {sessions}", escape_controls(&self.rule));
        for Example { text, matched, rewritten, client, session, time } in &self.examples {
            say!("    {}", escape_controls(matched.as_ref().unwrap_or(text)));
            if matched.as_ref().is_some_and(|matched| matched != text.trim()) {
                say!("      in: {}", escape_controls(text));
            }
            if let Some(rewritten) = rewritten {
                say!("    → {}", escape_controls(rewritten));
            }
            say!("      {}, {client} {}", date(*time).as_deref().unwrap_or("undated"), escape_controls(session));
        }
        Ok(())
    }
}

fn rate(count: usize, total: usize, noun: &str) -> String {
    let one_in = (total + count / 2).checked_div(count).unwrap_or(0);
    let share = if one_in >= 10 { format!(" (1 in {one_in})") } else { String::new() };
    format!("{count} of {}{share}", counted(total, noun))
}
