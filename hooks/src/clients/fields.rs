//! The fields that the events of all clients are made of.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// Every field is raw, so that one of an unexpected type costs only itself.
#[derive(Deserialize)]
pub struct Fields<'a> {
    #[serde(borrow)]
    pub hook_event_name: Option<&'a RawValue>,
    pub session_id: Option<&'a RawValue>,
    pub cwd: Option<&'a RawValue>,
    pub tool_name: Option<&'a RawValue>,
    pub tool_input: Option<&'a RawValue>,
    pub transcript_path: Option<&'a RawValue>,
    pub stop_hook_active: Option<&'a RawValue>,
    pub last_assistant_message: Option<&'a RawValue>,
    pub permission_mode: Option<&'a RawValue>,
    // Claude Code
    pub prompt_id: Option<&'a RawValue>,
    pub background_tasks: Option<&'a RawValue>,
    pub session_crons: Option<&'a RawValue>,
    // Codex CLI
    pub turn_id: Option<&'a RawValue>,
    // Gemini CLI
    pub prompt_response: Option<&'a RawValue>,
    // opencode
    pub input: Option<&'a RawValue>,
    pub output: Option<&'a RawValue>,
    pub r#type: Option<&'a RawValue>,
    pub agent: Option<&'a RawValue>,
    pub properties: Option<&'a RawValue>,
}

impl<'a> Fields<'a> {
    pub fn read(json: &'a str) -> Result<Self, String> {
        if !json.trim_start().starts_with('{') {
            return Err(format!("the event is not a JSON object ({} bytes)", json.len()));
        }
        serde_json::from_str(json).map_err(|error| format!("the event is not valid JSON: {error}"))
    }
}

pub fn decoded<T: DeserializeOwned>(raw: Option<&RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

/// The word that `key` has as its value, in text that need not be valid JSON.
pub fn visible<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let quoted = format!("\"{key}\"");
    text.match_indices(&quoted).find_map(|(at, _)| {
        let value = text[at + quoted.len()..].trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?;
        value.split(|character: char| !character.is_ascii_alphabetic() && character != '.').next()
    })
}
