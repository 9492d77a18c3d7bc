//! The gates that hold a call, by what the session has done so far.

use std::io;

use checkrein_engine::binary::stop::Entry;
use checkrein_engine::{Level, ToolCall, Verdict};

use super::context::Context;
use crate::history::{self, listener::Extent};
use crate::policy::Policy;
use crate::sys::files;
use crate::sys::machine::Machine;

/// Adds them to `verdict`. The transcript is read only for a call that some gate is before.
pub fn hold(verdict: &mut Verdict, call: &ToolCall, context: &mut Context, machine: &Machine, policy: &mut Policy) {
    let reaches_gate = verdict.reaches_gate() || policy.reaches_gate_elsewhere;
    if !reaches_gate || verdict.level() == Some(Level::Deny) || context.is_trial() {
        return;
    }
    let past = past(context).map_err(|error| {
        let fault =
            format!("the transcript could not be read, so the gates before this call were not fully checked: {error}");
        context.notices.report("gate", &fault);
    });
    policy.hold(call, past.ok().as_deref(), machine, verdict);
}

/// A sub-agent answers for what the main agent did before it, too. A new session may have no file yet.
fn past(Context { client, origin, .. }: &Context) -> io::Result<Vec<Entry>> {
    let read = |transcript| history::tail(&client.history, &origin.session, transcript, Extent::Session);
    let mut entries = match origin.transcript.as_deref() {
        Some(path) => files::if_present(read(Some(path)))?.unwrap_or_default(),
        None => read(None)?,
    };
    if let Some(path) = origin.subagent_transcript.as_deref() {
        entries.extend(files::if_present(read(Some(path)))?.into_iter().flatten());
    }
    Ok(entries)
}
