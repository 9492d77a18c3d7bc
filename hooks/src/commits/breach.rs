//! One finding about a commit, in each form that it is printed in.

use checkrein_engine::Level;
use serde::Serialize;

use crate::sys::terminal::escape_controls;

const SHORT_ID: usize = 10;

#[derive(PartialEq, Serialize)]
pub struct Breach {
    pub rule: String,
    pub level: Level,
    /// `None` for what is staged.
    pub commit: Option<String>,
    /// From the repository's root. `None` for the message, or the commit as a whole.
    pub file: Option<String>,
    /// In the file as the commit left it, or else in the message.
    pub line: Option<usize>,
    pub reason: String,
    pub instead: String,
}

impl Breach {
    pub fn fails(&self) -> bool {
        self.level > Level::Warn
    }

    /// As compilers write it, so that editors can jump to the place.
    pub fn to_line(&self) -> String {
        let place = self.file.as_deref().unwrap_or(if self.commit.is_some() { "commit" } else { "staged" });
        let line = self.line.filter(|_| self.file.is_some()).map_or(String::new(), |line| format!(":{line}"));
        let words = self.message().split_whitespace().collect::<Vec<_>>().join(" ");
        escape_controls(&format!("{place}{line}: {} {}: {words}", self.level, self.rule))
    }

    /// A workflow command of GitHub Actions.
    pub fn to_annotation(&self) -> String {
        let mut properties = Vec::new();
        if let Some(file) = &self.file {
            properties.push(format!("file={}", escape_property(file)));
            properties.extend(self.line.map(|line| format!("line={line}")));
        }
        properties.push(format!("title={}", escape_property(&format!("checkrein {}", self.rule))));
        let severity = if self.fails() { "error" } else { "warning" };
        format!("::{severity} {}::{}", properties.join(","), escape_data(&self.message()))
    }

    fn message(&self) -> String {
        let commit = self.commit.as_ref().map_or(String::new(), |id| format!("(commit {id:.SHORT_ID$})"));
        let parts = [self.reason.trim(), self.instead.trim(), &commit];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
