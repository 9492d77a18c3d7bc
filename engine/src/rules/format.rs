//! A rule as data. `docs/rules.md` describes each key.

use std::fmt;

use serde::{Deserialize, Serialize};

pub use super::condition::{Area, Check, Condition, Effect, Loss, TOOL_KINDS};
pub use super::example::Example;
pub use super::steps::{CallPattern, CommandCheck, Gate, Moment, Note};
pub use super::values::{Many, TextOr};

/// Starts a pattern that is a regular expression.
pub const REGEX_PREFIX: &str = "re:";

/// Whether `text` can be a rule's id, or is a program's name without any wildcard.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|character| character.is_alphanumeric() || "._-:/".contains(character))
}

/// What happens when a rule fires. Later variants are stricter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// The command runs, and the agent is told.
    Warn,
    /// The person decides.
    Ask,
    /// The command does not run.
    Deny,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Level::Warn => "warn",
            Level::Ask => "ask",
            Level::Deny => "deny",
        })
    }
}

/// Everything about a rule but its conditions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleInfo {
    pub id: String,
    pub kind: Kind,
    pub pack: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pack_description: String,
    /// Where the rule starts in its file.
    pub line: usize,
    pub level: Level,
    pub on_by_default: bool,
    pub reason: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub instead: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub must_match: Vec<TextOr<Example>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub must_not_match: Vec<TextOr<Example>>,
}

pub struct Rule {
    pub info: RuleInfo,
    pub body: Body,
}

pub enum Body {
    /// The rule fires when any one holds.
    Conditions(Vec<Condition>),
    Gate(Box<Gate>),
    Check(CommandCheck),
    Note(Note),
}

/// The table that a rule is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Rule,
    Gate,
    Check,
    Note,
}

impl Kind {
    pub const ALL: [Kind; 4] = [Kind::Rule, Kind::Gate, Kind::Check, Kind::Note];

    pub fn name(self) -> &'static str {
        ["rule", "gate", "check", "note"][self as usize]
    }
}
