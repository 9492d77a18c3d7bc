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
mod transcript;

use std::io::Read;

use checkrein_engine::Action;

use crate::clients::client::Client;
use crate::clients::event::{Event, EventKind, Origin, Payload, TRIAL_SESSION};
use crate::clients::response::Response;
use crate::clients::tools::ToolKind;
use crate::hash::hashed;
use crate::json::Object;
use crate::notices::Notices;
use crate::state::deliveries::Delivery;
use crate::state::log::Decision;
use crate::sys::text;
use context::{Context, Options};
use decode::Received;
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
    let (client, Event { origin, payload }, delivery) = match decoded {
        Ok(Received { sender, event: None, .. }) => return Ok(Outcome::new(sender, Response::NoOpinion)),
        Ok(Received { sender, is_sure, fields, event: Some(event) }) => {
            let is_recorded = is_sure && sender.protocol.detects_repeats && event.origin.session != TRIAL_SESSION;
            let delivery = if is_recorded { deliver(sender, &fields, &event, options) } else { Delivery::default() };
            (sender, event, delivery)
        }
        Err(fault) => match decode::guess(&text, named) {
            (client, Some(EventKind::Failure)) => {
                (client, Event { origin: Origin::default(), payload: Payload::Failure(None) }, Delivery::default())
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
    let mut context = Context { client, origin, options, notices: Notices::default(), delivery };
    if context.delivery.is_repeat {
        let response = match payload {
            // It is judged again, though it leaves no trace, so that an event taken for a repeat loses no denial.
            Payload::ToolCall(_) => dispatch(&mut context, &payload)?,
            Payload::Prompt(_) => Response::Context(EventKind::Prompt, Vec::new()),
            Payload::SessionStart(_) => Response::Context(EventKind::SessionStart, Vec::new()),
            _ => Response::NoOpinion,
        };
        return Ok(Outcome::new(client, response));
    }
    transcript::catch_up(&context.origin);
    let response = dispatch(&mut context, &payload)?;
    Ok(Outcome { client, response, notices: context.notices })
}

fn deliver(sender: &Client, fields: &Object, event: &Event, options: &Options) -> Delivery {
    let input = if let Payload::ToolCall(request) = &event.payload { request.input.whole().raw() } else { "" };
    let envelope: Vec<_> = fields.keys().map(|key| fields.get(key).raw()).filter(|value| *value != input).collect();
    let route = hashed((options.command_line, sender.protocol.route_variable.and_then(std::env::var_os)));
    Delivery::record(hashed(envelope), input, route)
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
        Payload::Prompt(text) => {
            let mut notes = prompt::handle(context, text);
            if !context.client.can.add_to_prompt {
                context.tell_later(None, None, std::mem::take(&mut notes));
            }
            Response::Context(EventKind::Prompt, notes)
        }
        // A call that cannot be read was a fault before it ran.
        Payload::AfterCall(request) => match decode::call(request, context.client) {
            Ok(Some((_, call))) => Response::Context(EventKind::AfterCall, after_call::handle(context, &call, request)),
            _ => Response::NoOpinion,
        },
        Payload::SessionStart(moment) => {
            Response::Context(EventKind::SessionStart, session_start::handle(context, *moment))
        }
        Payload::Answer => Response::NoOpinion,
        Payload::Failure(details) => {
            failure::handle(context, details.as_ref());
            Response::NoOpinion
        }
    })
}
