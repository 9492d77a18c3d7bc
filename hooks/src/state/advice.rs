//! What the model is to hear about its terms, kept from before a call until after it. Some clients let a hook speak only then.

use std::io;

use checkrein_engine::{Action, ToolCall};
use serde::{Deserialize, Serialize};

use super::sessions::SessionStore;
use crate::hash::hashed;

const WAITING: SessionStore<Waiting> = SessionStore::named("advice");

#[derive(Serialize, Deserialize)]
struct Waiting {
    /// A call that the person refuses has no afterwards, and its advice is not for the next one.
    call: u64,
    lines: Vec<String>,
}

/// `new_command` is what a shell call was rewritten to.
fn mark(call: &ToolCall, new_command: Option<&str>) -> u64 {
    match &call.action {
        Action::Shell { command, .. } => hashed(new_command.unwrap_or(command)),
        _ => hashed(call.to_string()),
    }
}

pub fn keep(session: &str, call: &ToolCall, new_command: Option<&str>, lines: Vec<String>) -> io::Result<()> {
    WAITING.update(session, |waiting| *waiting = Some(Waiting { call: mark(call, new_command), lines }))
}

pub fn take(session: &str, call: &ToolCall) -> io::Result<Vec<String>> {
    if WAITING.read(session)?.is_none_or(|waiting| waiting.call != mark(call, None)) {
        return Ok(Vec::new());
    }
    WAITING.update(session, |waiting| waiting.take().map(|waiting| waiting.lines).unwrap_or_default())
}
