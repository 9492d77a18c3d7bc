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
    pub command: String,
    pub rewritten: String,
    pub message: String,
    pub cwd: String,
    pub session: String,
    pub digest: String,
    pub content: String,
    /// The line as stored, with any fields that this version does not know.
    #[serde(skip)]
    pub json: String,
}

impl LogRecord {
    pub fn is(&self, decision: Decision) -> bool {
        self.decision == decision.name()
    }

    pub fn time(&self) -> Timestamp {
        self.time.parse().unwrap_or_default()
    }
}

/// Every record, oldest first. A torn line is skipped.
pub fn read() -> io::Result<Vec<LogRecord>> {
    let mut records = Vec::new();
    for path in file::paths()? {
        let bytes = file::read(&path)?;
        let parse = |line: &str| Some(LogRecord { json: line.to_owned(), ..serde_json::from_str(line).ok()? });
        records.extend(String::from_utf8_lossy(&bytes).lines().filter_map(parse));
    }
    Ok(records)
}
