//! Which client sent an event, and what it says. A wrong `--client` hides no call.

use std::borrow::Cow;

use checkrein_engine::{Action, ToolCall};

use crate::clients::client::Client;
use crate::clients::event::{Event, EventKind, Payload, ToolRequest};
use crate::clients::tools::{self, Tool, ToolKind};
use crate::clients::{ALL, DEFAULT};
use crate::json::Object;

pub struct Received<'a> {
    pub sender: &'static Client,
    /// The event has its marks. Otherwise it is only the one that the command line names.
    pub is_sure: bool,
    pub fields: Object<'a>,
    /// `None` if it is not one that we act on.
    pub event: Option<Event<'a>>,
}

/// `named` is the client on the command line.
pub fn event<'a>(json: &'a str, named: &'static Client) -> Result<Received<'a>, String> {
    if !json.trim_start().starts_with('{') {
        return Err(format!("the event is not a JSON object ({} bytes)", json.len()));
    }
    let fields = Object::parse(json).map_err(|error| format!("the event is not valid JSON: {error}"))?;
    if let Some(sender) = sender(&fields, named) {
        return Ok(Received { sender, is_sure: true, event: (sender.protocol.decode)(&fields), fields });
    }
    // Clients also run hooks that were copied from the default client's settings, and send them its events.
    let candidates = [named, DEFAULT];
    let event = candidates.iter().find_map(|client| (client.protocol.decode)(&fields));
    let is_understood = || match event.as_ref().map(|event| &event.payload) {
        Some(Payload::ToolCall(request)) => !matches!(call(request, named), Ok(None)),
        other => other.is_some(),
    };
    if candidates.iter().any(|client| (client.protocol.may_have_sent)(&fields)) || is_understood() {
        Ok(Received { sender: named, is_sure: false, event, fields })
    } else {
        Err(from_stranger(&fields))
    }
}

fn sender(fields: &Object, named: &'static Client) -> Option<&'static Client> {
    [named].into_iter().chain(ALL.iter().copied()).find(|client| (client.protocol.has_sent)(fields))
}

/// Gives the event's keys and its tool's name. Any other value may be personal.
fn from_stranger(fields: &Object) -> String {
    let tool = fields.get("tool_name").string().map(|tool| format!("tool: {tool}; ")).unwrap_or_default();
    let keys: Vec<_> = fields.keys().take(12).collect();
    format!("the event is from an unknown client, so it was not checked ({tool}keys: {})", keys.join(", "))
}

/// By the sender's own tool of that name, or else by the first that fits the input. `None` if no client hooks it.
pub fn call(
    ToolRequest { tool: name, input, equivalent, .. }: &ToolRequest,
    sender: &Client,
) -> Result<Option<(ToolKind, ToolCall)>, String> {
    // A prefix as loose as some clients' would claim any tool's name.
    let is_mcp = |tool: &&Tool| matches!(tool.kind, ToolKind::Mcp(_));
    let named =
        sender.hooked_tools().chain(ALL.iter().flat_map(|client| client.hooked_tools())).filter(|it| !is_mcp(it));
    let is_named = named.clone().any(|tool| tool.name == name);
    let all = named.chain(sender.hooked_tools().filter(|tool| is_mcp(tool) && !is_named));
    let mut fault = name.is_empty().then(|| "the event names no tool".to_owned());
    for (tool, decoded) in all.filter_map(|tool| Some((tool, tool.action(name, input)?))) {
        let kind = tool.kind;
        match decoded {
            Ok(action) => {
                let as_command =
                    equivalent.as_ref().map(|it| Action::Shell { command: it.command.clone(), folder: None });
                return Ok(Some((kind, tool.call(name, input, as_command.unwrap_or(action)))));
            }
            // Not every change to a task list has a status or a list.
            Err(_) if kind == ToolKind::Tasks => {
                return Ok(Some((
                    kind,
                    tools::call(name, input, Action::Tasks { tasks: Vec::new(), is_whole: false }),
                )));
            }
            Err(key) => fault = fault.or(Some(format!("the {name} event has no text in tool_input.{key}"))),
        }
    }
    fault.map_or(Ok(None), Err)
}

/// The sender and the kind of an event that could not be read or handled. A bare tool call shows no name.
pub fn guess(text: &str, named: &'static Client) -> (&'static Client, Option<EventKind>) {
    let marked = sender(&Object::start_of(text), named);
    for protocol in marked.iter().chain(ALL).map(|client| &client.protocol) {
        let key = protocol.event_key;
        let Some(name) = visible(text, key) else { continue };
        if let Some(kind) = EventKind::of(name, protocol.events) {
            let name_alone = format!(r#"{{"{key}":"{name}"}}"#);
            return (marked.or_else(|| sender(&Object::start_of(&name_alone), named)).unwrap_or(named), Some(kind));
        }
    }
    let has_key = |key: &str| text.contains(&format!("\"{key}\""));
    let is_other = match visible(text, DEFAULT.protocol.event_key) {
        Some(_) => !has_key("tool_input") && !has_key("command"),
        None => has_key("stop_hook_active"),
    };
    (marked.unwrap_or(named), (!is_other).then_some(EventKind::ToolCall))
}

/// The word that `key` has as its value, in text that need not be valid JSON.
fn visible<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let quoted = format!("\"{key}\"");
    text.match_indices(&quoted).find_map(|(at, _)| {
        let value = text[at + quoted.len()..].trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?;
        value.split(|character: char| !character.is_ascii_alphabetic() && !"._".contains(character)).next()
    })
}

/// JavaScript writes half of a surrogate pair as an escape that Rust's strings cannot hold. It
/// reaches the shell as U+FFFD, so that is what we judge.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit =
        |at: usize| json.get(at..at + 6)?.strip_prefix("\\u").and_then(|digits| u16::from_str_radix(digits, 16).ok());
    let mut repaired = Cow::Borrowed(json);
    let mut next = 0;
    for (at, _) in json.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit(at) {
            Some(0xd800..=0xdbff) if matches!(unit(at + 6), Some(0xdc00..=0xdfff)) => next = at + 12,
            Some(0xd800..=0xdfff) => repaired.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    repaired
}
