//! The keys of a reply. Each client's module says which it takes: any other can turn a denial into a pass.

use serde::Serialize;

use super::{Outcome, ToolInput};

/// No key is ever null: Claude Code drops a denial that has a null beside it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hook_specific_output: Option<Specific<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<&'a serde_json::value::RawValue>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub additional_context: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub system_message: String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Specific<'a> {
    pub hook_event_name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_decision_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<&'a ToolInput>,
    #[serde(rename = "tool_input", skip_serializing_if = "Option::is_none")]
    pub tool_input: Option<&'a ToolInput>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub additional_context: String,
}

impl<'a> Reply<'a> {
    /// What all clients take alike: a push, and the notices for the person.
    pub fn common(outcome: &'a Outcome) -> Self {
        Reply {
            decision: outcome.push.as_ref().map(|_| "block"),
            reason: outcome.push.as_deref(),
            system_message: outcome.for_user.join("\n"),
            ..Reply::default()
        }
    }

    /// A denial as Gemini CLI and the opencode plugin take it.
    pub fn denial(outcome: &'a Outcome) -> Option<Self> {
        Some(Reply { decision: Some("deny"), reason: Some(outcome.stop.as_ref()?.reason()), ..Reply::common(outcome) })
    }
}
