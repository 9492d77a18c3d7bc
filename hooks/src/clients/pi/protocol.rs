//! What our extension sends: the client's `event`, without what is large, and the facts that its `ctx` gives.

use serde_json::json;

use crate::clients::client::Protocol;
use crate::clients::common;
use crate::clients::event::{Equivalent, Event, EventKind, Origin, Payload, ToolRequest, TurnEnd};
use crate::clients::response::{CallResponse, Objection, Reply};
use crate::json::Object;

const PI_EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, "tool_call"),
    (EventKind::TurnEnd, "agent_before_settle"),
    (EventKind::Failure, "agent_before_settle"),
    (EventKind::Prompt, "before_agent_start"),
    (EventKind::AfterCall, "tool_result"),
    (EventKind::SessionStart, "session_start"),
];
const OMP_EVENTS: &[(EventKind, &str)] =
    &[PI_EVENTS[0], (EventKind::TurnEnd, "session_stop"), PI_EVENTS[3], PI_EVENTS[4], PI_EVENTS[5]];
const SESSION_VARIABLE: &str = "PI_SESSION_ID";

pub const PI: Protocol = Protocol {
    events: PI_EVENTS,
    event_key: "type",
    has_sent: |fields| is_from_extension(fields) && !is_omp(fields),
    decode,
    encode_call,
    encode_context: |_, text| Reply::default().with("additionalContext", text),
    trial_event: |session, tool, input| json!({ "event": { "type": "tool_call", "toolName": tool, "input": input }, "ctx": { "sessionId": session } }),
    decision_pointer: "/decision",
    session_variables: &[SESSION_VARIABLE],
    ..common::PROTOCOL
};

pub const OMP: Protocol = Protocol {
    events: OMP_EVENTS,
    has_sent: |fields| is_from_extension(fields) && is_omp(fields),
    exported_session_variable: Some(SESSION_VARIABLE),
    ..PI
};

fn is_from_extension(fields: &Object) -> bool {
    fields.get("event").is_object() && fields.get("ctx").is_object()
}

fn is_omp(fields: &Object) -> bool {
    let about = fields.get("ctx").object();
    about.get("isOmp").is_true() || about.word("sessionFile").contains("/.omp/")
}

fn decode<'a>(fields: &Object<'a>) -> Option<Event<'a>> {
    let (event, about) = (fields.get("event").object(), fields.get("ctx").object());
    let origin = Origin {
        session: about.text("sessionId").into_owned(),
        transcript: about.get("sessionFile").string().map(Into::into),
        folder: about.get("cwd").string(),
        ..Origin::default()
    };
    let request = || ToolRequest::new(event.text("toolName"), event.get("input").object());
    let payload = match [PI_EVENTS, OMP_EVENTS].iter().find_map(|events| EventKind::of(event.word("type"), events))? {
        EventKind::ToolCall => {
            let (is_attended, equivalent) =
                (about.get("hasUI").is_true(), with_variables(&event.get("input").object()));
            Payload::ToolCall(ToolRequest { is_attended, equivalent, ..request() })
        }
        EventKind::AfterCall => Payload::AfterCall(request()),
        EventKind::Prompt => Payload::Prompt(event.text("prompt").into_owned()),
        EventKind::SessionStart => Payload::SessionStart(common::moment(event.word("reason"))),
        _ => stop(&event, &origin)?,
    };
    Some(Event { origin, payload })
}

/// omp's shell takes variables beside the command, and one of them may switch a git hook off.
fn with_variables(input: &Object) -> Option<Equivalent> {
    let variables = input.get("env").object();
    let assignments = shell_words::join(variables.keys().map(|name| format!("{name}={}", variables.text(name))));
    let (command, folder) =
        (input.get("command").as_text().filter(|_| !assignments.is_empty())?, input.get("cwd").string());
    let entry = folder.map(|folder| format!("cd {} && ", shell_words::quote(&folder))).unwrap_or_default();
    Some(Equivalent { command: format!("{entry}export {assignments}; {command}"), instead: "" })
}

/// `None` if the person ended the turn.
fn stop(event: &Object, origin: &Origin) -> Option<Payload<'static>> {
    let last_in_context = || event.get("context").get("contextMessages").items().last();
    let message = Some(event.get("last_assistant_message")).filter(|it| it.is_present()).or_else(last_in_context);
    let message = message.unwrap_or_default().object();
    Some(match (event.word("outcome"), message.word("stopReason")) {
        ("aborted", _) | (_, "aborted") => return None,
        ("error", _) | (_, "error") => {
            let text = message.text("errorMessage");
            common::failure(origin, common::error_type(&text, None), &text, &json!(text))
        }
        _ => Payload::TurnEnd(TurnEnd {
            final_text: (message.word("role") == "assistant").then(|| message.get("content").joined_texts()),
            is_continuation: event.get("stop_hook_active").decode(),
            ..TurnEnd::default()
        }),
    })
}

fn encode_call(response: &CallResponse) -> Reply {
    Reply::default()
        .with("decision", response.objection.as_ref().map(Objection::name))
        .with("reason", response.reason())
        .with("input", response.new_input())
        .with("additionalContext", response.context.join("\n"))
}
