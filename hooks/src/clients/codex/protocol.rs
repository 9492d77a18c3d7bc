//! Codex CLI's hook protocol.

use crate::clients::client::Protocol;
use crate::clients::common;
use crate::clients::event::{Event, EventKind, Payload};
use crate::clients::response::{CallResponse, Reply};
use crate::json::Object;

const EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, common::PRE_TOOL_USE),
    (EventKind::TurnEnd, "Stop"),
    (EventKind::Prompt, "UserPromptSubmit"),
    (EventKind::AfterCall, "PostToolUse"),
    (EventKind::SessionStart, "SessionStart"),
    (EventKind::SubagentEnd, "SubagentStop"),
];

pub const PROTOCOL: Protocol = Protocol {
    events: EVENTS,
    has_sent,
    may_have_sent: |fields| fields.has("turn_id"),
    decode,
    encode_call,
    session_variables: &["CODEX_THREAD_ID", "CODEX_SESSION_ID"],
    patch_programs: &["apply_patch", "applypatch"],
    ..common::PROTOCOL
};

/// An entry copied from the default client's settings has no `--client`. It takes both signs to go by, because the
/// reply that rewrites a command here would approve it there.
fn has_sent(fields: &Object) -> bool {
    let is_rollout = |path: std::path::PathBuf| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"rollout-"))
    };
    fields.has("turn_id") && common::transcript(fields).is_some_and(is_rollout)
}

fn decode<'a>(fields: &Object<'a>) -> Option<Event<'a>> {
    let Event { mut origin, mut payload } =
        common::decode(fields, EVENTS, |fields| common::turn_end(fields, "turn_id"))?;
    // A call's `cwd` is its own. A live session, which has a transcript, starts the hook in the session's folder.
    if let Payload::ToolCall(request) | Payload::AfterCall(request) = &mut payload
        && origin.transcript.as_ref().is_some_and(|path| path.exists())
    {
        request.folder = origin.folder.take();
    }
    Some(Event { origin, payload })
}

/// Codex runs the original command after a rewrite that comes without `allow`. That `allow` grants nothing: its own
/// rules and its sandbox still apply.
fn encode_call(response: &CallResponse) -> Reply {
    let (input, context) = (response.new_input(), response.context.join("\n"));
    match response.reason() {
        Some(reason) => common::permission(Some("deny"), Some(reason), None, &context),
        None => common::permission(input.map(|_| "allow"), None, input, &context),
    }
}
