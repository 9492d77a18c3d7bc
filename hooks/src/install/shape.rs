//! Mistakes in valid JSON for which a client skips our hook without a word, even if they are in someone else's.

use serde_json::Value;

use super::dialect::Dialect;
use super::handler::Handler;
use super::settings::Settings;

/// The first one, as a sentence that says where it is.
pub fn mistake(settings: &Settings) -> Option<String> {
    let Settings { client, dialect, path, value, .. } = settings;
    let handlers = if dialect.drops_only_faulty_handler { settings.our_handlers() } else { settings.handlers() };
    let in_handler = |handler: &Handler| {
        let (group, index) = handler.place;
        let member = if dialect.has_groups { format!(".hooks[{index}]") } else { String::new() };
        Some(format!("{}[{group}]{member}.{}", dialect.place_of(&handler.event), in_fields(dialect, &handler.fields)?))
    };
    let mistake = stray_key(dialect, value)
        .or_else(|| missing_key(settings))
        .or_else(|| {
            dialect.events(value).as_object()?.iter().find_map(|(event, groups)| in_event(dialect, event, groups))
        })
        .or_else(|| handlers.iter().find_map(in_handler))?;
    Some(format!("in {}, {mistake}, so {} may drop every hook in the file", path.display(), client.title))
}

fn stray_key(dialect: &Dialect, settings: &Value) -> Option<String> {
    let allowed = dialect.top_level_keys?;
    let stray = settings.as_object()?.keys().find(|key| !allowed.contains(&key.as_str()))?;
    Some(format!("\"{stray}\" is not allowed"))
}

/// One of those that a new file starts with.
fn missing_key(settings: &Settings) -> Option<String> {
    let required = settings.dialect.empty_value()?;
    let (key, value) = required.as_object()?.iter().find(|(key, _)| settings.value.get(key).is_none())?;
    Some(format!("\"{key}\": {value} is missing"))
}

fn in_event(dialect: &Dialect, event: &str, groups: &Value) -> Option<String> {
    let place = dialect.place_of(event);
    if !(dialect.is_event)(groups) {
        return Some(format!("{place} is not a list"));
    }
    groups.as_array()?.iter().enumerate().find_map(|(index, group)| {
        if !group.get("matcher").is_none_or(dialect.is_matcher) {
            Some(format!("{place}[{index}].matcher is not a string"))
        } else {
            (!(dialect.is_group)(group)).then(|| format!("{place}[{index}] has no \"hooks\" list"))
        }
    })
}

/// What is wrong with one hook, starting with the field's name.
pub fn in_fields(dialect: &Dialect, fields: &Value) -> Option<&'static str> {
    let is_unfit = |name, fits: &dyn Fn(&Value) -> bool| fields.get(name).is_some_and(|value| !fits(value));
    // Clients keep adding types of hook, so an unknown one is a mistake only beside a command.
    let is_command = fields.get("command").is_some() && fields.get("prompt").is_none();
    let has_type = match fields["type"].as_str() {
        Some("command") => fields.get("command").is_some(),
        None if !dialect.has_groups => true,
        other => other.is_some() && !is_command,
    };
    [
        (!has_type, "type must be \"command\", with a command beside it"),
        (is_unfit("command", &Value::is_string), "command has the wrong type: it must be a string"),
        (
            is_unfit(dialect.timeout_key, &dialect.is_timeout),
            "timeout has the wrong type: it must be a whole number above 0, without quotes",
        ),
        (is_unfit("args", &Value::is_array), "args has the wrong type: it must be a list"),
        (is_unfit("async", &Value::is_boolean), "async has the wrong type: it must be true or false"),
    ]
    .into_iter()
    .find_map(|(is_wrong, mistake)| is_wrong.then_some(mistake))
}
