//! The end of a turn.

use std::io;
use std::time::Duration;

use checkrein_engine::Host;
use checkrein_engine::binary::stop::{Cause, Entry, Judge, Ruling, Turn};

use super::{TRIAL_SESSION, notices};
use crate::clients::{Client, Event, Outcome, TurnEnd};
use crate::ending::Ending;
use crate::ending::pushes::{Claim, Stop};
use crate::history::{self, Harness};
use crate::looping;
use crate::policy::Policy;
use crate::state::log;
use crate::sys::machine::Machine;

pub fn handle(event: &Event, end: &TurnEnd) -> Outcome {
    if event.session == TRIAL_SESSION {
        return Outcome::default();
    }
    let machine = Machine::at(event.folder.as_deref());
    let mut policy = Policy::load(machine.path(), &[]);
    let mut outcome = Outcome::default();
    let entries = match transcript(event, end) {
        Ok(entries) => entries,
        // The words alone can still be judged, so this is a fault only where more was needed.
        Err(error) if end.final_text.is_none() || !policy.guard().rules().gates().is_empty() => {
            outcome.report(
                "stop",
                &format!("the transcript could not be read, so the stop was not fully checked: {error}"),
            );
            Vec::new()
        }
        Err(_) => Vec::new(),
    };
    let recorded = Turn::recorded(&entries).final_text;
    let Some(final_text) = end.final_text.as_deref().or((!entries.is_empty()).then_some(recorded)) else {
        return outcome;
    };
    let (judge, turn) =
        (Judge::default(), Turn { entries: &entries, final_text, has_running_task: end.has_running_task });
    // With nothing to go by, a count that is never reset is the lesser harm.
    let is_continuation = end.is_continuation.unwrap_or_else(|| entries.is_empty() || turn.rounds().len() > 1);
    let stop = Stop { session: &event.session, turn_id: &end.turn, turn: &turn, is_continuation };
    if end.is_planning {
        act(&Ruling::new(Cause::Planning, ""), false, &stop, &machine, &mut outcome);
        return outcome;
    }
    let ending = Ending::new(&judge, &turn, &mut policy, &machine);

    let is_answered = looping::stage::answers(&stop, &ending, &mut policy, &mut outcome).unwrap_or_else(|error| {
        outcome.report("loop", &format!("the loop could not go on: {error}"));
        outcome.push.is_some()
    });
    if !is_answered {
        match ending.rule(policy.own_config().and_then(|config| config.model.as_ref())) {
            Ok(ruling) => act(&ruling, ending.insists(&ruling), &stop, &machine, &mut outcome),
            Err(error) => outcome.report("stop", &format!("the model judge failed, so the stop went through: {error}")),
        }
    }
    if outcome.push.is_none() && !end.has_running_task {
        ending.unmet_gates.iter().for_each(|gate| outcome.tell(&format!("the turn ended with an open {gate}")));
    }
    outcome.for_user.extend(notices::for_user(&policy, &event.session, false));
    outcome
}

/// An older client gives no final text, and may call the hook just before it writes that down.
fn transcript(event: &Event, end: &TurnEnd) -> io::Result<Vec<Entry>> {
    const POLLS: usize = 10;
    let harness = match event.client {
        Client::Claude => Harness::Claude,
        Client::Codex => Harness::Codex,
        Client::Gemini => Harness::Gemini,
        Client::Opencode => Harness::Opencode,
    };
    let read = || history::tail(harness, &event.session, event.transcript.as_deref());
    for _ in 0..POLLS {
        let entries = read()?;
        if end.final_text.is_some() || Turn::recorded(&entries).last_words().is_some() {
            return Ok(entries);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    read()
}

fn act(ruling: &Ruling, insists: bool, stop: &Stop<'_>, machine: &Machine, outcome: &mut Outcome) {
    let claim = if ruling.category().pushes() { stop.claim(insists).map(Some) } else { stop.pass().map(|()| None) };
    let claim = claim.unwrap_or_else(|error| {
        log::fault("stop", &format!("the pushes could not be counted: {error}"));
        // A turn's first push needs no count.
        ruling.category().pushes().then_some(if stop.is_continuation { Claim::Spent } else { Claim::Push(1) })
    });
    let (push, gave_up) = match claim {
        Some(Claim::Push(number)) => (Some(number), ""),
        Some(Claim::Spent) => (None, "let through, as this turn's pushes are used up: "),
        Some(Claim::Unheeded) => (None, "let through, as the last push brought no tool call: "),
        None => (None, ""),
    };
    outcome.push = push.map(|number| ruling.feedback(number, stop.turn));
    tracing::info!(
        event = "stop",
        decision = if push.is_some() { "push" } else { "stop" },
        category = %ruling.category(),
        rule = ruling.rule(),
        message = format!("{gave_up}{}", ruling.reason()),
        push,
        cwd = machine.folder(),
        session = stop.session,
    );
}
