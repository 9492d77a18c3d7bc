//! What we keep of each event, in the form of Cursor's own transcripts.
//!
//! Those have no results, so no gate could tell from them whether its command had passed. They can also be switched off.

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::clients::event::{Payload, ToolRequest};
use crate::json::Object;

/// What says where a call acted. The text that it wrote is left out.
const KEPT_INPUT: [&str; 8] =
    ["command", "working_directory", "cwd", "file_path", "path", "url", "subagent_type", "todos"];
const LONGEST_TEXT: usize = 16 << 10;

pub fn of(payload: &Payload, fields: &Object) -> Vec<Value> {
    let text = |text: &str| json!([{ "type": "text", "text": end_of(text) }]);
    let (role, content) = match payload {
        Payload::Prompt(prompt) => ("user", text(prompt)),
        Payload::Answer => ("assistant", text(&fields.text("text"))),
        Payload::AfterCall(request) => ("assistant", call(request, fields)),
        _ => return Vec::new(),
    };
    let now = Timestamp::now().as_millisecond();
    let began = now.saturating_sub(fields.get("duration").decode::<f64>().unwrap_or(0.0) as i64);
    vec![json!({ "role": role, "began": began, "ended": now, "message": { "content": content } })]
}

fn call(request: &ToolRequest, fields: &Object) -> Value {
    let kept = KEPT_INPUT.iter().filter_map(|key| Some((key.to_string(), request.input.get(key).decode::<Value>()?)));
    let printed = fields.get("tool_output").embedded_object();
    let status = match (fields.word("failure_type"), printed.get("exitCode").integer()) {
        ("permission_denied", _) => "refused",
        ("", None | Some(0)) if !fields.has("error_message") => "succeeded",
        _ => "failed",
    };
    let parts =
        [printed.whole(), printed.any(&["output", "stdout"]), printed.get("stderr"), fields.get("error_message")];
    let output: String = parts.iter().filter(|_| request.input.has("command")).map(|part| part.text()).collect();
    json!([{ "type": "tool_use", "name": request.tool, "input": Map::from_iter(kept), "status": status, "output": end_of(&output) }])
}

fn end_of(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_TEXT))..]
}
