//! Reads the event that a client sends, and hands it to the handler for its kind.

pub mod emit;
mod notices;
mod patches;
mod pre_tool_use;
mod question;
mod stop;
mod stop_failure;

use std::borrow::Cow;
use std::io::Read;

use crate::clients::{Client, Event, EventKind, Glimpse, Outcome};

const LARGEST_EVENT: u64 = 64 << 20;
/// The session of `doctor`'s trial event, which is kept out of the log.
pub const TRIAL_SESSION: &str = "checkrein-doctor";

#[derive(Default)]
pub struct Options {
    pub graphs: Vec<String>,
    /// Terraphim's own folders are read when no graph is configured.
    pub for_terraphim: bool,
}

/// Reads just past the size limit, so that [`handle`] can tell.
pub fn read(input: impl Read, bytes: &mut Vec<u8>) -> Result<(), String> {
    let read = input.take(LARGEST_EVENT + 1).read_to_end(bytes);
    read.map(drop).map_err(|error| format!("the event could not be read: {error}"))
}

/// `named` is the client on the command line. The outcome comes with the client that really sent the event.
pub fn handle(bytes: &[u8], named: Client, options: &Options) -> Result<(Client, Outcome), String> {
    let text = String::from_utf8_lossy(bytes);
    let is_too_large = bytes.len() as u64 > LARGEST_EVENT;
    let past_limit = || format!("past the event size limit of {} MiB", LARGEST_EVENT >> 20);
    let event = if is_too_large {
        Err(format!("the event is {}", past_limit()))
    } else {
        named.event(&without_lone_surrogates(text.trim_start_matches('\u{feff}')))
    };
    let event = match event.map_err(|fault| (fault, named.glimpse(&text))) {
        Ok(event) => event,
        Err((_, (client, Glimpse::Failure))) => {
            Event { client, session: String::new(), transcript: None, folder: None, kind: EventKind::Failure(None) }
        }
        Err((_, (client, Glimpse::ToolCall))) if is_too_large => {
            let reason =
                format!("checkrein rule limit: The call is {}, so it cannot be checked. Split it up.", past_limit());
            tracing::info!(event = "pre-tool-use", decision = "deny", rule = "limit", message = reason);
            return Ok((client, Outcome::denial(reason)));
        }
        Err((fault, _)) => return Err(fault),
    };
    let client = event.client;
    let outcome = match &event.kind {
        EventKind::Shell { .. } | EventKind::Files(_) => pre_tool_use::handle(event, options),
        EventKind::TurnEnd(end) => stop::handle(&event, end),
        EventKind::Failure(payload) => stop_failure::handle(&event, payload.as_ref()),
        EventKind::Questions { questions, input } => question::handle(&event, questions, input),
        EventKind::Other => Outcome::default(),
    };
    Ok((client, outcome))
}

/// JavaScript writes half of a surrogate pair as an escape that Rust's strings cannot hold. It
/// reaches the shell as U+FFFD, so that is what we judge.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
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
