//! What the model is to hear, kept until a call has run. Some clients let a hook speak only then.

use std::io;

use checkrein_engine::{Action, ToolCall};
use serde::{Deserialize, Serialize};

use super::sessions::SessionStore;
use crate::hash::hashed;

const WAITING: SessionStore<Waiting> = SessionStore::named("advice");
/// A call that the person refuses has no afterwards, so its advice stays until newer pushes it out.
const MOST: usize = 16;

#[derive(Default, Serialize, Deserialize)]
struct Waiting {
    #[serde(default)]
    advice: Vec<Advice>,
}

#[derive(Serialize, Deserialize)]
struct Advice {
    /// The call that it is about, as it was typed and as it was rewritten. With none, it follows any call.
    marks: Vec<u64>,
    lines: Vec<String>,
}

fn mark(call: &ToolCall) -> u64 {
    match &call.action {
        Action::Shell { command, .. } => hashed(command),
        // A client may name the server only before the call.
        Action::Mcp { tool, .. } => hashed(tool),
        _ => hashed(call.to_string()),
    }
}

/// `new_command` is what a shell call was rewritten to.
pub fn keep(session: &str, call: Option<&ToolCall>, new_command: Option<&str>, lines: Vec<String>) -> io::Result<()> {
    let marks: Vec<_> = call.map(mark).into_iter().chain(new_command.map(hashed)).collect();
    WAITING.update(session, |waiting| {
        let advice = &mut waiting.get_or_insert_default().advice;
        advice.retain(|earlier| earlier.marks != marks);
        advice.drain(..advice.len().saturating_sub(MOST));
        advice.push(Advice { marks, lines });
    })
}

pub fn take(session: &str, call: &ToolCall) -> io::Result<Vec<String>> {
    let is_due = |advice: &Advice| advice.marks.is_empty() || advice.marks.contains(&mark(call));
    if WAITING.read(session)?.is_none_or(|waiting| !waiting.advice.iter().any(is_due)) {
        return Ok(Vec::new());
    }
    WAITING.update(session, |waiting| {
        let (due, advice): (Vec<_>, Vec<_>) = waiting.take().unwrap_or_default().advice.into_iter().partition(is_due);
        *waiting = (!advice.is_empty()).then_some(Waiting { advice });
        due.into_iter().flat_map(|advice| advice.lines).collect()
    })
}
