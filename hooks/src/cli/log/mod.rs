//! `checkrein log`

mod line;
mod projects;
mod summary;

use std::collections::BTreeMap;
use std::io;
use std::process::ExitCode;

use checkrein_engine::Host;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, Zoned};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::state::log::{self, Decision, LogRecord};
use crate::sys::machine::Machine;
use crate::sys::terminal::{escape_controls, say, warn};
use projects::Projects;
use summary::Summary;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many of the latest records to show
    #[arg(short = 'n', long, default_value_t = 20, value_name = "N")]
    limit: usize,
    /// Only these decisions
    #[arg(long, value_delimiter = ',', value_parser = Decision::NAMES)]
    decision: Vec<String>,
    /// Only these events, such as pre-tool-use, stop, stop-failure, loop or question
    #[arg(long, value_delimiter = ',')]
    event: Vec<String>,
    /// Only this rule, or the rules whose id starts this way
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only records this recent, such as 30m, 2h or 7d
    #[arg(long, value_name = "AGE", value_parser = ago)]
    since: Option<Timestamp>,
    /// Only records whose command, message or folder holds this text
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// Only records of the project that you are in, with its worktrees
    #[arg(long)]
    here: bool,
    /// Leave out the passes: calls and turns on which nothing was stopped, saved, changed or said
    #[arg(long)]
    no_passes: bool,
    /// Sum up the matching records: what was stopped, saved, rewritten and pushed, and how each rule fared
    #[arg(long, conflicts_with_all = ["count", "limit", "decision", "event", "rule", "grep", "no_passes"])]
    summary: bool,
    /// Count all of the matching records by event, decision and rule
    #[arg(long)]
    count: bool,
    /// Print each record or count, or the summary, as a line of JSON
    #[arg(long)]
    json: bool,
}

fn ago(age: &str) -> Result<Timestamp, &'static str> {
    let then = age.parse::<Span>().and_then(|age| Zoned::now().checked_sub(age));
    then.map(|then| then.timestamp()).map_err(|_| "write an age such as 30m, 2h or 7d")
}

impl Arguments {
    fn selects(&self, record: &LogRecord) -> bool {
        let texts = [&record.command, &record.rewritten, &record.message, &record.cwd, &record.project];
        (self.decision.is_empty() || self.decision.contains(&record.decision))
            && (self.event.is_empty() || self.event.contains(&record.event))
            && self.rule.as_ref().is_none_or(|wanted| record.rules().any(|it| it.starts_with(wanted)))
            && !(self.no_passes && is_pass(record))
            && self.session.as_ref().is_none_or(|session| record.session.starts_with(session))
            && self.since.is_none_or(|since| record.time() >= since)
            && self.grep.as_ref().is_none_or(|wanted| texts.iter().any(|text| text.contains(wanted)))
    }
}

fn is_pass(record: &LogRecord) -> bool {
    Decision::is_routine(&record.decision, !record.save.is_empty()) && !record.is(Decision::Rewrite)
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let mut records = log::read()?;
    let is_empty = records.is_empty();
    records.retain(|record| arguments.selects(record));
    let (machine, mut projects) = (Machine::at(None), Projects::default());
    if arguments.here {
        let here = projects.around(machine.folder());
        records.retain(|record| projects.of(record) == here);
    }
    if arguments.summary {
        let summary = Summary::new(&records, arguments.since, &mut projects, &machine);
        if arguments.json {
            say!("{}", json!(summary))
        } else {
            summary.print()?
        }
        return Ok(ExitCode::SUCCESS);
    }
    if records.is_empty() && !arguments.json {
        warn(if is_empty { "the log is empty" } else { "no record matches" });
    }
    if arguments.count {
        return count(&records, arguments.json);
    }
    let zone = TimeZone::system();
    let latest = &records[records.len().saturating_sub(arguments.limit)..];
    let width = latest.iter().map(|record| projects.name(record).width()).max().unwrap_or(0);
    for record in latest {
        if arguments.json {
            say!("{}", record.json.trim());
            continue;
        }
        say!("{}", line::of(record, &zone, &mut projects, width));
    }
    Ok(ExitCode::SUCCESS)
}

fn count(records: &[LogRecord], as_json: bool) -> io::Result<ExitCode> {
    let mut counts = BTreeMap::new();
    for LogRecord { event, decision, rule, .. } in records {
        *counts.entry((event, decision, rule)).or_insert(0) += 1;
    }
    for ((event, decision, rule), count) in counts {
        if as_json {
            say!("{}", json!({ "event": event, "decision": decision, "rule": rule, "count": count }));
        } else {
            say!("{}", escape_controls(format!("{count:7}  {event:12}  {decision:7}  {rule}").trim_end()));
        }
    }
    Ok(ExitCode::SUCCESS)
}
