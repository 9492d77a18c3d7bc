//! Reading the log back.

use std::io;

use jiff::Timestamp;
use serde::Deserialize;

use super::decision::Decision;
use super::file;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LogRecord {
    time: String,
    pub event: String,
    pub decision: String,
    pub rule: String,
    other_rules: String,
    pub command: String,
    pub rewritten: String,
    pub message: String,
    pub cwd: String,
    pub project: String,
    pub session: String,
    pub save: String,
    pub digest: String,
    pub content: String,
    /// The line as stored, with any fields that this version does not know.
    #[serde(skip)]
    pub json: String,
    /// It is from a time whose routine records have been dropped.
    #[serde(skip)]
    pub is_from_thinned_log: bool,
}

impl LogRecord {
    pub fn is(&self, decision: Decision) -> bool {
        self.decision == decision.name()
    }

    /// Every rule that fired, the strictest first.
    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.rule.lines().chain(self.other_rules.lines())
    }

    pub fn time(&self) -> Timestamp {
        self.time.parse().unwrap_or_default()
    }
}

/// Every record, oldest first. A torn line is skipped.
pub fn read() -> io::Result<Vec<LogRecord>> {
    let mut records = Vec::new();
    let [older_kept, kept, older, current] = file::paths()?;
    for (path, is_from_thinned_log) in [(older_kept, true), (kept, true), (older, false), (current, false)] {
        let bytes = file::read(&path)?;
        let parse = |line: &str| {
            Some(LogRecord { json: line.to_owned(), is_from_thinned_log, ..serde_json::from_str(line).ok()? })
        };
        records.extend(String::from_utf8_lossy(&bytes).lines().filter_map(parse));
    }
    Ok(records)
}
