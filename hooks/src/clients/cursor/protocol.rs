//! Cursor's hook protocol. It sends the same events to the hooks that it finds in the default client's settings.

use std::path::Path;

use checkrein_engine::binary::rules::Moment;
use checkrein_engine::binary::stop::{Entry, Turn};
use serde_json::json;

use super::records;
use super::tools::{FOLDER_KEYS, MCP_PREFIX};
use super::transcript::HISTORY;
use crate::clients::client::Protocol;
use crate::clients::common::{self, EVENT_KEY};
use crate::clients::event::{Event, EventKind, Origin, Payload, ToolRequest, TurnEnd};
use crate::clients::response::{CallResponse, Reply};
use crate::history::{lines, listener::Extent};
use crate::json::Object;
use crate::state::transcripts;

const PRE_TOOL_USE: &str = "preToolUse";
/// We do not register it, since it cannot rewrite. It is answered where the user has.
const BEFORE_SHELL: &str = "beforeShellExecution";
const EVENTS: &[(EventKind, &str)] = &[
    (EventKind::ToolCall, PRE_TOOL_USE),
    (EventKind::McpCall, "beforeMCPExecution"),
    (EventKind::TurnEnd, "stop"),
    (EventKind::Failure, "stop"),
    (EventKind::Answer, "afterAgentResponse"),
    (EventKind::Prompt, "beforeSubmitPrompt"),
    (EventKind::AfterCall, "postToolUse"),
    (EventKind::AfterCall, "postToolUseFailure"),
    (EventKind::SessionStart, "sessionStart"),
];
const SESSION_VARIABLE: &str = "CURSOR_CONVERSATION_ID";

pub const PROTOCOL: Protocol = Protocol {
    events: EVENTS,
    has_sent: |fields| fields.has("cursor_version") || fields.has("conversation_id") && fields.has("workspace_roots"),
    decode,
    encode_call,
    encode_push: |feedback| Reply::default().with("followup_message", feedback),
    encode_context: |_, text| Reply::default().with("additional_context", text),
    // In a denial that key is taken.
    add_notice: |reply, notice| if reply.is_empty() { reply.with("user_message", notice) } else { reply },
    trial_event: |session, tool, input| common::tool_event(PRE_TOOL_USE, session, tool, input),
    decision_pointer: "/permission",
    project_variable: Some("CURSOR_PROJECT_DIR"),
    session_variables: &[SESSION_VARIABLE],
    exported_session_variable: Some(SESSION_VARIABLE),
    ..common::PROTOCOL
};

fn decode<'a>(fields: &Object<'a>) -> Option<Event<'a>> {
    let name = fields.word(EVENT_KEY);
    let kind = if name == BEFORE_SHELL { EventKind::ToolCall } else { EventKind::of(name, EVENTS)? };
    let session = fields.any(&["conversation_id", "session_id"]).text().into_owned();
    let kept = transcripts::path(&session).ok().filter(|path| path.exists());
    let mut origin = Origin {
        session,
        transcript: kept.clone().or_else(|| common::transcript(fields)),
        folder: workspace(fields),
        ..Origin::default()
    };
    let payload = match kind {
        EventKind::AfterCall => Payload::AfterCall(request(fields)),
        EventKind::Answer => Payload::Answer,
        EventKind::Prompt => Payload::Prompt(fields.text("prompt").into_owned()),
        EventKind::SessionStart => Payload::SessionStart(Some(Moment::Start)),
        EventKind::TurnEnd => match fields.word("status") {
            "aborted" => return None,
            "error" => common::failure(&origin, "unknown", "", &json!(null)),
            _ => Payload::TurnEnd(turn_end(fields, kept.as_deref())),
        },
        _ => Payload::ToolCall(request(fields)),
    };
    origin.records = records::of(&payload, fields);
    Some(Event { origin, payload })
}

/// The root that holds the call, or else the first. `cwd` may be empty, and a user's hook runs in `~/.cursor`.
fn workspace(fields: &Object) -> Option<String> {
    let (roots, input) = (fields.get("workspace_roots").texts(), fields.get("tool_input").object());
    let places: Vec<_> =
        FOLDER_KEYS.iter().chain(&["file_path"]).map(|key| input.text(key)).chain([fields.text("cwd")]).collect();
    let holding = places.iter().find_map(|place| roots.iter().find(|root| Path::new(&**place).starts_with(&***root)));
    holding.or(roots.first()).map(|root| root.to_string()).or_else(|| fields.get("cwd").string())
}

fn request<'a>(fields: &Object<'a>) -> ToolRequest<'a> {
    let (name, input) = (fields.text("tool_name"), fields.get("tool_input").embedded_object());
    let mut request = match (fields.word(EVENT_KEY), name.strip_prefix(MCP_PREFIX)) {
        (BEFORE_SHELL, _) => {
            // The event's other fields must not reach the rules or the log.
            let input = format!(r#"{{"command":{}}}"#, fields.get("command").raw()).leak();
            ToolRequest {
                accepts_rewrite: false,
                ..ToolRequest::new("Shell", Object::parse(input).unwrap_or_default())
            }
        }
        ("beforeMCPExecution", tool) => {
            ToolRequest::new(format!("{MCP_PREFIX}{}:{}", fields.text("mcp_server_name"), tool.unwrap_or(&name)), input)
        }
        (_, Some(tool)) if !tool.contains(':') => ToolRequest::new(format!("{MCP_PREFIX}:{tool}"), input),
        _ => ToolRequest::new(name, input),
    };
    if FOLDER_KEYS.iter().all(|key| request.input.text(key).is_empty()) {
        request.folder = fields.get("cwd").string();
    }
    request
}

fn turn_end(fields: &Object, kept: Option<&Path>) -> TurnEnd {
    // The default client's settings have no event for the agent's words, so then only Cursor's own transcript has them.
    let entries = |path: &Path| lines::tail(&HISTORY, path, Extent::Turn).unwrap_or_default();
    let lacks_words = kept.is_some_and(|path| !entries(path).iter().any(|entry| matches!(entry, Entry::Said(_))));
    let own = common::transcript(fields).filter(|_| lacks_words).map(|path| entries(&path)).unwrap_or_default();
    TurnEnd {
        final_text: Turn::recorded(&own).last_words().map(str::to_owned),
        may_hide_words: lacks_words && own.is_empty(),
        is_continuation: fields.get("loop_count").integer().map(|count| count > 0),
        turn_id: fields.text("generation_id").into_owned(),
        ..TurnEnd::default()
    }
}

/// Which of the two messages reaches the model depends on the version.
fn encode_call(response: &CallResponse) -> Reply {
    match response.reason() {
        Some(reason) => {
            Reply::default().with("permission", "deny").with("user_message", reason).with("agent_message", reason)
        }
        None => Reply::default().with("updated_input", response.new_input()),
    }
}
