//! The hook protocols of Copilot CLI and of VS Code.
//!
//! The spelling of an event in the settings picks the CLI's form. We register the one that VS Code knows too. The other
//! has no event name, and its keys in camelCase.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::install::user_folder;
use crate::clients::client::Protocol;
use crate::clients::common::{self, EVENT_KEY};
use crate::clients::event::{Event, EventKind, Origin, Payload, ToolRequest, TurnEnd};
use crate::clients::response::{CallResponse, Objection, Reply};
use crate::json::Object;

const EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, common::PRE_TOOL_USE),
    (EventKind::TurnEnd, "Stop"),
    (EventKind::Prompt, "UserPromptSubmit"),
    (EventKind::AfterCall, "PostToolUse"),
    (EventKind::SessionStart, "SessionStart"),
];
const EDITOR_SESSION_VARIABLE: &str = "VSCODE_CHAT_SESSION_ID";

/// Each reply is both flat and nested, since each spelling of an event ignores one of the two somewhere.
pub const CLI: Protocol = Protocol {
    events: EVENTS,
    has_sent: |fields| is_camel_case(fields) || is_either(fields) && !is_editor(fields),
    decode,
    encode_call,
    encode_push,
    encode_context: |event, text| common::encode_context(event, text).with("additionalContext", text),
    add_notice,
    route_variable: Some("COPILOT_HOOK_DIR"),
    session_variables: &["COPILOT_AGENT_SESSION_ID"],
    ..common::PROTOCOL
};

pub const EDITOR: Protocol = Protocol {
    events: EVENTS,
    has_sent: |fields| is_either(fields) && is_editor(fields),
    decode: |fields| common::decode(fields, EVENTS, turn_end),
    encode_push,
    session_variables: &[EDITOR_SESSION_VARIABLE],
    exported_session_variable: Some(EDITOR_SESSION_VARIABLE),
    ..common::PROTOCOL
};

fn is_camel_case(fields: &Object) -> bool {
    let has_time = fields.get("timestamp").integer().is_some() && fields.has("cwd");
    !fields.has(EVENT_KEY) && (fields.has("toolArgs") || has_time && fields.has("sessionId"))
}

/// The other clients that add a time to these events also give a mode, or start a session from another source.
fn is_either(fields: &Object) -> bool {
    let is_its_event = || match EventKind::of(fields.word(EVENT_KEY), EVENTS) {
        Some(EventKind::SessionStart) => fields.word("source") == "new" || !fields.has("transcript_path"),
        kind => kind.is_some(),
    };
    fields.has("timestamp") && !fields.has("permission_mode") && !fields.has("prompt_id") && is_its_event()
}

/// The CLI names its transcript only at a stop, and none of its own tools has `_` in its name here.
fn is_editor(fields: &Object) -> bool {
    match fields.word(EVENT_KEY) {
        "Stop" => !fields.has("stop_reason"),
        _ => {
            fields.has("tool_use_id") || fields.has("transcript_path") || fields.word("tool_name") == "run_in_terminal"
        }
    }
}

fn kind(fields: &Object) -> Option<EventKind> {
    Some(match fields.word(EVENT_KEY) {
        "" if fields.has("toolResult") => EventKind::AfterCall,
        "" if fields.has("error") => return None,
        "" if fields.has("toolName") || fields.has("tool_name") => EventKind::ToolCall,
        "" if fields.has("stopReason") && !fields.has("agentName") => EventKind::TurnEnd,
        "" if fields.has("source") => EventKind::SessionStart,
        "" if fields.has("prompt") => EventKind::Prompt,
        name => EventKind::of(name, EVENTS)?,
    })
}

fn decode<'a>(fields: &Object<'a>) -> Option<Event<'a>> {
    let kind = kind(fields)?;
    // A sub-agent has a session of its own, with a prompt and a stop that are not the person's. Its calls are its parent's.
    let parent = fields.any(&["parent_agent_id", "parentAgentId"]).string();
    if parent.is_some() && !matches!(kind, EventKind::ToolCall | EventKind::AfterCall) {
        return None;
    }
    let session = parent.unwrap_or_else(|| fields.any(&["session_id", "sessionId"]).text().into_owned());
    let named = fields.any(&["transcript_path", "transcriptPath"]).string().map(PathBuf::from);
    let time = fields.get("timestamp").time().and_then(|time| time.try_into().ok()).map(Duration::from_millis);
    let origin = Origin {
        transcript: named.or_else(|| Some(user_folder().ok()?.join(format!("session-state/{session}/events.jsonl")))),
        session,
        folder: fields.get("cwd").string(),
        is_recorded_late: true,
        is_recorded_by: time
            .filter(|_| kind == EventKind::TurnEnd)
            .and_then(|it| SystemTime::UNIX_EPOCH.checked_add(it)),
        ..Origin::default()
    };
    let request = || {
        let input = fields.any(&["tool_input", "toolArgs"]).embedded_object();
        ToolRequest::new(fields.any(&["tool_name", "toolName"]).text(), input)
    };
    let payload = match kind {
        EventKind::ToolCall => Payload::ToolCall(request()),
        EventKind::AfterCall => Payload::AfterCall(request()),
        _ => common::decode_as(kind, fields, turn_end)?.payload,
    };
    Some(Event { origin, payload })
}

fn turn_end(fields: &Object) -> TurnEnd {
    common::turn_end(fields, "timestamp")
}

fn encode_call(response: &CallResponse) -> Reply {
    common::encode_call(response)
        .with("permissionDecision", response.objection.as_ref().map(Objection::name))
        .with("permissionDecisionReason", response.reason())
        .with("modifiedArgs", response.new_input())
        .with("additionalContext", response.context.join("\n"))
}

fn encode_push(feedback: &str) -> Reply {
    let nested = (common::PROTOCOL.encode_push)(feedback).with("hookEventName", "Stop");
    (common::PROTOCOL.encode_push)(feedback).with_object("hookSpecificOutput", nested)
}

/// The CLI shows only a line of progress, which can hold no decision. VS Code shows the usual key.
fn add_notice(reply: Reply, notice: &str) -> Reply {
    let reply = if reply.is_empty() { reply.with("type", "progress").with("message", notice) } else { reply };
    (common::PROTOCOL.add_notice)(reply, notice)
}
