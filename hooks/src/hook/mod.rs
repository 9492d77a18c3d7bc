//! Reads the event that a client sends, and hands it to the handler for its kind.

mod after_call;
pub mod context;
mod decode;
mod documents;
pub mod emit;
mod failure;
mod gates;
mod patches;
mod prompt;
mod question;
mod save;
mod session_start;
mod stop;
mod tool_call;

use std::io::Read;

use checkrein_engine::Action;

use crate::clients::client::Client;
use crate::clients::event::{Event, EventKind, Origin, Payload};
use crate::clients::response::Response;
use crate::clients::tools::ToolKind;
use crate::notices::Notices;
use crate::state::log::Decision;
use crate::sys::text;
use context::{Context, Options};
use emit::Outcome;

const LARGEST_EVENT: u64 = 64 << 20;

/// Reads just past the size limit, so that [`handle`] can tell.
pub fn read(input: impl Read, bytes: &mut Vec<u8>) -> Result<(), String> {
    let read = input.take(LARGEST_EVENT + 1).read_to_end(bytes);
    read.map(drop).map_err(|error| format!("the event could not be read: {error}"))
}

/// `named` is the client on the command line. The error is a fault, which the emitter answers.
pub fn handle(bytes: &[u8], named: &'static Client, options: &Options) -> Result<Outcome, String> {
    let text = text::lossy(bytes);
    let json = decode::without_lone_surrogates(&text);
    let is_too_large = bytes.len() as u64 > LARGEST_EVENT;
    let past_limit = || format!("past the event size limit of {} MiB", LARGEST_EVENT >> 20);
    let decoded =
        if is_too_large { Err(format!("the event is {}", past_limit())) } else { decode::event(&json, named) };
    let (client, Event { origin, payload }) = match decoded {
        Ok((client, Some(event))) => (client, event),
        Ok((client, None)) => return Ok(Outcome::new(client, Response::NoOpinion)),
        Err(fault) => match decode::guess(&text, named) {
            (client, Some(EventKind::Failure)) => {
                (client, Event { origin: Origin::default(), payload: Payload::Failure(None) })
            }
            (client, Some(kind)) if kind.is_call() && is_too_large => {
                let reason = format!(
                    "checkrein rule limit: The call is {}, so it cannot be checked. Split it up.",
                    past_limit()
                );
                tracing::info!(
                    event = "pre-tool-use",
                    decision = Decision::Deny.name(),
                    rule = "limit",
                    message = reason
                );
                return Ok(Outcome::denial(client, kind, reason));
            }
            _ => return Err(fault),
        },
    };
    let mut context = Context { client, origin, options, notices: Notices::default() };
    let response = dispatch(&mut context, &payload)?;
    Ok(Outcome { client, response, notices: context.notices })
}

fn dispatch(context: &mut Context, payload: &Payload) -> Result<Response, String> {
    Ok(match payload {
        Payload::ToolCall(request) => match decode::call(request, context.client)? {
            Some((ToolKind::Question, _)) => {
                question::handle(context, &request.input).map_or(Response::NoOpinion, Response::Answers)
            }
            Some((kind, call)) if call.action != Action::Other => {
                Response::ToolCall(tool_call::handle(context, &call, kind, request))
            }
            _ => Response::NoOpinion,
        },
        Payload::TurnEnd(end) => Response::TurnEnd(stop::handle(context, end)),
        Payload::Prompt(text) => Response::Context(EventKind::Prompt, prompt::handle(context, text)),
        // A call that cannot be read was a fault before it ran.
        Payload::AfterCall(request) => match decode::call(request, context.client) {
            Ok(Some((_, call))) => Response::Context(EventKind::AfterCall, after_call::handle(context, &call, request)),
            _ => Response::NoOpinion,
        },
        Payload::SessionStart(Some(moment)) => {
            Response::Context(EventKind::SessionStart, session_start::handle(context, *moment))
        }
        Payload::SessionStart(None) => Response::NoOpinion,
        Payload::Failure(details) => {
            failure::handle(context, details.as_ref());
            Response::NoOpinion
        }
    })
}
