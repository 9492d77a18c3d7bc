//! Secrets in structured data.

use serde_json::Value;

use super::names::{self, Meaning};
use super::prose::redact_prose;
use super::{MASK, holds_named_secret, redact};

/// Wider than the names that count in text, since a key is surely a name.
const SECRET_NAMES: [&str; 10] = [
    "authorization",
    "cookie",
    "password",
    "passwd",
    "passphrase",
    "secret",
    "credential",
    "apikey",
    "privatekey",
    "accesskey",
];

/// Masks secrets at every depth: in each string, and whole under a key that names one. Token counts stay.
pub fn redact_json(value: &Value) -> Value {
    let member = |(key, value): (&String, &Value)| {
        let name = key.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "");
        let is_secret = SECRET_NAMES.iter().any(|secret| name.contains(secret))
            || (name.contains("token") && (name.ends_with("token") || has_text(value)))
            || value.as_str().is_some_and(|text| Meaning::of(key).covers(text));
        let is_id = names::is_identifier(key) && value.as_str().is_some_and(|text| !holds_named_secret(text));
        let kept = match value {
            Value::Null => Value::Null,
            _ if is_secret => MASK.into(),
            _ if is_id => value.clone(),
            _ => redact_json(value),
        };
        (redact(key).into_owned(), kept)
    };
    match value {
        Value::String(text) => redact_prose(text).into(),
        Value::Array(items) => items.iter().map(redact_json).collect(),
        Value::Object(members) => Value::Object(members.iter().map(member).collect()),
        other => other.clone(),
    }
}

fn has_text(value: &Value) -> bool {
    match value {
        Value::String(text) => text.len() > 10 || text.parse::<u64>().is_err(),
        Value::Array(items) => items.iter().any(has_text),
        Value::Object(members) => members.values().any(has_text),
        _ => false,
    }
}
