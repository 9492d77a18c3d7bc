//! How rules are laid out in a [table](crate::table): each condition under every key that can reach it.
//!
//! A key is a program, a program and its first word, or one of those below.

use serde::{Deserialize, Serialize};

use super::format::{Condition, Level, REGEX_PREFIX, Rule, RuleInfo, is_name};
use super::prefilter;

/// The key of conditions that any program may meet.
pub const ANY_PROGRAM: &str = "*";
/// The key of conditions on files, which only a call with an effect on one can meet.
pub const ANY_EFFECT: &str = "@";
/// Starts the key of conditions that any program may meet if it is given that variable.
pub const VARIABLE: &str = "$";
/// Starts the key of a rule's [`RuleInfo`].
pub const INFO: &str = "#";
/// The key of every gate.
pub const GATE: &str = "!gate";

/// A condition or gate as stored, with enough of its rule to know whether it is switched on.
#[derive(Serialize, Deserialize)]
pub struct Row<'a, When> {
    pub rule: &'a str,
    pub pack: &'a str,
    pub level: Level,
    pub on: bool,
    pub when: When,
}

/// The keys and values for `rule`. The value for a condition is its prefilter, a tab and a [`Row`].
pub fn rows(rule: &Rule) -> Vec<(String, String)> {
    let info = &rule.info;
    let mut rows = vec![(format!("{INFO}{}", info.id), serde_json::to_string(info).unwrap_or_default())];
    for condition in &rule.conditions {
        let stored = stored(info, &prefilter::of(condition), condition);
        rows.extend(keys(condition).into_iter().map(|key| (key, stored.clone())));
    }
    rows.extend(rule.gate.as_ref().map(|gate| (GATE.to_owned(), stored(info, "", gate))));
    rows
}

fn stored(info: &RuleInfo, prefilter: &str, when: &impl Serialize) -> String {
    let mut when = serde_json::to_value(when).unwrap_or_default();
    if let Some(keys) = when.as_object_mut() {
        keys.retain(|_, value| !matches!(&*value.to_string(), "[]" | "{}" | "null" | "false" | "\"\""));
    }
    let row = Row { rule: &info.id, pack: &info.pack, level: info.level, on: info.on_by_default, when };
    format!("{prefilter}\t{}", serde_json::to_string(&row).unwrap_or_default())
}

fn keys(condition: &Condition) -> Vec<String> {
    let is_literal = |text: &str| is_name(text) && !text.starts_with(REGEX_PREFIX);
    if condition.program.is_empty() || !condition.program.iter().all(|program| is_literal(program)) {
        if !condition.env.is_empty() && condition.env.keys().all(|name| is_literal(name)) {
            return condition.env.keys().map(|name| format!("{VARIABLE}{name}")).collect();
        }
        let needs_effect = condition.concerns_files() && condition.operand_effect().is_none();
        return vec![if needs_effect { ANY_EFFECT } else { ANY_PROGRAM }.to_owned()];
    }
    let first_words: Vec<&str> = condition.subcommand.iter().filter_map(|words| words.split(' ').next()).collect();
    let mut keys = condition.program.0.clone();
    if !first_words.is_empty() && first_words.iter().all(|word| is_literal(word)) {
        keys =
            keys.iter().flat_map(|program| first_words.iter().map(move |word| format!("{program} {word}"))).collect();
    }
    keys.sort();
    keys.dedup();
    keys
}
