//! One hook in a client's settings.

use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::slots::{self, Slot};
use crate::clients::Client;

pub struct Entry {
    client: Client,
    pub event: String,
    pub matcher: Option<String>,
    /// The command as a shell would be given it, with any `args` joined on.
    pub command: String,
    pub fields: Value,
    /// Its group's index among the event's groups, and its own within the group.
    pub place: (usize, usize),
}

/// Without the `;` that may end the last word of one command in it.
fn words(command: &str) -> Vec<String> {
    let words = shell_words::split(command).unwrap_or_default();
    words.iter().map(|word| word.trim_end_matches(';').to_owned()).collect()
}

impl Entry {
    pub fn new(client: Client, event: &str, group: &Value, fields: &Value, place: (usize, usize)) -> Entry {
        let mut command = fields["command"].as_str().unwrap_or_default().to_owned();
        if let Some(arguments) = fields["args"].as_array() {
            command = shell_words::join([&*command].into_iter().chain(arguments.iter().filter_map(Value::as_str)));
        }
        let matcher = group["matcher"].as_str().map(str::to_owned);
        Entry { client, event: event.to_owned(), matcher, command, fields: fields.clone(), place }
    }

    /// The word of the command that names checkrein, if it runs the hook.
    pub fn program(&self) -> Option<String> {
        let is_ours = |word: &str| {
            Path::new(word).file_name().is_some_and(|name| name == "checkrein")
                || super::own_path().is_ok_and(|own| own == word)
        };
        let words = words(&self.command);
        words.windows(2).find(|pair| pair[1] == "hook" && is_ours(&pair[0])).map(|pair| pair[0].clone())
    }

    /// The values that the command gives to a flag of `hook`.
    pub fn values(&self, flag: &str) -> Vec<String> {
        let words = words(&self.command.replace(&format!("{flag}="), &format!("{flag} ")));
        words.windows(2).filter(|pair| pair[0] == flag).map(|pair| pair[1].clone()).collect()
    }

    fn names_its_client(&self) -> bool {
        self.values("--client").last().map_or("claude", String::as_str) == self.client.name()
    }

    fn receives(&self, tool: &str) -> bool {
        let matcher = self.matcher.as_deref().unwrap_or_default();
        // Anything but a list of names is a regular expression. Only Claude Code allows spaces in the list.
        let is_in_list = |mark: char| {
            mark.is_ascii_alphanumeric() || "_|".contains(mark) || (mark == ' ' && self.client == Client::Claude)
        };
        match matcher {
            "" | "*" => true,
            _ if matcher.chars().all(is_in_list) => matcher.split('|').any(|name| name.trim() == tool),
            _ => Regex::new(matcher).is_ok_and(|pattern| pattern.is_match(tool)),
        }
    }

    /// An entry for a tool event that is no other slot's was meant as the guard, whatever its matcher says.
    pub fn serves(&self, slot: &Slot) -> bool {
        let fits = |slot: &Slot| slot.event == self.event && slot.tools.first().is_none_or(|tool| self.receives(tool));
        fits(slot) || (slot.is_guard() && slot.event == self.event && !slots::of(self.client).iter().any(fits))
    }

    /// Why the client would not heed this entry every time.
    pub fn flaw(&self, slot: &Slot) -> Option<String> {
        let left_out: Vec<_> = slot.file_tools.iter().copied().filter(|tool| !self.receives(tool)).collect();
        let unit = slots::units_per_second(self.client);
        // The guard answers at once. The other events need the time for a model or a predictor.
        let least = unit * if slot.is_guard() { 1 } else { slot.seconds / 2 };
        Some(if let Some(tool) = slot.tools.first().filter(|tool| !self.receives(tool)) {
            format!("its matcher leaves out {tool}")
        } else if self.client == Client::Codex && self.fields.get("args").is_some() {
            "Codex CLI ignores its `args`".to_owned()
        } else if !self.names_its_client() {
            format!("it lacks `--client {}`, so its replies are in another client's form", self.client.name())
        } else if self.fields["async"] == true && slot.event != "StopFailure" {
            "it is async, so its replies are ignored".to_owned()
        } else if self.fields.get("if").is_some() {
            "its `if` lets commands past it".to_owned()
        } else if !left_out.is_empty() {
            format!("its matcher leaves out {}, so rules about files do not apply there", left_out.join(" and "))
        } else {
            let timeout = self.fields["timeout"].as_f64().filter(|timeout| *timeout < f64::from(least))?;
            format!("its timeout of {timeout} {} is too short", if unit == 1 { "seconds" } else { "milliseconds" })
        })
    }
}
