//! One-time passes that the person gives with `checkrein allow`.

use std::path::PathBuf;
use std::{fs, io};

use checkrein_engine::{Action, ToolCall};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::clients::tools::ToolKind;
use crate::hash::hex;
use crate::sys::{dirs, files};

pub const LIFETIME: SignedDuration = SignedDuration::from_mins(5);

#[derive(Serialize, Deserialize)]
struct Grant {
    v: u32,
    /// Seconds since 1970.
    expires: i64,
}

/// Names one exact call in one folder. The log holds this, since its copy of the call is redacted.
pub fn digest(folder: &str, call: &ToolCall, kind: ToolKind) -> String {
    let identity = match &call.action {
        Action::Shell { command, .. } => command.clone(),
        // A patch is the same whether it comes through the shell or as a call of its own.
        action if kind == ToolKind::Patch => format!("\0{action:?}"),
        _ => format!("\0{}\0{}", call.name, sorted_input(call)),
    };
    hex(&Sha256::new().chain_update(folder).chain_update([0]).chain_update(identity).finalize()[..16])
}

/// An agent that repeats a call need not repeat the order of its arguments.
fn sorted_input(call: &ToolCall) -> Value {
    let mut input = serde_json::from_str(&call.input).unwrap_or_else(|_| Value::from(&*call.input));
    input.sort_all_objects();
    input
}

/// All that a grant would let through, for the person to read. `None` for a command, which says it all.
pub fn content(call: &ToolCall) -> Option<String> {
    match &call.action {
        Action::Shell { .. } => None,
        _ => Some(call.to_string() + &outline(&sorted_input(call), "\n  ")),
    }
}

/// Every line of a text is marked, so that none can pose as another argument.
fn outline(value: &Value, line_start: &str) -> String {
    let member = |label: &str, value| format!("{line_start}{label}:{}", outline(value, &format!("{line_start}  ")));
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| member(&key.escape_debug().to_string(), value)).collect()
        }
        Value::Array(items) => items.iter().zip(1..).map(|(item, number)| member(&number.to_string(), item)).collect(),
        Value::String(text) if text.contains('\n') => {
            text.split('\n').flat_map(|line| [line_start, "| ", line]).collect()
        }
        Value::String(text) => format!(" {text}"),
        other => format!(" {other}"),
    }
}

fn path(digest: &str) -> io::Result<PathBuf> {
    let is_digest = !digest.is_empty() && digest.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_digest {
        Ok(dirs::state()?.join("allow").join(digest))
    } else {
        Err(io::Error::other("the log record is damaged"))
    }
}

pub fn give(digest: &str) -> io::Result<()> {
    files::write_private(
        &path(digest)?,
        &[&serde_json::to_vec(&Grant { v: 1, expires: (Timestamp::now() + LIFETIME).as_second() })?],
    )
}

/// Uses up the grant for `digest`, if there is a live one. Of two racing hooks only one can remove the file.
pub fn take(digest: &str) -> bool {
    let taken = path(digest).and_then(|path| {
        let grant: Grant = serde_json::from_slice(&fs::read(&path)?)?;
        fs::remove_file(path).map(|()| grant)
    });
    taken.is_ok_and(|grant| grant.expires >= Timestamp::now().as_second())
}
