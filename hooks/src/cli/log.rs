//! `checkrein log`

use std::collections::BTreeMap;
use std::io;
use std::process::ExitCode;

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, Zoned};
use serde_json::json;

use crate::state::log::{self, Decision, LogRecord};
use crate::sys::terminal::{escape_controls, say, warn};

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
    /// Count all of the matching records by event, decision and rule
    #[arg(long)]
    count: bool,
    /// Print each record or count as a line of JSON
    #[arg(long)]
    json: bool,
}

fn ago(age: &str) -> Result<Timestamp, &'static str> {
    let then = age.parse::<Span>().and_then(|age| Zoned::now().checked_sub(age));
    then.map(|then| then.timestamp()).map_err(|_| "write an age such as 30m, 2h or 7d")
}

impl Arguments {
    fn selects(&self, record: &LogRecord) -> bool {
        let texts = [&record.command, &record.rewritten, &record.message, &record.cwd];
        (self.decision.is_empty() || self.decision.contains(&record.decision))
            && (self.event.is_empty() || self.event.contains(&record.event))
            && self.rule.as_ref().is_none_or(|rule| record.rule.starts_with(rule))
            && self.session.as_ref().is_none_or(|session| record.session.starts_with(session))
            && self.since.is_none_or(|since| record.time() >= since)
            && self.grep.as_ref().is_none_or(|wanted| texts.iter().any(|text| text.contains(wanted)))
    }
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let mut records = log::read()?;
    let is_empty = records.is_empty();
    records.retain(|record| arguments.selects(record));
    if records.is_empty() && !arguments.json {
        warn(if is_empty { "the log is empty" } else { "no record matches" });
    }
    if arguments.count {
        return count(&records, arguments.json);
    }
    let zone = TimeZone::system();
    for record in &records[records.len().saturating_sub(arguments.limit)..] {
        if arguments.json {
            say!("{}", record.json.trim());
            continue;
        }
        let subject = if record.command.is_empty() {
            format!("{}: {}", record.event, record.message)
        } else {
            record.command.clone()
        };
        let rule = if record.rule.is_empty() { String::new() } else { format!("  [{}]", record.rule) };
        let rewritten =
            if record.rewritten.is_empty() { String::new() } else { format!("  ->  {}", one_line(&record.rewritten)) };
        let line = format!("{:7}  {}{rewritten}{rule}", record.decision, one_line(&subject));
        say!("{}  {}", record.time().to_zoned(zone.clone()).strftime("%F %T"), escape_controls(&line));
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

fn one_line(text: &str) -> String {
    const LONGEST: usize = 200;
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text.to_owned() }
}
