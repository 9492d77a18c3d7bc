//! Claude Code's hook protocol.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Client, Event, EventKind, Outcome, Stop, ToolInput, TurnEnd};

pub const PRE_TOOL_USE: &str = "PreToolUse";

/// Every field is raw, so that one of an unexpected type costs only itself.
#[derive(Deserialize)]
struct Fields<'a> {
    #[serde(borrow)]
    hook_event_name: Option<&'a RawValue>,
    session_id: Option<&'a RawValue>,
    cwd: Option<&'a RawValue>,
    tool_name: Option<&'a RawValue>,
    tool_input: Option<&'a RawValue>,
    transcript_path: Option<&'a RawValue>,
    prompt_id: Option<&'a RawValue>,
    stop_hook_active: Option<&'a RawValue>,
    last_assistant_message: Option<&'a RawValue>,
    background_tasks: Option<&'a RawValue>,
    session_crons: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Edit {
    old_string: String,
    new_string: String,
}

fn decoded<T: DeserializeOwned>(raw: Option<&RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

pub fn event(json: &str) -> Result<Event, String> {
    if !json.trim_start().starts_with('{') {
        return Err(format!("the event is not a JSON object ({} bytes)", json.len()));
    }
    let fields: Fields<'_> =
        serde_json::from_str(json).map_err(|error| format!("the event is not valid JSON: {error}"))?;
    let name = decoded::<String>(fields.hook_event_name);
    let kind = match (name.as_deref().unwrap_or(PRE_TOOL_USE), decoded::<String>(fields.tool_name)) {
        (PRE_TOOL_USE, Some(tool)) => tool_call(tool, decoded(fields.tool_input).unwrap_or_default())?,
        ("Stop", _) => EventKind::TurnEnd(turn_end(&fields)),
        ("StopFailure", _) => EventKind::Failure(serde_json::from_str(json).ok()),
        _ => EventKind::Other,
    };
    Ok(Event {
        client: Client::Claude,
        session: decoded(fields.session_id).unwrap_or_default(),
        transcript: decoded(fields.transcript_path),
        folder: decoded(fields.cwd),
        kind,
    })
}

fn turn_end(fields: &Fields<'_>) -> TurnEnd {
    let list = |raw| decoded::<Vec<serde_json::Value>>(raw).unwrap_or_default();
    let is_running = |task: &serde_json::Value| {
        !matches!(task["status"].as_str(), Some("completed" | "failed" | "killed" | "stopped"))
    };
    TurnEnd {
        final_text: decoded(fields.last_assistant_message),
        is_continuation: decoded(fields.stop_hook_active),
        turn: decoded(fields.prompt_id).unwrap_or_default(),
        has_running_task: list(fields.background_tasks).iter().any(is_running)
            || !list(fields.session_crons).is_empty(),
    }
}

fn tool_call(tool: String, input: ToolInput) -> Result<EventKind, String> {
    let field = |name: &str| input.get(name).map(|raw| &**raw);
    let text = |name: &str| decoded::<String>(field(name));
    let required = |name: &str| text(name).ok_or_else(|| format!("the {tool} event has no text in tool_input.{name}"));
    let (path, edits) = match &*tool {
        "Monitor" if field("command").is_none() => return Ok(EventKind::Other),
        "Bash" | "Monitor" => {
            // A hook that matches only Bash is sent Monitor's calls under that name, and cannot rewrite them.
            let accepts_rewrite = tool == "Monitor" || field("timeout_ms").is_none();
            return Ok(EventKind::Shell { command: required("command")?, input, accepts_rewrite });
        }
        "AskUserQuestion" => {
            let questions = decoded(field("questions"));
            return Ok(questions.map_or(EventKind::Other, |questions| EventKind::Questions { questions, input }));
        }
        "Write" => (required("file_path")?, vec![(None, text("content").unwrap_or_default())]),
        "Edit" => (
            required("file_path")?,
            vec![(text("old_string").or(Some(String::new())), text("new_string").unwrap_or_default())],
        ),
        "MultiEdit" => {
            let edits: Vec<Edit> = decoded(field("edits")).unwrap_or_default();
            (required("file_path")?, edits.into_iter().map(|edit| (Some(edit.old_string), edit.new_string)).collect())
        }
        "NotebookEdit" => {
            (required("notebook_path")?, vec![(Some(String::new()), text("new_source").unwrap_or_default())])
        }
        _ => return Ok(EventKind::Other),
    };
    Ok(EventKind::FileChange { tool, path, edits })
}

/// No key is ever null: Claude Code drops a denial that has a null beside it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Specific<'a>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    system_message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    hook_event_name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<&'a ToolInput>,
    #[serde(skip_serializing_if = "String::is_empty")]
    additional_context: String,
}

pub fn reply(outcome: &Outcome) -> String {
    let (permission_decision, permission_decision_reason) = outcome
        .stop
        .as_ref()
        .map(|stop| match stop {
            Stop::Ask(reason) => ("ask", &**reason),
            Stop::Deny(reason) => ("deny", &**reason),
        })
        .unzip();
    let permission_decision = permission_decision.or(outcome.answered.as_ref().map(|_| "allow"));
    let has_opinion = permission_decision.is_some() || outcome.new_input.is_some() || !outcome.for_model.is_empty();
    let specific = has_opinion.then(|| Specific {
        hook_event_name: PRE_TOOL_USE,
        permission_decision,
        permission_decision_reason,
        updated_input: outcome.new_input.as_ref().or(outcome.answered.as_ref()),
        additional_context: outcome.for_model.join("\n"),
    });
    let reply = Reply {
        decision: outcome.push.as_ref().map(|_| "block"),
        reason: outcome.push.as_deref(),
        hook_specific_output: specific,
        system_message: outcome.for_user.join("\n"),
    };
    serde_json::to_string(&reply).unwrap_or_else(|_| "{}".to_owned())
}
