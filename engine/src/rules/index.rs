//! How rules are laid out in a [table](crate::table): each condition under every key that can reach it.
//!
//! A key is a program, a program and its first word, or one of those below.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::format::{Body, Condition, Effect, Kind, Level, REGEX_PREFIX, Rule, RuleInfo, TOOL_KINDS, is_name};
use super::prefilter;
use super::values::stated_keys;

/// The key of conditions that any program may meet.
pub const ANY_PROGRAM: &str = "*";
/// The key of conditions on files, which only a call with an effect on one can meet.
pub const ANY_EFFECT: &str = "@";
/// Starts the key of conditions that any program may meet if it is given that variable.
pub const VARIABLE: &str = "$";
/// Starts the key of a rule's [`RuleInfo`].
pub const INFO: &str = "#";
/// The key of conditions on reading a file.
pub const ANY_READ: &str = "<";
/// The key of conditions on the message of any program that takes one.
pub const ANY_MESSAGE: &str = "\"";
/// Starts the key of conditions on a kind of tool. By itself, it is for any kind.
pub const TOOL: &str = "%";
/// The keys of every gate, check and note.
pub const GATE: &str = "!gate";
pub const CHECK: &str = "!check";
pub const NOTE: &str = "!note";

/// A condition or gate as stored, with enough of its rule to know whether it is switched on.
#[derive(Serialize, Deserialize)]
pub struct Row<'a, When> {
    pub rule: &'a str,
    pub pack: &'a str,
    pub level: Level,
    pub on: bool,
    /// The condition is a gate's `before`, which stops nothing by itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gate: bool,
    pub when: When,
}

/// The keys and values for `rule`. The value for a condition is its prefilter, a tab and a [`Row`].
pub fn rows(rule: &Rule) -> Vec<(String, String)> {
    let info = &rule.info;
    let mut rows = vec![(format!("{INFO}{}", info.id), serde_json::to_string(info).unwrap_or_default())];
    let (conditions, whole) = match &rule.body {
        Body::Conditions(conditions) => (conditions.clone(), None),
        Body::Gate(gate) => (gate.before.iter().map(|it| it.condition()).collect(), Some((GATE, stored(info, gate)))),
        Body::Check(check) => (Vec::new(), Some((CHECK, stored(info, check)))),
        Body::Note(note) => (Vec::new(), Some((NOTE, stored(info, note)))),
    };
    for condition in &conditions {
        let stored = format!("{}\t{}", prefilter::of(condition), stored(info, condition));
        rows.extend(keys(condition).into_iter().map(|key| (key, stored.clone())));
    }
    rows.extend(whole.map(|(key, stored)| (key.to_owned(), format!("\t{stored}"))));
    rows
}

fn stored(info: &RuleInfo, when: &impl Serialize) -> String {
    let (level, on, gate) = (info.level, info.on_by_default, info.kind == Kind::Gate);
    let row = Row { rule: &info.id, pack: &info.pack, level, on, gate, when: stated_keys(when) };
    serde_json::to_string(&row).unwrap_or_default()
}

fn is_literal(text: &str) -> bool {
    is_name(text) && !text.starts_with(REGEX_PREFIX)
}

/// For a condition that names no program, or names it by a pattern.
fn general_keys(condition: &Condition) -> Vec<String> {
    let Condition { env, tool, effect, staged, input, .. } = condition;
    if !env.is_empty() && env.keys().all(|name| is_literal(name)) {
        return env.keys().map(|name| format!("{VARIABLE}{name}")).collect();
    }
    let kinds: Vec<_> = tool.iter().filter_map(|name| name.split(':').next()).collect();
    if !kinds.is_empty() && kinds.iter().all(|kind| TOOL_KINDS.contains(kind)) {
        return kinds.iter().map(|kind| format!("{TOOL}{kind}")).collect::<BTreeSet<_>>().into_iter().collect();
    }
    let keys: &[&str] = if !staged.is_empty() {
        &["git"]
    } else if condition.concerns_message() {
        &[ANY_MESSAGE]
    } else if !tool.is_empty() || !input.is_empty() {
        &[TOOL]
    } else if condition.operand_effect().is_some() || !condition.concerns_files() {
        &[ANY_PROGRAM]
    } else if effect[..] == [Effect::Read] {
        &[ANY_READ]
    } else if condition.concerns_reads() {
        &[ANY_READ, ANY_EFFECT]
    } else {
        &[ANY_EFFECT]
    };
    keys.iter().map(|key| (*key).to_owned()).collect()
}

fn keys(condition: &Condition) -> Vec<String> {
    if condition.program.is_empty() || !condition.program.iter().all(|program| is_literal(program)) {
        return general_keys(condition);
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
