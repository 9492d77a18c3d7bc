//! `checkrein log --summary`: what the hook did over a period, and how each rule fared.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io;

use checkrein_engine::Level;
use checkrein_engine::binary::rules::Kind;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Serialize, Serializer};

use super::projects::Projects;
use crate::policy::Policy;
use crate::state::log::{Decision, LogRecord};
use crate::sys::machine::Machine;
use crate::sys::terminal::{counted, escape_controls, say, warn};

#[derive(Default, Serialize)]
pub struct Summary {
    /// The start of the period, or else the time of the first record.
    #[serde(serialize_with = "as_text")]
    since: Option<Timestamp>,
    sessions: usize,
    projects: usize,
    calls: usize,
    denied: usize,
    asked: usize,
    overridden: usize,
    warned: usize,
    saved: usize,
    checkpoints: usize,
    restored: usize,
    rewritten: usize,
    pushed: usize,
    faults: usize,
    /// The period reaches back to where routine records have been dropped.
    is_partial: bool,
    /// The busiest first.
    rules: Vec<RuleCount>,
    often_overridden: Vec<String>,
    /// Of the user's and the project's rules that are on here. That a built-in rule never fires is only good news.
    never_fired: Vec<String>,
}

#[derive(Default, Serialize)]
struct RuleCount {
    rule: String,
    denied: usize,
    asked: usize,
    warned: usize,
    pushed: usize,
    overridden: usize,
}

fn as_text<S: Serializer>(time: &Option<Timestamp>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(|time| format!("{time:.3}")).serialize(serializer)
}

fn is_call(record: &LogRecord) -> bool {
    matches!(&*record.event, "pre-tool-use" | "guard") && !record.is(Decision::Fault)
}

impl Summary {
    pub fn new(records: &[LogRecord], since: Option<Timestamp>, projects: &mut Projects, machine: &Machine) -> Summary {
        let count = |is_such: &dyn Fn(&LogRecord) -> bool| records.iter().filter(|record| is_such(record)).count();
        let calls = |decision| count(&|record| is_call(record) && record.is(decision));
        let sessions: BTreeSet<_> = records.iter().map(|it| &it.session).filter(|it| !it.is_empty()).collect();
        let roots: BTreeSet<_> = records.iter().filter(|it| !it.cwd.is_empty()).map(|it| projects.of(it)).collect();
        let rules = by_rule(records);
        Summary {
            since: since.or_else(|| records.first().map(LogRecord::time)),
            sessions: sessions.len(),
            projects: roots.len(),
            calls: count(&is_call),
            denied: calls(Decision::Deny),
            asked: calls(Decision::Ask),
            overridden: calls(Decision::Allowed),
            warned: calls(Decision::Warn),
            saved: count(&|record| is_call(record) && !record.save.is_empty()),
            checkpoints: count(&|record| record.is(Decision::Checkpoint)),
            restored: count(&|record| record.is(Decision::Restore)),
            rewritten: count(&|record| record.is(Decision::Rewrite) || !record.rewritten.is_empty()),
            pushed: count(&|record| record.is(Decision::Push)),
            faults: count(&|record| record.is(Decision::Fault)),
            is_partial: records.iter().any(|record| record.is_from_thinned_log),
            often_overridden: rules.iter().filter(|it| it.is_often_overridden()).map(|it| it.rule.clone()).collect(),
            never_fired: never_fired(records, machine),
            rules,
        }
    }

    pub fn print(&self) -> io::Result<()> {
        let Some(since) = self.since else {
            say!("There is nothing to sum up yet. `checkrein doctor` checks that the hook is installed.");
            return Ok(());
        };
        say!(
            "Since {}: {} in {} and {}.\n",
            since.to_zoned(TimeZone::system()).strftime("%F %R"),
            counted(self.calls, "call"),
            counted(self.sessions, "session"),
            counted(self.projects, "project"),
        );
        let Summary { denied, asked, overridden, .. } = self;
        let stopped = counted(denied + asked, "call");
        say!("Stopped    {stopped}: {denied} denied, {asked} put to you; {overridden} then let through with `allow`");
        say!("Warned     {}", counted(self.warned, "time"));
        let (checkpoints, restored) = (counted(self.checkpoints, "checkpoint"), counted(self.restored, "time"));
        say!("Saved      {} before a call, and {checkpoints}; restored {restored}", counted(self.saved, "time"));
        say!("Rewritten  {}", counted(self.rewritten, "time"));
        say!("Pushed on  {}", counted(self.pushed, "time"));
        if self.faults > 0 {
            say!("Faults     {}, which `checkrein log --decision fault` lists", self.faults);
        }
        if !self.rules.is_empty() {
            say!("\n denied  asked  warned  pushed  overridden  rule");
        }
        for RuleCount { rule, denied, asked, warned, pushed, overridden } in &self.rules {
            say!("{denied:7}{asked:7}{warned:8}{pushed:8}{overridden:12}  {}", escape_controls(rule));
        }
        if !self.often_overridden.is_empty() {
            say!("\nOften overridden: {}", escape_controls(&self.often_overridden.join(", ")));
            say!("Narrow such a rule, or lower its level under [rules] in config.toml.");
        }
        if !self.never_fired.is_empty() {
            say!("\nIn force here, but never fired: {}", escape_controls(&self.never_fired.join(", ")));
            say!("`checkrein reflect replay` shows whether such a rule would have fired earlier.");
        }
        if self.is_partial {
            say!(
                "\nThe log has dropped the oldest passes, rewrites and checkpoints of this period, so there were more."
            );
        }
        Ok(())
    }
}

impl RuleCount {
    fn stops(&self) -> usize {
        self.denied + self.asked
    }

    fn is_often_overridden(&self) -> bool {
        self.overridden >= 2 && 3 * self.overridden >= self.stops()
    }
}

/// Each record counts for its strictest rule, which is the one that decided.
fn by_rule(records: &[LogRecord]) -> Vec<RuleCount> {
    let mut counts: BTreeMap<&str, RuleCount> = BTreeMap::new();
    let has_decided = |record: &&LogRecord| !record.rule.is_empty() && (is_call(record) || record.is(Decision::Push));
    for record in records.iter().filter(has_decided) {
        let new = || RuleCount { rule: record.rule.clone(), ..RuleCount::default() };
        let count = counts.entry(&record.rule).or_insert_with(new);
        count.denied += usize::from(record.is(Decision::Deny));
        count.asked += usize::from(record.is(Decision::Ask));
        count.warned += usize::from(record.is(Decision::Warn));
        count.pushed += usize::from(record.is(Decision::Push));
        count.overridden += usize::from(record.is(Decision::Allowed));
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by_key(|count| Reverse(count.stops() + count.warned + count.pushed));
    counts
}

fn never_fired(records: &[LogRecord], machine: &Machine) -> Vec<String> {
    let mut policy = Policy::load(machine.path(), &[]);
    let rules = policy.guard().rules().clone();
    policy.problems.iter().for_each(warn);
    let fired: BTreeSet<_> = records.iter().flat_map(LogRecord::rules).collect();
    // The record of a stop has the first unmet gate as its rule, and names the others in its message.
    let stops: BTreeSet<_> = records.iter().filter(|it| it.event == "stop").map(|it| &it.message).collect();
    let has_fired = |id: &str| fired.contains(id) || stops.iter().any(|text| text.contains(&format!("gate {id}:")));
    // A gate that only warns at a stop leaves no record, and nor does a note.
    let silent: Vec<_> = rules
        .gates()
        .into_iter()
        .filter(|gate| gate.level == Level::Warn && gate.when.before.is_empty())
        .map(|it| it.id)
        .collect();
    let own = rules
        .list()
        .into_iter()
        .filter(|(set, rule)| *set > 0 && rule.kind != Kind::Note && rules.level(rule).is_some());
    let idle: BTreeSet<_> = own.map(|(_, rule)| rule.id).filter(|id| !has_fired(id) && !silent.contains(id)).collect();
    idle.into_iter().collect()
}
