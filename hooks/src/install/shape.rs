//! Mistakes in valid JSON for which a client skips our hook without a word, even if they are in someone else's.

use serde_json::Value;

use super::entry::Entry;
use super::settings::Settings;
use crate::clients::Client;

/// The first one, as a sentence that says where it is.
pub fn mistake(settings: &Settings) -> Option<String> {
    let Settings { client, path, value, .. } = settings;
    // Gemini CLI drops only the hook that is at fault.
    let entries = if *client == Client::Gemini { settings.our_entries() } else { settings.entries() };
    let in_entry = |entry: &Entry| {
        let (group, index) = entry.place;
        Some(format!("hooks.{}[{group}].hooks[{index}].{}", entry.event, in_fields(*client, &entry.fields)?))
    };
    let mistake = stray_key(*client, value)
        .or_else(|| value["hooks"].as_object()?.iter().find_map(|(event, groups)| in_event(*client, event, groups)))
        .or_else(|| entries.iter().find_map(in_entry))?;
    Some(format!("in {}, {mistake}, so {} may drop every hook in the file", path.display(), client.title()))
}

fn stray_key(client: Client, settings: &Value) -> Option<String> {
    let mut keys = settings.as_object().filter(|_| client == Client::Codex)?.keys();
    keys.find(|key| !["hooks", "description"].contains(&key.as_str())).map(|key| format!("\"{key}\" is not allowed"))
}

fn in_event(client: Client, event: &str, groups: &Value) -> Option<String> {
    let Some(groups) = groups.as_array() else {
        return (client == Client::Codex).then(|| format!("hooks.{event} is not a list"));
    };
    groups.iter().enumerate().find_map(|(index, group)| {
        let is_matcher = |value: &Value| value.is_string() || (value.is_null() && client != Client::Claude);
        let has_hooks = match client {
            Client::Claude => group["hooks"].is_array(),
            Client::Codex => group.is_object() && group.get("hooks").is_none_or(Value::is_array),
            _ => true,
        };
        if !group.get("matcher").is_none_or(is_matcher) {
            Some(format!("hooks.{event}[{index}].matcher is not a string"))
        } else {
            (!has_hooks).then(|| format!("hooks.{event}[{index}] has no \"hooks\" list"))
        }
    })
}

/// What is wrong with one hook, starting with the field's name.
pub fn in_fields(client: Client, fields: &Value) -> Option<&'static str> {
    let is_unfit = |name, fits: &dyn Fn(&Value) -> bool| fields.get(name).is_some_and(|value| !fits(value));
    let is_timeout = |value: &Value| match client {
        Client::Codex => value.is_u64() || value.is_null(),
        _ => value.as_f64().is_some_and(|number| number > 0.0),
    };
    // Clients keep adding types of hook, so an unknown one is a mistake only beside a command.
    let is_command = fields.get("command").is_some() && fields.get("prompt").is_none();
    let has_type =
        fields["type"].as_str().is_some_and(|it| if it == "command" { fields.get(it).is_some() } else { !is_command });
    [
        (!has_type, "type must be \"command\", with a command beside it"),
        (is_unfit("command", &Value::is_string), "command has the wrong type: it must be a string"),
        (
            is_unfit("timeout", &is_timeout),
            "timeout has the wrong type: it must be a whole number above 0, without quotes",
        ),
        (is_unfit("args", &Value::is_array), "args has the wrong type: it must be a list"),
        (is_unfit("async", &Value::is_boolean), "async has the wrong type: it must be true or false"),
    ]
    .into_iter()
    .find_map(|(is_wrong, mistake)| is_wrong.then_some(mistake))
}
