//! A tool call that has run: the moment for checks, and for advice that could not be given before.

use checkrein_engine::ToolCall;

use super::context::Context;
use crate::checks::{self, Report};
use crate::clients::event::ToolRequest;
use crate::policy::Policy;
use crate::state::{advice, log};

/// What the agent is told.
pub fn handle(context: &mut Context, call: &ToolCall, request: &ToolRequest) -> Vec<String> {
    let machine = context.machine_for(call, request);
    let mut policy = Policy::load(machine.path(), &[]);
    let due = policy.checks_after(call, &machine);
    // Broken files were named just before the call.
    policy.problems.clear();
    context.notices.tell_about(&policy, &context.origin.session, false);
    let mut lines: Vec<_> = checks::run(&due, &context.origin.session).iter().map(Report::message).collect();
    if !context.client.can.add_context || !context.client.can.add_to_prompt {
        match advice::take(&context.origin.session, call) {
            Ok(advice) => lines.extend(advice),
            Err(error) => log::fault("hook", &format!("a note for the agent could not be read: {error}")),
        }
    }
    lines
}
