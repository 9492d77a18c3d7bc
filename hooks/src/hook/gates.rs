//! The gates that hold a call, by what the session has done so far.

use std::time::{Duration, Instant};
use std::{io, thread};

use checkrein_engine::binary::stop::{Entry, Status};
use checkrein_engine::{ToolCall, Verdict};

use super::context::Context;
use crate::history::{self, listener::Extent};
use crate::policy::Policy;
use crate::sys::files;
use crate::sys::machine::Machine;

/// Adds them to `verdict`. The transcript is read only for a call that some gate is before.
pub fn hold(verdict: &mut Verdict, call: &ToolCall, context: &mut Context, machine: &Machine, policy: &mut Policy) {
    if !policy.reaches_gate(verdict) || context.is_trial() {
        return;
    }
    let past = past(call, context).map_err(|error| {
        let fault =
            format!("the transcript could not be read, so the gates before this call were not fully checked: {error}");
        context.notices.report("gate", &fault);
    });
    policy.hold(call, past.ok().as_deref(), machine, verdict);
}

/// What came before `call`. Where the transcript lags, this waits for it to have the call and the result before that.
fn past(call: &ToolCall, context: &Context) -> io::Result<Vec<Entry>> {
    const LONGEST_WAIT: Duration = Duration::from_millis(600);
    let (started, is_pending) =
        (Instant::now(), |entry: &Entry| matches!(entry, Entry::Call(it) if it.status == Status::Unknown));
    loop {
        let mut entries = transcript(context)?;
        let is_this = |entry: &Entry| matches!(entry, Entry::Call(it) if it.call.to_string() == call.to_string());
        let this = entries.iter().rposition(|entry| is_pending(entry) && is_this(entry));
        // The calls after it were sent along with it, and have not run.
        entries.truncate(this.unwrap_or(entries.len()));
        let last_call =
            entries.iter().rev().take_while(|entry| !entry.opens_turn()).find(|it| matches!(it, Entry::Call(_)));
        let is_current = this.is_some() && !last_call.is_some_and(is_pending);
        if is_current || !context.origin.is_recorded_late || started.elapsed() > LONGEST_WAIT {
            return Ok(entries);
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// A sub-agent answers for what the main agent did before it, too. A new session may have no file yet.
fn transcript(Context { client, origin, .. }: &Context) -> io::Result<Vec<Entry>> {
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
