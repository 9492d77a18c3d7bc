//! Droid's hook protocol.

use crate::clients::client::Protocol;
use crate::clients::common;
use crate::clients::event::{EventKind, TurnEnd};
use crate::clients::response::Reply;
use crate::json::Object;

const EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, common::PRE_TOOL_USE),
    (EventKind::TurnEnd, "Stop"),
    (EventKind::Prompt, "UserPromptSubmit"),
    (EventKind::AfterCall, "PostToolUse"),
    (EventKind::SessionStart, "SessionStart"),
];
const SESSION_VARIABLE: &str = "DROID_SESSION_ID";

pub const PROTOCOL: Protocol = Protocol {
    events: EVENTS,
    has_sent,
    decode: |fields| common::decode(fields, EVENTS, turn_end),
    encode_context,
    session_variables: &[SESSION_VARIABLE],
    exported_session_variable: Some(SESSION_VARIABLE),
    ..common::PROTOCOL
};

fn has_sent(fields: &Object) -> bool {
    matches!(fields.word("permission_mode"), "off" | "spec" | "auto-low" | "auto-medium" | "auto-high")
        || fields.word("transcript_path").contains("/.factory/sessions/")
        || fields.word("tool_name") == "Execute"
}

fn turn_end(fields: &Object) -> TurnEnd {
    TurnEnd { is_planning: fields.word("permission_mode") == "spec", ..common::turn_end(fields, "message_id") }
}

/// At a prompt or a start, it would hand the model a bare `{}` as text.
fn encode_context(event: &str, text: &str) -> Reply {
    common::encode_context(event, text).with("suppressOutput", text.is_empty().then_some(true))
}
