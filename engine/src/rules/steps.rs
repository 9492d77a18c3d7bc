//! Gates, checks and notes as data: what has to happen when. `docs/gates.md` describes each key.

use serde::{Deserialize, Serialize};

use super::condition::{Condition, TOOL_KINDS};
use super::values::{Many, TextOr};

/// The start of a command, a kind of tool, or any conditions.
pub type CallPattern = TextOr<Condition>;

/// Once it is armed, the agent is held until all that it needs is done.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// Armed by a change to such a path.
    pub changed: Many,
    /// Paths that do not count.
    pub unless_changed: Many,
    /// Armed by such a call.
    pub after: Many<CallPattern>,
    /// Armed if the agent's final message matches.
    pub says: Many,
    /// Armed unless the agent's final message matches.
    pub unless_says: Many,
    /// Armed if the person's last message matches.
    pub prompt: Many,
    /// Armed unless the person's last message matches.
    pub unless_prompt: Many,
    /// Armed only in a project that has one of these files or folders.
    pub if_exists: Many,
    /// Also holds the stop of a sub-agent, by that one's own calls.
    pub subagents: bool,
    /// Holds such a call, in place of the end of the turn.
    pub before: Many<CallPattern>,
    /// One of these commands must have succeeded since.
    pub run: Many,
    /// A run of some of its tests, by a filter, a file or a folder, does not count.
    pub whole_suite: bool,
    /// Such a path must have changed too.
    pub needs_change: Many,
    /// Such a call must have been made since.
    pub needs_call: Many<CallPattern>,
    /// That call is judged by its output, and counts even if it fails, unless this matches.
    pub unless_prints: Many,
    /// That call must name the file that is held.
    pub same_file: bool,
    /// Added to what the agent is told.
    pub reason: String,
}

/// A command that checkrein runs. If it fails, the agent is given its output.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CommandCheck {
    /// Runs after a change to such a path.
    pub changed: Many,
    /// Paths that do not count.
    pub unless_changed: Many,
    /// Runs after such a call.
    pub after: Many<CallPattern>,
    /// Runs at the start of a session, or at the end of a turn.
    pub at: Many<Moment>,
    /// For `sh`, in the project's root. `{file}` stands for the path that changed.
    pub run: String,
    /// In seconds.
    #[cfg_attr(test, schemars(range(min = 1, max = CommandCheck::LONGEST_TIMEOUT)))]
    pub timeout: Option<u32>,
    /// The agent is given the output of a pass too.
    pub report: bool,
    /// Added to what the agent is told.
    pub reason: String,
}

/// Context for the agent.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Note {
    /// What the agent is told.
    pub say: String,
    /// Said when the person's message matches.
    pub prompt: Many,
    /// Said at these moments. With no `prompt` either, at the start and after compaction.
    pub at: Many<Moment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    Start,
    Compaction,
    Stop,
}

impl Gate {
    pub fn is_about_words(&self) -> bool {
        !self.says.is_empty() || !self.unless_says.is_empty()
    }

    pub fn is_about_prompt(&self) -> bool {
        !self.prompt.is_empty() || !self.unless_prompt.is_empty()
    }

    pub fn needs_work(&self) -> bool {
        !self.run.is_empty() || !self.needs_change.is_empty() || !self.needs_call.is_empty()
    }
}

impl CommandCheck {
    pub const FILE: &str = "{file}";
    pub const USUAL_TIMEOUT: u32 = 30;
    /// Clients give the hook a minute.
    pub const LONGEST_TIMEOUT: u32 = 50;
    /// Holds the path while the check runs, so that no shell reads the name as code.
    pub const FILE_VARIABLE: &str = "CHECKREIN_FILE";

    /// `run`, with the variable in place of `{file}`.
    pub fn script(&self) -> Result<String, String> {
        let variable = format!("\"${}\"", Self::FILE_VARIABLE);
        let run = self.run.replace("\"{file}\"", Self::FILE).replace("'{file}'", Self::FILE);
        let (mut quote, mut is_escaped) = (None, false);
        for (at, character) in run.char_indices() {
            match (character, quote) {
                _ if quote.is_some() && run[at..].starts_with(Self::FILE) => {
                    let why = "`{file}` is inside a longer text in quotes, which may be run as code";
                    return Err(format!("{why}; give it as an argument of its own, or use {variable} in the script"));
                }
                _ if is_escaped => is_escaped = false,
                ('\\', None | Some('"')) => is_escaped = true,
                ('"' | '\'', None) => quote = Some(character),
                (_, Some(open)) if character == open => quote = None,
                _ => {}
            }
        }
        Ok(run.replace(Self::FILE, &variable))
    }

    pub fn takes_file(&self) -> bool {
        self.run.contains(Self::FILE) || self.run.contains(Self::FILE_VARIABLE)
    }
}

impl Note {
    pub fn is_due_at(&self, moment: Moment) -> bool {
        self.at.contains(&moment) || (self.at.is_empty() && self.prompt.is_empty() && moment != Moment::Stop)
    }
}

impl CallPattern {
    pub fn condition(&self) -> Condition {
        let one = |text: &str| Many(vec![text.to_owned()]);
        let text = match self {
            TextOr::Table(condition) => return condition.clone(),
            TextOr::Text(text) => text.trim(),
        };
        if TOOL_KINDS.contains(&text.split(':').next().unwrap_or(text)) {
            return Condition { tool: one(text), ..Condition::default() };
        }
        let (flags, words): (Vec<_>, Vec<_>) = text.split_whitespace().partition(|word| word.starts_with('-'));
        let Some((program, subcommand)) = words.split_first() else { return Condition::default() };
        Condition {
            program: one(program.rsplit('/').next().unwrap_or(program)),
            subcommand: if subcommand.is_empty() { Many::default() } else { one(&subcommand.join(" ")) },
            all_flags: Many(flags.into_iter().map(str::to_owned).collect()),
            ..Condition::default()
        }
    }
}
