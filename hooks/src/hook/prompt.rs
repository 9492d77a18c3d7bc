//! A message from the person: the moment for a checkpoint and for notes, and the start of the agent's own work.

use std::io;
use std::time::Duration;

use checkrein_engine::Host;
use checkrein_engine::binary::saves::Need;
use checkrein_engine::binary::text::redact_prose;

use super::context::Context;
use crate::history::typed;
use crate::policy::Policy;
use crate::state::log::Decision;
use crate::state::saves::gap::Gap;
use crate::state::saves::record::Kind;
use crate::state::saves::store::Store;
use crate::state::saves::{checkpoint, journal, prune};
use crate::sys::machine::Machine;
use crate::sys::process;

/// What is left of a second once the last file and the record are written.
const CHECKPOINT_TIME: Duration = Duration::from_millis(750);
const LONGEST_EXCERPT: usize = 200;

/// Returns the notes for the agent.
pub fn handle(context: &mut Context, text: &str) -> Vec<String> {
    let wording = context.client.history.wording;
    let machine = Machine::at(context.origin.folder.as_deref());
    // Some clients send a stop hook's feedback by this way too, and that goes on with the same turn.
    if typed::feedback(text.trim_start(), wording).is_some() {
        return Vec::new();
    }
    let mut policy = Policy::load(machine.path(), &[]);
    let words = typed::words(&text[..text.floor_char_boundary(64 << 10)], wording).unwrap_or_default();
    let excerpt = redact_prose(&words[..words.floor_char_boundary(4 * LONGEST_EXCERPT)]);
    let excerpt = &excerpt[..excerpt.floor_char_boundary(LONGEST_EXCERPT)];
    checkpoint(context, &machine, &policy, excerpt);
    // Broken files are named at each call. Here the person hears only of notes that wait for trust.
    policy.awaiting_trust.clear();
    let notes = policy.notes_for(if words.is_empty() { text } else { &words });
    policy.problems.clear();
    context.notices.tell_about(&policy, &context.origin.session, false);
    notes
}

pub fn checkpoint(context: &mut Context, machine: &Machine, policy: &Policy, excerpt: &str) {
    if policy.saves()
        && let Err(error) = take(machine, &context.origin.session, excerpt)
    {
        context.notices.report("prompt", &format!("no whole checkpoint could be made: {error}"));
    }
}

fn take(machine: &Machine, session: &str, excerpt: &str) -> io::Result<()> {
    journal::end(session)?;
    let checkpoint = checkpoint::take(machine, Kind::Checkpoint, session, excerpt, CHECKPOINT_TIME)?;
    journal::begin(session, checkpoint.as_ref())?;
    let Some(checkpoint) = checkpoint else { return Ok(()) };
    let is_unfinished = checkpoint.gaps.iter().any(|(_, gap)| matches!(gap, Gap::OutOfTime));
    tracing::info!(
        event = "prompt",
        decision = Decision::Checkpoint.name(),
        save = checkpoint.stored.as_ref().filter(|stored| !stored.record.kept.is_empty()).map(|stored| stored.id()),
        message = if is_unfinished { "to be finished in the background" } else { "taken" },
        cwd = machine.folder(),
        session,
    );
    if is_unfinished {
        process::detach_self(&["upkeep", &format!("--checkpoint={session}")], machine.path())?;
    } else if let Some(stored) = &checkpoint.stored {
        prune::start_if_due(&Store::open()?, &stored.record.kept)?;
    }
    checkpoint.gaps.into_iter().try_for_each(|gap| match gap {
        (Need::Stop, Gap::Unreadable(cause)) | (_, Gap::Failed(cause)) => Err(io::Error::other(cause)),
        _ => Ok(()),
    })
}
