//! What our opencode plugin sends: opencode's own objects, with `cwd` added.

use serde_json::{Value, json};

use crate::clients::client::Protocol;
use crate::clients::common;
use crate::clients::event::{Event, EventKind, Origin, Payload, ToolRequest, TurnEnd};
use crate::clients::response::{CallResponse, Reply};
use crate::json::Object;

const EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, "tool.execute.before"),
    (EventKind::TurnEnd, "session.idle"),
    (EventKind::Failure, "session.error"),
    (EventKind::Prompt, "chat.message"),
    (EventKind::AfterCall, "tool.execute.after"),
    (EventKind::SessionStart, "session.start"),
];

pub const PROTOCOL: Protocol = Protocol {
    events: EVENTS,
    event_key: "type",
    has_sent: |fields| is_tool_call(fields) || EventKind::of(fields.word("type"), EVENTS).is_some(),
    may_have_sent: |fields| fields.has("type") && fields.has("properties"),
    decode,
    encode_call,
    encode_context: |_, text| Reply::default().with("additionalContext", text),
    trial_event: |id, tool, input| json!({ "input": { "tool": tool, "sessionID": id }, "output": { "args": input } }),
    decision_pointer: "/decision",
    session_variables: &["OPENCODE_SESSION_ID"],
    ..common::PROTOCOL
};

/// It comes without a name.
fn is_tool_call(fields: &Object) -> bool {
    fields.has("input") && fields.has("output") && !fields.has(common::EVENT_KEY) && !fields.has("tool_name")
}

fn decode<'a>(fields: &Object<'a>) -> Option<Event<'a>> {
    let kind = if is_tool_call(fields) { EventKind::ToolCall } else { EventKind::of(fields.word("type"), EVENTS)? };
    let about = fields.any(&["input", "properties"]).object();
    let origin = Origin {
        session: about.text("sessionID").into_owned(),
        transcript: common::transcript(fields),
        folder: fields.get("cwd").string(),
        ..Origin::default()
    };
    let payload = match kind {
        EventKind::ToolCall => {
            let mut request = ToolRequest::new(about.text("tool"), fields.get("output").get("args").object());
            // The plugin of 0.1.0 takes only a new command.
            request.accepts_rewrite = request.input.has("command") || fields.get("takes_args").is_true();
            Payload::ToolCall(request)
        }
        EventKind::TurnEnd => Payload::TurnEnd(TurnEnd {
            final_text: fields.get("last_assistant_message").as_text(),
            is_planning: fields.word("agent") == "plan",
            ..TurnEnd::default()
        }),
        EventKind::SubagentEnd => return None,
        EventKind::Prompt => Payload::Prompt(fields.text("prompt").into_owned()),
        EventKind::AfterCall => Payload::AfterCall(ToolRequest::new(about.text("tool"), about.get("args").object())),
        EventKind::SessionStart => Payload::SessionStart(common::moment(fields.word("source"))),
        EventKind::Failure => {
            let error: Value = about.get("error").decode().unwrap_or_default();
            common::failure(&origin, error_type(&error)?, error["data"]["message"].as_str().unwrap_or_default(), &error)
        }
        _ => return None,
    };
    Some(Event { origin, payload })
}

/// The name that failure records have for the error. `None` if the person aborted the turn, which is no failure.
fn error_type(error: &Value) -> Option<&'static str> {
    let (message, status) =
        (error["data"]["message"].as_str().unwrap_or_default(), error["data"]["statusCode"].as_u64());
    Some(match error["name"].as_str().unwrap_or_default() {
        "MessageAbortedError" => return None,
        "MessageOutputLengthError" => "max_output_tokens",
        "ContextOverflowError" => "invalid_request",
        "ProviderAuthError" => common::error_type(message, status.filter(|status| *status == 402).or(Some(401))),
        _ => common::error_type(message, status),
    })
}

fn encode_call(response: &CallResponse) -> Reply {
    if let Some(reason) = response.reason() {
        return common::denial(reason);
    }
    let command = response.rewritten.as_ref().and_then(|rewritten| rewritten.command.as_ref());
    let arguments = response.new_input().filter(|_| command.is_none());
    Reply::default()
        .with("command", command)
        .with("args", arguments)
        .with("additionalContext", response.context.join("\n"))
}
