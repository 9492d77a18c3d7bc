//! What our opencode plugin sends: opencode's own objects, with `cwd` added.

use serde_json::{Value, json};

use super::fields::{Fields, decoded};
use super::reply::Reply;
use super::{EventKind, Outcome, ToolInput, TurnEnd, tools};

pub const IDLE: &str = "session.idle";
pub const ERROR: &str = "session.error";

/// The session's id, and what happened in it.
pub fn event(fields: &Fields<'_>) -> Result<(String, EventKind), String> {
    let about: Value = decoded(fields.input.or(fields.properties)).unwrap_or_default();
    let session = about["sessionID"].as_str().unwrap_or_default();
    let kind = match (decoded::<String>(fields.r#type).as_deref(), about["tool"].as_str()) {
        (Some(IDLE), _) => EventKind::TurnEnd(TurnEnd {
            final_text: decoded(fields.last_assistant_message),
            is_continuation: None,
            turn: String::new(),
            has_running_task: false,
            is_planning: decoded::<String>(fields.agent).is_some_and(|agent| agent == "plan"),
        }),
        (Some(ERROR), _) => error_type(&about["error"]).map_or(EventKind::Other, |error| {
            let (cwd, details) = (decoded::<String>(fields.cwd), &about["error"]);
            EventKind::Failure(Some(json!({
                "session_id": session,
                "cwd": cwd.unwrap_or_default(),
                "error": error,
                "last_assistant_message": details["data"]["message"].as_str().unwrap_or_default(),
                "error_details": details,
            })))
        }),
        (None, Some(tool)) => {
            let output: ToolInput = decoded(fields.output).unwrap_or_default();
            match output.get("args") {
                Some(arguments) => tools::call(tool.to_owned(), decoded(Some(arguments)).unwrap_or_default())?,
                None => EventKind::Other,
            }
        }
        _ => EventKind::Other,
    };
    Ok((session.to_owned(), kind))
}

/// Claude Code's name for the error. `None` if the person aborted the turn, which is no failure.
fn error_type(error: &Value) -> Option<&'static str> {
    let message = error["data"]["message"].as_str().unwrap_or_default().to_lowercase();
    let is_unpaid = ["credit balance", "insufficient balance", "billing"].iter().any(|words| message.contains(words));
    Some(match (error["name"].as_str().unwrap_or_default(), error["data"]["statusCode"].as_u64()) {
        ("MessageAbortedError", _) => return None,
        ("MessageOutputLengthError", _) => "max_output_tokens",
        ("ContextOverflowError", _) => "invalid_request",
        (_, status) if is_unpaid || status == Some(402) => "billing_error",
        ("ProviderAuthError", _) | (_, Some(401 | 403)) => "authentication_failed",
        (_, Some(404)) => "model_not_found",
        (_, Some(429)) => "rate_limit",
        (_, Some(500..)) => "server_error",
        _ => "unknown",
    })
}

pub fn reply(outcome: &Outcome) -> Reply<'_> {
    Reply::denial(outcome).unwrap_or_else(|| Reply {
        command: outcome.new_input.as_ref().and_then(|input| input.get("command")).map(|command| &**command),
        additional_context: outcome.for_model.join("\n"),
        ..Reply::common(outcome)
    })
}
