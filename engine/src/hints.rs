//! Patterns that are valid, but most likely not what their author meant.

use serde_json::Value;

use crate::guard::Guard;
use crate::host::{FileKind, Host};
use crate::rules::format::REGEX_PREFIX;
use crate::wildcard::has_wildcard;

const PATH_KEYS: [&str; 8] =
    ["path", "file", "unless_path", "staged", "branch_changes", "changed", "unless_changed", "needs_change"];
/// Names of clients' tools that no `program` ever has.
const TOOL_NAMES: [&str; 9] = ["Bash", "Grep", "Glob", "WebFetch", "WebSearch", "Agent", "Task", "TodoWrite", "Skill"];

/// For the rule `id`, in the project of `host`.
pub fn hints(guard: &Guard, id: &str, host: &dyn Host) -> Vec<String> {
    let mut pending: Vec<Value> =
        guard.rules().conditions(id).iter().filter_map(|it| serde_json::from_str(it).ok()).collect();
    let mut found = Vec::new();
    while let Some(Value::Object(keys)) = pending.pop() {
        for (key, value) in keys {
            for item in value.as_array().into_iter().flatten() {
                match item {
                    Value::String(pattern) if !pattern.starts_with(REGEX_PREFIX) => {
                        found.extend(hint(&key, pattern, host))
                    }
                    Value::Object(_) => pending.push(item.clone()),
                    _ => {}
                }
            }
        }
    }
    found.sort();
    found.dedup();
    found
}

fn hint(key: &str, pattern: &str, host: &dyn Host) -> Option<String> {
    let is_folder = || host.file_kind(&format!("{}/{pattern}", host.project())) == Some(FileKind::Folder);
    Some(match key {
        _ if PATH_KEYS.contains(&key) && pattern.starts_with('!') => {
            format!("`{pattern}` leaves nothing out; exceptions go in `unless_path` or `unless_changed`")
        }
        _ if PATH_KEYS.contains(&key) && !pattern.ends_with('/') && is_folder() => {
            format!("`{pattern}` is the folder alone; `{pattern}/` takes in its files")
        }
        "text" | "subject" if !has_wildcard(pattern) && (key == "subject" || pattern.contains(' ')) => {
            format!("`{pattern}` must be the whole of the {key}; `*{pattern}*` may stand anywhere in it")
        }
        "adds" | "removes" | "contains" | "message" | "line" | "says" | "prompt" if is_choice(pattern) => {
            format!(
                "the `|` in `{pattern}` is only a character; for a choice, write a list or `{REGEX_PREFIX}{pattern}`"
            )
        }
        "program" if TOOL_NAMES.contains(&pattern) || pattern.starts_with("mcp__") => {
            format!("`{pattern}` is no program; its kind goes in `tool`")
        }
        _ => return None,
    })
}

fn is_choice(pattern: &str) -> bool {
    pattern
        .split_once('|')
        .is_some_and(|(a, b)| a.ends_with(char::is_alphanumeric) && b.starts_with(char::is_alphanumeric))
}
