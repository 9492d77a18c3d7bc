//! One rule, gate or note as TOML that a person would be glad to edit.
//!
//! A serializer would drop the comments, and spread each small table over a section of its own.

use checkrein_engine::Guard;
use checkrein_engine::binary::rules::failing_examples;
use serde_json::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use crate::sys::terminal::escape_controls;

const WIDTH: usize = 110;

pub struct Entry {
    /// `rule`, `gate` or `note`.
    pub kind: &'static str,
    pub comment: String,
    /// An object. Its `when`, if it has one, is a list of objects. Empty values are left out.
    pub keys: Value,
}

impl Entry {
    pub fn to_toml(&self) -> String {
        let mut text = commented(&self.comment);
        text += &format!("[[{}]]\n{}", self.kind, key_lines(&self.keys));
        for alternative in self.keys["when"].as_array().into_iter().flatten() {
            text += &format!("\n[[{}.when]]\n{}", self.kind, key_lines(alternative));
        }
        text
    }

    /// What `rules test` would have against it.
    pub fn fault(&self) -> Option<String> {
        let mut guard = Guard::default();
        if let Some(problem) = guard.add_pack("draft", &self.to_toml()).into_iter().next() {
            return Some(problem.message);
        }
        let mut added = guard.rules().list().into_iter().filter(|(number, _)| *number > 0);
        added.find_map(|(_, rule)| failing_examples(&guard, &rule).pop())
    }
}

/// The keys of all `tables`, in order. A later value replaces an earlier one.
pub fn merged<const N: usize>(tables: [Value; N]) -> Value {
    Value::Object(tables.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect())
}

pub fn commented(text: &str) -> String {
    let comment = |line: &str| format!("# {}", escape_controls(line)).trim_end().to_owned() + "\n";
    text.lines().map(comment).collect()
}

fn pairs(table: &Value) -> impl Iterator<Item = String> {
    let is_empty = |value: &Value| value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
    let entries =
        table.as_object().into_iter().flatten().filter(move |(key, value)| *key != "when" && !is_empty(value));
    entries.map(|(key, value)| format!("{} = {}", key.to_toml_key(), inline(value)))
}

fn key_lines(table: &Value) -> String {
    pairs(table).map(|pair| pair + "\n").collect()
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Object(_) => format!("{{ {} }}", pairs(value).collect::<Vec<_>>().join(", ")),
        Value::Array(items) => match &items.iter().map(inline).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            items if items.join(", ").len() < WIDTH => format!("[{}]", items.join(", ")),
            items => format!("[\n  {},\n]", items.join(",\n  ")),
        },
        other => other.to_string(),
    }
}

fn quoted(text: &str) -> String {
    let builder = TomlStringBuilder::new(text);
    if text.lines().all(|line| escape_controls(line) == line) {
        return builder.as_default().to_toml_value();
    }
    // What could act on a terminal is printed as an escape, which keeps its meaning only within double quotes.
    builder.as_basic().to_toml_value()
}
