//! Claude Code's hook protocol.

use crate::clients::client::Protocol;
use crate::clients::common;
use crate::clients::event::{Event, EventKind, Payload, TurnEnd};
use crate::json::{Json, Object};

const EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, common::PRE_TOOL_USE),
    (EventKind::TurnEnd, "Stop"),
    (EventKind::Failure, "StopFailure"),
    (EventKind::Prompt, "UserPromptSubmit"),
];

pub const PROTOCOL: Protocol = Protocol {
    events: EVENTS,
    decode,
    encode_answers: |answers| common::permission(Some("allow"), None, Some(&answers.input), answers.context),
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    session_variables: &["CLAUDE_CODE_SESSION_ID"],
    ..common::PROTOCOL
};

fn decode<'a>(fields: &Object<'a>) -> Option<Event<'a>> {
    let mut event = common::decode(fields, EVENTS, turn_end)?;
    if let Payload::ToolCall(request) = &mut event.payload {
        // A hook that matches only Bash is sent Monitor's calls under that name, and cannot rewrite them.
        request.accepts_rewrite = request.tool != "Bash" || !request.input.has("timeout_ms");
    }
    Some(event)
}

fn turn_end(fields: &Object) -> TurnEnd {
    let is_running = |task: Json| !matches!(task.get("status").word(), "completed" | "failed" | "killed" | "stopped");
    let has_timer = fields.get("session_crons").items().next().is_some();
    let has_running_task = has_timer || fields.get("background_tasks").items().any(is_running);
    TurnEnd { has_running_task, ..common::turn_end(fields, "prompt_id") }
}
