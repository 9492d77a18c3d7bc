//! Puts each call and each end of a turn to the policy.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use checkrein_engine::binary::stop::{self, Cause, Entry};
use checkrein_engine::{Action, Command, Host, Level, ToolCall, Verdict};

use super::super::reading::Collector;
use super::super::{redacted, redacted_prose};
use super::identity::Identities;
use super::past_host::PastHost;
use super::policy::{Candidates, rule_name, weighs_evidence};
use super::report::{Example, Occasion, PastEvent, Reaction, RuleHit};
use super::settings;
use crate::clients::client::Client;
use crate::ending::Ending;
use crate::history::listener::{Listener, SessionInfo, Stamp, StampedTurn};
use crate::policy::review::{self, Review};
use crate::policy::{Policy, graphs};
use crate::sys::machine::Machine;

const LONGEST_EXAMPLE: usize = 200;
const MOST_PAST_CALLS: usize = 1000;

#[derive(Default)]
pub struct Played {
    pub events: Vec<PastEvent>,
    /// Of the configuration, which the hook would have reported too.
    pub problems: BTreeSet<String>,
}

pub struct Player<'a> {
    client: &'static Client,
    candidates: &'a Candidates<'a>,
    places: HashMap<PathBuf, WorkFolder>,
    last_typed: Option<Entry>,
    /// The session's latest calls, for the gates that are before one.
    past: Vec<Entry>,
    identities: Identities,
    played: Played,
}

/// A folder that the session worked in.
struct WorkFolder {
    host: PastHost,
    policy: Policy,
}

impl<'a> Player<'a> {
    pub fn new(client: &'static Client, candidates: &'a Candidates<'a>) -> Self {
        let (places, identities, played) = Default::default();
        Player { client, candidates, places, last_typed: None, past: Vec::new(), identities, played }
    }

    fn place(&mut self, session: &SessionInfo, folder: Option<&str>) -> &mut WorkFolder {
        let opened = session
            .folder
            .as_deref()
            .map(Path::new)
            .filter(|it| it.has_root())
            .unwrap_or(Path::new("/unknown/project"));
        self.places.entry(opened.join(folder.unwrap_or(""))).or_insert_with_key(|folder| WorkFolder {
            host: PastHost::new(opened, folder),
            policy: self.candidates.policy(folder),
        })
    }

    fn record(&mut self, kind: Occasion, text: &str, mut hits: Vec<RuleHit>, session: &SessionInfo, stamp: &Stamp) {
        let identity = self.identities.next(self.client, session, stamp, text);
        for RuleHit { example, decision, .. } in &mut hits {
            if *decision == Reaction::Ask && !self.client.can.ask {
                *decision = Reaction::Deny;
            }
            (example.client, example.time) = (self.client.name, stamp.time);
            example.session = redacted(&session.id, LONGEST_EXAMPLE);
        }
        self.played.events.push(PastEvent { kind, identity, hits });
    }

    /// Judges a call, and remembers it. Returns false if only git could tell what it runs.
    fn play(&mut self, record: &stop::CallRecord, session: &SessionInfo, stamp: &Stamp) -> bool {
        let mut past = std::mem::take(&mut self.past);
        let is_plain = self.call(&record.call, &past, session, stamp);
        if self.places.values_mut().any(|place| place.policy.guard().rules().has_gates()) {
            past.drain(..past.len().saturating_sub(MOST_PAST_CALLS));
            past.push(Entry::Call(record.clone()));
        }
        self.past = past;
        is_plain
    }

    fn call(&mut self, call: &ToolCall, past: &[Entry], session: &SessionInfo, stamp: &Stamp) -> bool {
        let candidates = self.candidates;
        match &call.action {
            Action::Shell { command: text, folder } => {
                let WorkFolder { host, policy } = self.place(session, folder.as_deref());
                let command = Command::written_in(call.syntax, text, host).with_input(&call.input);
                let is_plain = !host.take_was_asked_git();
                let mut hits = hits(&command, past, host, policy, candidates);
                settings::drop_needless_ask(&mut hits, call, host, policy);
                self.record(Occasion::Command, text, hits, session, stamp);
                return is_plain;
            }
            Action::Files(operations) if call.changes_files() => {
                for on_one_file in operations.chunk_by(|a, b| a.paths().eq(b.paths())) {
                    let WorkFolder { host, policy } = self.place(session, None);
                    let alone = ToolCall::new(&call.name, Action::Files(on_one_file.to_vec()));
                    let mut verdict = policy.judge_call(&alone, host);
                    hold(&mut verdict, &alone, past, host, policy);
                    let mut hits = rule_hits(&verdict, &alone.to_string(), host, policy, candidates);
                    settings::drop_needless_ask(&mut hits, &alone, host, policy);
                    let path = on_one_file[0].paths().next().unwrap_or_default();
                    self.record(Occasion::FileChange, path, hits, session, stamp);
                }
            }
            _ => {
                let WorkFolder { host, policy } = self.place(session, None);
                let mut verdict = policy.judge_call(call, host);
                hold(&mut verdict, call, past, host, policy);
                let hits = rule_hits(&verdict, &call.to_string(), host, policy, candidates);
                if !hits.is_empty() {
                    self.record(Occasion::OtherCall, &call.to_string(), hits, session, stamp);
                }
            }
        }
        true
    }

    /// Judges the stop at the end of `entries`, if the agent stopped there and was not cut short.
    fn ending(&mut self, entries: &[Entry], session: &SessionInfo, stamp: &Stamp) {
        let turn = stop::Turn::recorded(entries);
        let Some(words) = turn.last_words() else { return };
        let WorkFolder { host, policy } = self.place(session, None);
        let unmet_gates = turn.unmet_gates(policy.guard(), host);
        let machine = Machine::at(Some(host.folder()));
        let ending = Ending { turn: &turn, machine: &machine, mode: policy.judge_mode(), unmet_gates };
        let Ok(ruling) = ending.rule(None) else { return };
        let hit = |decision, rule: &str, text: &str| {
            RuleHit::new(decision, rule, Example::of(redacted_prose(text, 2 * LONGEST_EXAMPLE)))
        };
        let mut hits = match &ruling.cause {
            Cause::Gates(gates) => gates.iter().map(|gate| hit(Reaction::Push, &gate.id, &gate.to_string())).collect(),
            _ if ruling.category().pushes() => vec![hit(Reaction::Push, ruling.rule(), &ruling.reason())],
            _ => Vec::new(),
        };
        if hits.is_empty() && !turn.is_waiting(&machine) {
            let warning = ending.unmet_gates.iter().filter(|gate| gate.only_warns);
            hits.extend(warning.map(|gate| hit(Reaction::Warn, &gate.id, &gate.to_string())));
        }
        self.record(Occasion::Ending, words, hits, session, stamp);
    }
}

fn hold(verdict: &mut Verdict, call: &ToolCall, past: &[Entry], host: &PastHost, policy: &mut Policy) {
    if policy.reaches_gate(verdict) {
        policy.hold(call, Some(past), host, verdict);
    }
}

/// What the hook would have done to one command or file change, by rule.
fn hits<'h>(
    command: &Command<'h>,
    past: &[Entry],
    host: &PastHost,
    policy: &mut Policy,
    candidates: &Candidates,
) -> Vec<RuleHit> {
    let Review { mut verdict, rewrite, is_on_rewrite, .. } = review::review(command, policy, true);
    let mut call = ToolCall::new("", Action::Shell { command: command.text().to_owned(), folder: None });
    call.syntax = command.syntax();
    hold(&mut verdict, &call, past, host, policy);
    let judged = rewrite.as_ref().filter(|_| is_on_rewrite).map_or(command, |rewrite| &rewrite.command);
    let mut hits = rule_hits(&verdict, judged.text(), host, policy, candidates);
    if let Some(rewrite) = rewrite.filter(|_| verdict.level() != Some(Level::Deny)) {
        let (old, new) = (command.text(), rewrite.command.text());
        let first_change = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
        let example =
            || Example { rewritten: Some(around(new, first_change)), ..Example::of(around(old, first_change)) };
        let all = policy.graphs();
        let rewrites_alone = |graph| graphs::search(std::slice::from_ref(graph), |it| it.rewrite(command)).0.is_some();
        let at_work = all.iter().filter(|graph| all.len() == 1 || rewrites_alone(graph));
        hits.extend(at_work.map(|graph| RuleHit::new(Reaction::Rewrite, &rule_name(graph), example())));
    }
    hits
}

fn rule_hits(
    verdict: &Verdict,
    text: &str,
    host: &PastHost,
    policy: &mut Policy,
    candidates: &Candidates,
) -> Vec<RuleHit> {
    let was_git_asked = host.take_was_asked_git();
    let mut hits: Vec<RuleHit> = Vec::new();
    // Of the rules in force, the strictest that is certain speaks for an invocation: `rm -rf /` breaks five.
    let mut settled = Vec::new();
    for finding in verdict.findings() {
        let decision = match finding.level {
            Level::Deny => Reaction::Deny,
            Level::Warn => Reaction::Warn,
            _ => Reaction::Ask,
        };
        let is_certain = !was_git_asked || !weighs_evidence(policy.guard(), &finding.rule);
        let is_news = !settled.contains(&&finding.span) || candidates.has_rule(&finding.rule);
        settled.extend(is_certain.then_some(&finding.span));
        if is_news && !hits.iter().any(|hit| hit.rule == finding.rule) {
            let example =
                Example { matched: part(text, &finding.span), ..Example::of(around(text, finding.span.start)) };
            hits.push(RuleHit { is_certain, ..RuleHit::new(decision, &finding.rule, example) });
        }
    }
    hits
}

/// The bytes `span` of a command, cut from the redacted whole. `None` if that is nothing, as for a file tool.
fn part(command: &str, span: &Range<usize>) -> Option<String> {
    let whole = redacted_prose(command, usize::MAX);
    let in_whole = |at| {
        let before = redacted_prose(&command[..command.floor_char_boundary(at)], usize::MAX);
        whole.floor_char_boundary(before.len())
    };
    let part = whole.get(in_whole(span.start)..in_whole(span.end))?.trim();
    (!part.is_empty()).then(|| redacted(part, LONGEST_EXAMPLE))
}

/// A short command whole, and of a long one the part near byte `at`.
fn around(command: &str, at: usize) -> String {
    const LEAD: usize = 40;
    // The whole is redacted first, because a secret is often known by what stands before it.
    let (whole, before) =
        (redacted_prose(command, usize::MAX), redacted_prose(&command[..command.floor_char_boundary(at)], usize::MAX));
    let start = whole.floor_char_boundary(before.len().saturating_sub(LEAD));
    if start == 0 || whole.len() <= LONGEST_EXAMPLE {
        return redacted(&whole, LONGEST_EXAMPLE);
    }
    format!("[…] {}", redacted(&whole[start..], LONGEST_EXAMPLE))
}

impl Listener for Player<'_> {
    fn turn(&mut self, StampedTurn { session, entries, stamps }: StampedTurn) {
        if let Some(typed @ Entry::Typed(words)) = entries.first() {
            self.identities.typed(words);
            self.last_typed = Some(typed.clone());
        }
        // The hook reads back to the person's last message.
        let mut so_far: Vec<Entry> =
            self.last_typed.iter().filter(|typed| entries.first() != Some(typed)).cloned().collect();
        let mut latest = Stamp::default();
        for (entry, stamp) in entries.iter().zip(stamps) {
            match entry {
                // The judge would ask today's git what an alias stands for.
                Entry::Call(record) if !self.play(record, session, stamp) => {
                    let unknown = ToolCall::new(&record.call.name, Action::Other);
                    so_far.push(Entry::Call(stop::CallRecord::new(unknown, record.status)));
                    continue;
                }
                // Some hook pushed here, so the agent had stopped.
                Entry::Push(_) if !session.is_subagent => self.ending(&so_far, session, &latest),
                Entry::Call(_) => latest.call.clone_from(&stamp.call),
                _ => latest.time = stamp.time,
            }
            so_far.push(entry.clone());
        }
        if !session.is_subagent {
            // A compaction that the person asked for comes after the stop.
            so_far.pop_if(|last| *last == Entry::Compaction);
            self.ending(&so_far, session, &latest);
        }
        for WorkFolder { policy, .. } in self.places.values_mut() {
            self.played.problems.extend(policy.problems.drain(..).chain(policy.awaiting_trust.drain(..)));
        }
    }

    fn end_of_session(&mut self, _session: &SessionInfo) {
        self.last_typed = None;
        self.past.clear();
        self.identities = Identities::default();
        self.places.clear();
    }
}

impl Collector for Player<'_> {
    type Output = Played;

    fn finish(self) -> Played {
        self.played
    }
}
