//! The arguments that a tool's schema wants repeated as headers, so that a gateway can route on them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

/// A header for each value in `arguments` whose property has `x-mcp-header`, at any depth.
pub fn headers(schema: &Value, arguments: &Value) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        match (property["x-mcp-header"].as_str(), &arguments[name]) {
            (_, nested @ Value::Object(_)) => found.extend(headers(property, nested)),
            (None, _) | (_, Value::Null | Value::Array(_)) => {}
            (Some(header), Value::String(text)) => found.push((format!("mcp-param-{header}"), encode(text))),
            (Some(header), scalar) => found.push((format!("mcp-param-{header}"), scalar.to_string())),
        }
    }
    found
}

fn encode(text: &str) -> String {
    let is_printable = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    if is_printable && text == text.trim() && !looks_encoded {
        text.to_owned()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
    }
}
