//! A session that is new, is resumed, or has been compacted.

use checkrein_engine::binary::rules::Moment;

use super::context::Context;
use super::prompt;
use crate::checks::{self, Report};
use crate::policy::Policy;
use crate::sys::machine::Machine;

/// What the agent is told.
pub fn handle(context: &mut Context, moment: Option<Moment>) -> Vec<String> {
    let machine = Machine::at(context.origin.folder.as_deref());
    let mut policy = Policy::load(machine.path(), &[]);
    if !context.client.can.report_prompts && moment != Some(Moment::Compaction) {
        // It stands for the person's first message, which may never be reported.
        prompt::checkpoint(context, &machine, &policy, "the start of the session");
    }
    let Some(moment) = moment else { return Vec::new() };
    let session = &context.origin.session;
    let mut told = policy.notes_at(moment);
    told.extend(checks::run(&policy.checks_at(moment, &machine), session).iter().map(Report::message));
    context.notices.tell_about(&policy, session, false);
    told
}
