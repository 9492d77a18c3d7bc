//! The event fields and reply keys that most clients share. A client's protocol says where it differs.

use std::path::PathBuf;

use checkrein_engine::binary::rules::Moment;
use checkrein_engine::binary::stop::BackgroundTask;
use jiff::Timestamp;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::client::Protocol;
use super::event::{Event, EventKind, Origin, Payload, ToolRequest, TurnEnd};
use super::response::{CallResponse, Objection, Reply};
use crate::json::{Json, Object};

pub const EVENT_KEY: &str = "hook_event_name";
pub const PRE_TOOL_USE: &str = "PreToolUse";

/// Takes no event until a client lists its own.
pub const PROTOCOL: Protocol = Protocol {
    events: &[],
    event_key: EVENT_KEY,
    has_sent: |_| false,
    may_have_sent: |_| false,
    decode: |_| None,
    encode_call,
    encode_answers: |_| Reply::default(),
    encode_push: |feedback| Reply::default().with("decision", "block").with("reason", feedback),
    encode_context,
    add_notice: |reply, notice| reply.with("systemMessage", notice),
    trial_event: |session, tool, input| tool_event(PRE_TOOL_USE, session, tool, input),
    decision_pointer: "/hookSpecificOutput/permissionDecision",
    detects_repeats: true,
    route_variable: None,
    project_variable: None,
    session_variables: &[],
    exported_session_variable: None,
    patch_programs: &[],
};

/// `turn_end` reads the one event in whose fields the clients differ.
pub fn decode<'a>(
    fields: &Object<'a>,
    events: &[(EventKind, &str)],
    turn_end: fn(&Object) -> TurnEnd,
) -> Option<Event<'a>> {
    let kind = match &*fields.text(EVENT_KEY) {
        "" if fields.has("tool_name") => EventKind::ToolCall,
        name => EventKind::of(name, events)?,
    };
    decode_as(kind, fields, turn_end)
}

pub fn decode_as<'a>(kind: EventKind, fields: &Object<'a>, turn_end: fn(&Object) -> TurnEnd) -> Option<Event<'a>> {
    let request = || ToolRequest::new(fields.text("tool_name"), fields.get("tool_input").object());
    let payload = match kind {
        EventKind::ToolCall | EventKind::SkillCommand | EventKind::McpCall => {
            Payload::ToolCall(ToolRequest { is_from_skill: kind == EventKind::SkillCommand, ..request() })
        }
        EventKind::AfterCall => Payload::AfterCall(request()),
        EventKind::Answer => Payload::Answer,
        EventKind::SessionStart => Payload::SessionStart(moment(fields.word("source"))),
        EventKind::TurnEnd => Payload::TurnEnd(turn_end(fields)),
        // A compaction ends like a sub-agent, of no type.
        EventKind::SubagentEnd if fields.text("agent_type").is_empty() => return None,
        EventKind::SubagentEnd => {
            // The tasks are the session's, and this sub-agent may be one of them.
            let subagent = Some(fields.text("agent_id").into_owned());
            Payload::TurnEnd(TurnEnd { subagent, background: Vec::new(), ..turn_end(fields) })
        }
        EventKind::Prompt => Payload::Prompt(fields.text("prompt").into_owned()),
        EventKind::Failure => Payload::Failure(fields.whole().decode()),
    };
    let session = fields.text("session_id").into_owned();
    Some(Event {
        origin: Origin {
            session,
            transcript: transcript(fields),
            subagent_transcript: fields.get("agent_transcript_path").string().map(PathBuf::from),
            folder: fields.get("cwd").string(),
            ..Origin::default()
        },
        payload,
    })
}

/// An API error, with the keys that failure records have.
pub fn failure(origin: &Origin, error_type: &str, message: &str, details: &Value) -> Payload<'static> {
    Payload::Failure(Some(json!({
        "session_id": origin.session,
        "cwd": origin.folder.as_deref().unwrap_or_default(),
        "error": error_type,
        "last_assistant_message": message,
        "error_details": details,
    })))
}

/// The name that failure records have for an error. Without an HTTP `status`, the message may start with one.
pub fn error_type(message: &str, status: Option<u64>) -> &'static str {
    let message = message.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    match status.or_else(|| message.split([' ', ':']).next()?.parse().ok()) {
        _ if says(&["credit balance", "insufficient balance", "billing"]) => "billing_error",
        Some(402) => "billing_error",
        Some(401 | 403) => "authentication_failed",
        Some(404) => "model_not_found",
        Some(429) => "rate_limit",
        Some(500..600) => "server_error",
        None if says(&["authentication_error"]) => "authentication_failed",
        None if says(&["rate_limit", "rate limit"]) => "rate_limit",
        None if says(&["overloaded"]) => "server_error",
        _ => "unknown",
    }
}

pub fn moment(source: &str) -> Option<Moment> {
    match source {
        "resume" => None,
        "compact" => Some(Moment::Compaction),
        _ => Some(Moment::Start),
    }
}

pub fn transcript(fields: &Object) -> Option<PathBuf> {
    fields.get("transcript_path").string().map(PathBuf::from)
}

pub fn turn_end(fields: &Object, turn_key: &str) -> TurnEnd {
    TurnEnd {
        may_hide_words: false,
        final_text: fields.get("last_assistant_message").decode(),
        is_continuation: fields.get("stop_hook_active").decode(),
        turn_id: fields.text(turn_key).into_owned(),
        background: background(fields),
        subagent: None,
        is_planning: fields.word("permission_mode") == "plan",
    }
}

fn background(fields: &Object) -> Vec<BackgroundTask> {
    /// In milliseconds. An agent that paces itself sleeps no longer.
    const LONGEST_WAIT: f64 = 3_600_000.0;
    let is_running = |task: &Json| !matches!(task.get("status").word(), "completed" | "failed" | "killed" | "stopped");
    let task = |task: Json| match (task.get("command").string(), task.get("type").word()) {
        (Some(command), _) => BackgroundTask::Command(command),
        (None, "monitor" | "teammate") => BackgroundTask::Standing,
        (None, _) => BackgroundTask::Due,
    };
    let timer = |timer: Json| {
        let wait = timer.get("next_fire_at").decode::<f64>().map(|at| at - Timestamp::now().as_millisecond() as f64);
        let is_due = !timer.get("recurring").is_true() && wait.is_none_or(|wait| wait <= LONGEST_WAIT);
        if is_due { BackgroundTask::Due } else { BackgroundTask::Standing }
    };
    let tasks = fields.get("background_tasks").items().filter(is_running).map(task);
    tasks.chain(fields.any(&["session_crons", "crons"]).items().map(timer)).collect()
}

pub fn tool_event(name: &str, session: &str, tool: &str, input: Value) -> Value {
    json!({ "session_id": session, EVENT_KEY: name, "tool_name": tool, "tool_input": input })
}

pub fn encode_call(response: &CallResponse) -> Reply {
    let decision = response.objection.as_ref().map(Objection::name);
    permission(decision, response.reason(), response.new_input(), &response.context.join("\n"))
}

pub fn encode_context(event: &str, text: &str) -> Reply {
    if text.is_empty() {
        return Reply::default();
    }
    let output = Reply::default().with("hookEventName", event).with("additionalContext", text);
    Reply::default().with_object("hookSpecificOutput", output)
}

/// The nested form of a reply to a call.
pub fn permission(decision: Option<&str>, reason: Option<&str>, input: Option<&RawValue>, context: &str) -> Reply {
    if decision.is_none() && input.is_none() && context.is_empty() {
        return Reply::default();
    }
    let output = Reply::default()
        .with("hookEventName", PRE_TOOL_USE)
        .with("permissionDecision", decision)
        .with("permissionDecisionReason", reason)
        .with("updatedInput", input)
        .with("additionalContext", context);
    Reply::default().with_object("hookSpecificOutput", output)
}

/// The flat form of a denial.
pub fn denial(reason: &str) -> Reply {
    Reply::default().with("decision", "deny").with("reason", reason)
}
