//! A record as one line for a person: when, where, what was decided on what, and why.

use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::projects::Projects;
use crate::state::log::LogRecord;
use crate::sys::terminal::escape_controls;

/// `width` is that of the column of projects.
pub fn of(record: &LogRecord, zone: &TimeZone, projects: &mut Projects, width: usize) -> String {
    let mut text = format!("{:7}  ", record.decision);
    if record.command.is_empty() {
        text += &shortened(&format!("{}: {}", record.event, record.message));
    } else {
        text += &shortened(&record.command);
    }
    if !record.rewritten.is_empty() {
        text += &format!("  ->  {}", shortened(&record.rewritten));
    }
    if !record.rule.is_empty() {
        text += &format!("  [{}]", record.rule);
    }
    if !record.command.is_empty() && !record.message.is_empty() {
        text += &format!("  {}", shortened(reason(record)));
    }
    if !record.command.is_empty() && !record.save.is_empty() {
        text += &format!("  (saved as {})", record.save);
    }
    let (time, project) = (record.time().to_zoned(zone.clone()).strftime("%F %T"), projects.name(record));
    let padding = " ".repeat(width.saturating_sub(project.width()));
    format!("{time}  {project}{padding}  {}", escape_controls(&text))
}

/// What the agent was told about the strictest rule, without the words that name the rule.
fn reason(record: &LogRecord) -> &str {
    let opening = format!("checkrein rule {}: ", record.rule);
    let told = record.message.split_once(&opening).map_or(&*record.message, |(_, told)| told);
    told.lines().next().unwrap_or_default()
}

fn shortened(text: &str) -> String {
    const LONGEST: usize = 200;
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text.to_owned() }
}
