//! A tool's arguments, as the texts that a rule's patterns meet.

use serde_json::Value;

/// Each value by its dotted name. The items of a list all have the list's name.
pub fn flattened(json: &str) -> Vec<(String, String)> {
    let mut pending = vec![(String::new(), serde_json::from_str(json).unwrap_or_default())];
    let mut found = Vec::new();
    while let Some((name, value)) = pending.pop() {
        match value {
            Value::Null => {}
            Value::String(text) => found.push((name, text)),
            Value::Array(items) => pending.extend(items.into_iter().map(|item| (name.clone(), item))),
            Value::Object(keys) => {
                let dot = if name.is_empty() { "" } else { "." };
                pending.extend(keys.into_iter().map(|(key, value)| (format!("{name}{dot}{key}"), value)));
            }
            other => found.push((name, other.to_string())),
        }
    }
    found
}
