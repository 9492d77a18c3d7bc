//! Gemini CLI's hook protocol.

use std::path::Path;

use super::fields::{Fields, decoded};
use super::reply::{Reply, Specific};
use super::{Outcome, TurnEnd};

pub const BEFORE_TOOL: &str = "BeforeTool";
pub const AFTER_AGENT: &str = "AfterAgent";

/// `prompt_response` is all that the agent said in the turn, so it serves only where there is no transcript.
/// `stop_hook_active` is false again after a tool call, so only true can be believed.
pub fn turn_end(fields: &Fields<'_>, transcript: Option<&Path>) -> TurnEnd {
    TurnEnd {
        final_text: decoded(fields.prompt_response).filter(|_| !transcript.is_some_and(Path::exists)),
        is_continuation: decoded(fields.stop_hook_active).filter(|is_active| *is_active),
        turn: String::new(),
        has_running_task: false,
        is_planning: false,
    }
}

pub fn reply(outcome: &Outcome) -> Reply<'_> {
    Reply::denial(outcome).unwrap_or_else(|| Reply {
        hook_specific_output: outcome.new_input.as_ref().map(|input| Specific {
            hook_event_name: BEFORE_TOOL,
            tool_input: Some(input),
            ..Specific::default()
        }),
        // Short of a denial nothing reaches the model, so the person is told instead.
        system_message: [&outcome.for_model[..], &outcome.for_user].concat().join("\n"),
        ..Reply::common(outcome)
    })
}
