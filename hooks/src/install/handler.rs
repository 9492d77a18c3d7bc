//! One command that a client's settings have it run for an event.

use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::dialect::{Dialect, Matchers};
use super::subscriptions::{self, Subscription};
use crate::clients::client::Client;
use crate::clients::event::EventKind;
use crate::sys::dirs;

pub struct Handler {
    client: &'static Client,
    dialect: &'static Dialect,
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

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn whole_command(fields: &Value) -> String {
    let command = fields["command"].as_str().unwrap_or_default();
    let words = [command].into_iter().chain(items(&fields["args"]).filter_map(Value::as_str));
    if fields["args"].is_array() { shell_words::join(words) } else { command.to_owned() }
}

impl Handler {
    /// Every hook in a settings file, ours or not, in the file's order.
    pub fn all(client: &'static Client, dialect: &'static Dialect, settings: &Value) -> Vec<Handler> {
        let mut all = Vec::new();
        for (event, groups) in dialect.events(settings).as_object().into_iter().flatten() {
            for (group_index, group) in items(groups).enumerate() {
                let members: Vec<_> = if dialect.has_groups { items(&group["hooks"]).collect() } else { vec![group] };
                all.extend(members.into_iter().enumerate().map(|(index, fields)| Handler {
                    client,
                    dialect,
                    event: event.clone(),
                    matcher: group["matcher"].as_str().map(str::to_owned),
                    command: whole_command(fields),
                    fields: fields.clone(),
                    place: (group_index, index),
                }));
            }
        }
        all
    }

    /// The word of the command that names checkrein, if it runs the hook.
    pub fn program(&self) -> Option<String> {
        let is_ours = |word: &str| {
            Path::new(word).file_name().is_some_and(|name| name == "checkrein" || name == "checkrein.exe")
                || dirs::own_path().is_ok_and(|own| own == word)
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
        self.values("--client").last().map_or(!self.dialect.needs_client_flag, |name| name == self.client.name)
    }

    fn receives(&self, tool: &str) -> bool {
        let matcher = self.matcher.as_deref().unwrap_or_default();
        // Anything but a list of names is a regular expression.
        let is_separator = |mark: char| self.dialect.matcher_separators.contains(mark);
        let is_in_list = |mark: char| {
            mark.is_ascii_alphanumeric()
                || "_-".contains(mark)
                || is_separator(mark)
                || (mark == ' ' && self.dialect.allows_spaces_in_matcher)
        };
        match matcher {
            "" | "*" => true,
            _ if self.dialect.matchers != Matchers::Patterns && matcher.chars().all(is_in_list) => {
                matcher.split(is_separator).any(|name| name.trim() == tool)
            }
            _ => Regex::new(matcher).is_ok_and(|pattern| pattern.is_match(tool)),
        }
    }

    /// Whether the client takes the two for one hook, and runs it once.
    pub fn is_same_as(&self, other: &Handler) -> bool {
        let is_equal = |key: &&str| self.fields[key] == other.fields[key];
        self.dialect.runs_same_command_once && ["command", "args", "shell", "if", "name"].iter().all(is_equal)
    }

    /// A handler for a tool event that is no other subscription's was meant as the guard, whatever its matcher says.
    pub fn serves(&self, wanted: &Subscription) -> bool {
        let fits = |wanted: &Subscription| {
            wanted.event == self.event && wanted.tools.first().is_none_or(|tool| self.receives(tool.name))
        };
        fits(wanted)
            || (wanted.is_guard() && wanted.event == self.event && !subscriptions::of(self.client).iter().any(fits))
    }

    /// What the user may have added or changed and does no harm, for a handler that takes this one's place.
    pub fn users_fields(&self, wanted: &Subscription) -> impl Iterator<Item = (&String, &Value)> {
        let (dialect, least) = (self.dialect, self.least_timeout(wanted));
        self.fields.as_object().into_iter().flatten().filter(move |(key, value)| match key.as_str() {
            "type" | "command" | "matcher" | "args" | "async" | "if" => false,
            key if key == dialect.timeout_key => (dialect.is_timeout)(value) && value.as_f64() >= Some(least),
            _ => true,
        })
    }

    fn least_timeout(&self, wanted: &Subscription) -> f64 {
        f64::from(self.dialect.timeout_units_per_second * if wanted.stops_calls() { 1 } else { wanted.seconds / 2 })
    }

    /// Why the client would not heed this handler every time.
    pub fn flaw(&self, wanted: &Subscription) -> Option<String> {
        let left_out: Vec<_> = wanted.file_tools().filter(|tool| !self.receives(tool)).collect();
        let unit = self.dialect.timeout_units_per_second;
        let least = self.least_timeout(wanted);
        Some(if let Some(tool) = wanted.tools.first().map(|tool| tool.name).filter(|tool| !self.receives(tool)) {
            format!("its matcher leaves out {tool}")
        } else if self.dialect.ignores_args && self.fields.get("args").is_some() {
            format!("{} ignores its `args`", self.client.title)
        } else if !self.names_its_client() {
            format!("it lacks `--client {}`, so its replies are in another client's form", self.client.name)
        } else if self.fields["async"] == true && wanted.kind != EventKind::Failure {
            "it is async, so its replies are ignored".to_owned()
        } else if self.fields.get("if").is_some() {
            "its `if` lets commands past it".to_owned()
        } else if self.dialect.needs_fallback && !self.command.contains("||") {
            format!("it has no fallback, so {} would deny every call if the binary were moved", self.client.title)
        } else if !left_out.is_empty() {
            format!("its matcher leaves out {}, so rules about files do not apply there", left_out.join(" and "))
        } else if let Some(shell) = wanted.powershell_tool().filter(|tool| !self.receives(tool)) {
            format!("its matcher leaves out {shell}")
        } else {
            let timeout = self.fields[self.dialect.timeout_key].as_f64().filter(|timeout| *timeout < least)?;
            format!("its timeout of {timeout} {} is too short", if unit == 1 { "seconds" } else { "milliseconds" })
        })
    }
}
