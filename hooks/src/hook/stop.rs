//! The end of a turn. [`handle`] is the whole path, in order.

use std::io;
use std::time::Duration;

use checkrein_engine::binary::rules::Moment;
use checkrein_engine::binary::stop::{Attempt, CallRecord, Cause, Entry, Need, Ruling, Turn, Unmet};
use checkrein_engine::{Action, Host, Level};

use super::context::Context;
use crate::checks;
use crate::clients::event::TurnEnd;
use crate::clients::response::StopResponse;
use crate::ending::Ending;
use crate::ending::pushes::{Claim, PushCounter};
use crate::history::{self, listener::Extent};
use crate::looping::stage::{self, LoopAnswer};
use crate::policy::Policy;
use crate::state::log::{self, Decision};
use crate::state::saves::journal;
use crate::sys::machine::Machine;

pub fn handle(context: &mut Context, end: &TurnEnd) -> StopResponse {
    if context.is_trial() || !context.client.can.push {
        return StopResponse::Pass;
    }
    let machine = Machine::at(context.origin.folder.as_deref());
    let mut policy = Policy::load(machine.path(), &[]);
    let has_gates = policy.guard().rules().has_gates();
    let is_subagent = end.subagent.is_some();
    if is_subagent && !policy.guard().rules().gates().iter().any(|gate| gate.when.subagents) {
        return StopResponse::Pass;
    }

    // What happened in the turn. Words alone can be judged, so a lost transcript is a fault only if more was needed.
    let entries = transcript(context, end).unwrap_or_else(|error| {
        if end.final_text.is_none() || has_gates {
            let fault = format!("the transcript could not be read, so the stop was not fully checked: {error}");
            context.notices.report("stop", &fault);
        }
        Vec::new()
    });
    let final_text = match &end.final_text {
        Some(text) => text,
        None if entries.is_empty() => return StopResponse::Pass,
        None => Turn::recorded(&entries).final_text,
    };
    let Context { origin, notices, .. } = context;
    let baseline = (has_gates && !is_subagent).then(|| journal::baseline(&origin.session)).flatten();
    let turn = Turn { background: end.background.clone(), baseline, is_subagent, ..Turn::new(&entries, final_text) };
    // With nothing to go by, a count that is never reset is the lesser harm.
    let is_continuation = end.is_continuation.unwrap_or_else(|| entries.is_empty() || turn.rounds().len() > 1);
    let (session, subagent) = (&*origin.session, end.subagent.as_deref());
    let counter = PushCounter { session, subagent, turn_id: &end.turn_id, turn: &turn, is_continuation };
    let mut ending = Ending::new(&turn, &mut policy, &machine);
    if !end.is_planning && !is_subagent {
        ending.unmet_gates.extend(failed_checks(&turn, &mut policy, &machine, &origin.session));
    }

    // The first of these that applies decides: plan mode, a loop, the judge.
    let response = if end.is_planning {
        act_on(&Ruling::new(Cause::Planning, ""), false, &counter, &machine)
    } else if let Some(LoopAnswer { response, has_ended }) =
        (!is_subagent).then(|| stage::answer(session, &ending, &mut policy, notices)).flatten()
    {
        // The judge must not push on the turn that the loop has just handed back.
        if has_ended && let Err(error) = counter.spend_all() {
            notices.report("loop", &format!("the loop could not go on: {error}"));
        }
        response
    } else {
        // Exemptions, gates, evidence, and last the agent's words. Its pushes are counted.
        match ending.rule(policy.own_config().and_then(|config| config.model.as_ref())) {
            Ok(Ruling { cause: Cause::Silence, .. }) if end.may_hide_words => StopResponse::Pass,
            Ok(ruling) => act_on(&ruling, ending.insists(&ruling), &counter, &machine),
            Err(error) => {
                notices.report("stop", &format!("the model judge failed, so the stop went through: {error}"));
                StopResponse::Pass
            }
        }
    };

    if has_gates && machine.is_out_of_time() {
        notices.report("stop", "git took too long to say what changed, so a gate may have missed a change");
    }

    // What the person is told. A plan is no work yet, so it leaves no gate open.
    if !end.is_planning {
        if matches!(response, StopResponse::Pass) && !turn.is_waiting(&machine) {
            ending.unmet_gates.iter().for_each(|gate| notices.tell(&format!("the turn ended with an open {gate}")));
        }
        notices.tell_about(&policy, &origin.session, false);
    }
    response
}

/// Runs the checks that are due at a stop. One about changed files is left out after a turn that could change none.
fn failed_checks(turn: &Turn, policy: &mut Policy, machine: &Machine, session: &str) -> Vec<Unmet> {
    let may_change = |CallRecord { call, .. }: &CallRecord| {
        call.changes_files() || matches!(call.action, Action::Shell { .. } | Action::Agent { .. } | Action::Mcp { .. })
    };
    let mut due = policy.checks_at(Moment::Stop, machine);
    due.retain(|(_, due)| due.files.is_empty() || turn.calls_of_work().any(may_change));
    if due.is_empty() || turn.exemption(machine).is_some() {
        return Vec::new();
    }
    let unmet = |failure: checks::Report| Unmet {
        need: Need::Check(failure.text()),
        id: failure.id,
        reason: failure.reason,
        cause: String::new(),
        attempt: Attempt::Failed,
        only_warns: failure.level == Level::Warn,
    };
    checks::run(&due, session).into_iter().map(unmet).collect()
}

/// An older client gives no final text, and may call the hook just before it writes that down.
fn transcript(Context { client, origin, .. }: &Context, end: &TurnEnd) -> io::Result<Vec<Entry>> {
    const POLLS: usize = 10;
    let (path, extent) = match end.subagent {
        Some(_) => (&origin.subagent_transcript, Extent::Session),
        None => (&origin.transcript, Extent::Turn),
    };
    let read = || history::tail(&client.history, &origin.session, path.as_deref(), extent);
    for _ in 0..POLLS {
        let entries = read()?;
        if end.final_text.is_some() || Turn::recorded(&entries).last_words().is_some() {
            return Ok(entries);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    read()
}

/// Pushes if the ruling calls for it and the turn has a push left, and logs the outcome.
fn act_on(ruling: &Ruling, insists: bool, counter: &PushCounter, machine: &Machine) -> StopResponse {
    let wants_push = ruling.category().pushes();
    let claim = if wants_push { counter.claim(insists).map(Some) } else { counter.pass().map(|()| None) };
    let claim = claim.unwrap_or_else(|error| {
        log::fault("stop", &format!("the pushes could not be counted: {error}"));
        // A turn's first push needs no count.
        wants_push.then_some(if counter.is_continuation { Claim::Spent } else { Claim::Push(1) })
    });
    let (push, gave_up) = match claim {
        Some(Claim::Push(number)) => (Some(number), ""),
        Some(Claim::Spent) => (None, "let through, as this turn's pushes are used up: "),
        Some(Claim::Unheeded) => (None, "let through, as the last push brought no tool call: "),
        None => (None, ""),
    };
    let (response, decision) = match push {
        Some(number) => (StopResponse::Push(ruling.feedback(number, counter.turn)), Decision::Push),
        None => (StopResponse::Pass, Decision::Stop),
    };
    tracing::info!(
        event = "stop",
        decision = decision.name(),
        category = %ruling.category(),
        rule = ruling.rule(),
        message = format!("{gave_up}{}", ruling.reason()),
        push,
        cwd = machine.folder(),
        session = counter.session,
    );
    response
}
