//! A session with an empty context, because it is new or has been compacted.

use checkrein_engine::binary::rules::Moment;

use super::context::Context;
use crate::checks::{self, Report};
use crate::policy::Policy;
use crate::sys::machine::Machine;

/// What the agent is told.
pub fn handle(context: &mut Context, moment: Moment) -> Vec<String> {
    let (machine, session) = (Machine::at(context.origin.folder.as_deref()), &context.origin.session);
    let mut policy = Policy::load(machine.path(), &[]);
    let mut told = policy.notes_at(moment);
    told.extend(checks::run(&policy.checks_at(moment, &machine), session).iter().map(Report::message));
    context.notices.tell_about(&policy, session, false);
    told
}
