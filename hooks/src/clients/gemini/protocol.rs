//! Gemini CLI's hook protocol.

use crate::clients::client::Protocol;
use crate::clients::common;
use crate::clients::event::{EventKind, TurnEnd};
use crate::clients::response::{CallResponse, Reply};
use crate::json::Object;

const BEFORE_TOOL: &str = "BeforeTool";
const EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, BEFORE_TOOL),
    (EventKind::TurnEnd, "AfterAgent"),
    (EventKind::Prompt, "BeforeAgent"),
    (EventKind::AfterCall, "AfterTool"),
    (EventKind::SessionStart, "SessionStart"),
];
const SESSION_VARIABLE: &str = "GEMINI_SESSION_ID";

pub const PROTOCOL: Protocol = Protocol {
    events: EVENTS,
    // It would run a call that was denied in any other form. The start of a session has the same name and reply everywhere.
    has_sent: |fields| {
        EventKind::of(fields.word(common::EVENT_KEY), EVENTS).is_some_and(|kind| kind != EventKind::SessionStart)
    },
    decode: |fields| common::decode(fields, EVENTS, turn_end),
    encode_call,
    trial_event: |session, tool, input| common::tool_event(BEFORE_TOOL, session, tool, input),
    decision_pointer: "/decision",
    session_variables: &[SESSION_VARIABLE],
    exported_session_variable: Some(SESSION_VARIABLE),
    ..common::PROTOCOL
};

/// `prompt_response` is all that the agent said in the turn, so it serves only where there is no transcript.
/// `stop_hook_active` is false again after a tool call, so only true can be believed.
fn turn_end(fields: &Object) -> TurnEnd {
    let has_transcript = common::transcript(fields).is_some_and(|path| path.exists());
    TurnEnd {
        final_text: fields.get("prompt_response").as_text().filter(|_| !has_transcript),
        is_continuation: fields.get("stop_hook_active").is_true().then_some(true),
        ..TurnEnd::default()
    }
}

fn encode_call(response: &CallResponse) -> Reply {
    if let Some(reason) = response.reason() {
        return common::denial(reason);
    }
    let rewrite = |input| Reply::default().with("hookEventName", BEFORE_TOOL).with("tool_input", input);
    Reply::default().with_object("hookSpecificOutput", response.new_input().map(rewrite).unwrap_or_default())
}
