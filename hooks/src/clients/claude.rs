//! Claude Code's hook protocol.

use serde_json::Value;

use super::fields::{Fields, decoded};
use super::reply::{Reply, Specific};
use super::{Outcome, Stop, ToolInput, TurnEnd};

pub const PRE_TOOL_USE: &str = "PreToolUse";

/// Codex CLI's is the same, but for the name of the turn's id.
pub fn turn_end(fields: &Fields<'_>) -> TurnEnd {
    let list = |raw| decoded::<Vec<Value>>(raw).unwrap_or_default();
    let is_running =
        |task: &Value| !matches!(task["status"].as_str(), Some("completed" | "failed" | "killed" | "stopped"));
    TurnEnd {
        final_text: decoded(fields.last_assistant_message),
        is_continuation: decoded(fields.stop_hook_active),
        turn: decoded(fields.prompt_id.or(fields.turn_id)).unwrap_or_default(),
        has_running_task: list(fields.background_tasks).iter().any(is_running)
            || !list(fields.session_crons).is_empty(),
        is_planning: decoded::<String>(fields.permission_mode).is_some_and(|mode| mode == "plan"),
    }
}

pub fn reply(outcome: &Outcome) -> Reply<'_> {
    let decision = match outcome.stop {
        Some(Stop::Ask(_)) => Some("ask"),
        Some(Stop::Deny(_)) => Some("deny"),
        None => outcome.answered.as_ref().map(|_| "allow"),
    };
    deciding(outcome, decision, outcome.new_input.as_ref().or(outcome.answered.as_ref()))
}

pub fn deciding<'a>(outcome: &'a Outcome, decision: Option<&'static str>, input: Option<&'a ToolInput>) -> Reply<'a> {
    let has_opinion = decision.is_some() || input.is_some() || !outcome.for_model.is_empty();
    let specific = (has_opinion && outcome.push.is_none()).then(|| Specific {
        hook_event_name: PRE_TOOL_USE,
        permission_decision: decision,
        permission_decision_reason: outcome.stop.as_ref().map(Stop::reason),
        updated_input: input,
        additional_context: outcome.for_model.join("\n"),
        ..Specific::default()
    });
    Reply { hook_specific_output: specific, ..Reply::common(outcome) }
}
