//! From a client's JSON to our event, and from our outcome to its JSON.

use std::path::PathBuf;

use super::claude::PRE_TOOL_USE;
use super::fields::{Fields, decoded, visible};
use super::gemini::{AFTER_AGENT, BEFORE_TOOL};
use super::{Client, Event, EventKind, Outcome, claude, codex, gemini, opencode, tools};

const STOP_FAILURE: &str = "StopFailure";

/// What can be told of an event that could not be read or handled.
#[derive(PartialEq)]
pub enum Glimpse {
    /// Also an event that shows no name, as a bare tool call has none.
    ToolCall,
    Failure,
    Other,
}

impl Client {
    /// Gemini CLI's event names are its own, and it would run a call that was denied in any other form.
    fn sender_of(self, event_name: Option<&str>) -> Client {
        if matches!(event_name, Some(BEFORE_TOOL | AFTER_AGENT)) { Client::Gemini } else { self }
    }

    pub fn event(self, json: &str) -> Result<Event, String> {
        let fields = Fields::read(json)?;
        let name = decoded::<String>(fields.hook_event_name);
        let mut session = decoded(fields.session_id).unwrap_or_default();
        let transcript: Option<PathBuf> = decoded(fields.transcript_path);
        let client = if codex::has_sent(&fields, transcript.as_deref()) {
            Client::Codex
        } else if name.is_none() && fields.tool_name.is_none() && fields.input.and(fields.output).is_some() {
            Client::Opencode
        } else {
            self.sender_of(name.as_deref())
        };
        let kind = match (name.as_deref(), decoded::<String>(fields.tool_name)) {
            (None | Some(PRE_TOOL_USE | BEFORE_TOOL), Some(tool)) => {
                tools::call(tool, decoded(fields.tool_input).unwrap_or_default())?
            }
            (Some("Stop"), _) => EventKind::TurnEnd(claude::turn_end(&fields)),
            (Some(AFTER_AGENT), _) => EventKind::TurnEnd(gemini::turn_end(&fields, transcript.as_deref())),
            (Some(STOP_FAILURE), _) => EventKind::Failure(serde_json::from_str(json).ok()),
            (None, _) if client == Client::Opencode => {
                let kind;
                (session, kind) = opencode::event(&fields)?;
                kind
            }
            _ => EventKind::Other,
        };
        Ok(Event { client, session, transcript, folder: decoded(fields.cwd), kind })
    }

    /// Who sent `text`, and about what.
    pub fn glimpse(self, text: &str) -> (Client, Glimpse) {
        let name = visible(text, "hook_event_name")
            .or_else(|| visible(text, "type").filter(|name| [opencode::IDLE, opencode::ERROR].contains(name)));
        let glimpse = match name {
            None if text.contains("\"stop_hook_active\"") => Glimpse::Other,
            None | Some(PRE_TOOL_USE | BEFORE_TOOL) => Glimpse::ToolCall,
            Some(STOP_FAILURE | opencode::ERROR) => Glimpse::Failure,
            Some(_) => Glimpse::Other,
        };
        (self.sender_of(name), glimpse)
    }

    pub fn reply(self, outcome: &Outcome) -> String {
        let reply = match self {
            Client::Claude => claude::reply(outcome),
            Client::Codex => codex::reply(outcome),
            Client::Gemini => gemini::reply(outcome),
            Client::Opencode => opencode::reply(outcome),
        };
        serde_json::to_string(&reply).unwrap_or_else(|_| "{}".to_owned())
    }
}
