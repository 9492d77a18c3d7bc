//! The one way a hook answers: exactly one JSON object, whatever went wrong on the way to it.

use std::io::Write;

use super::decode;
use crate::clients::client::Client;
use crate::clients::event::EventKind;
use crate::clients::response::{CallResponse, Reply, Response, StopResponse};
use crate::notices::Notices;
use crate::state::log;
use crate::sys::{panics, text};

pub struct Outcome {
    /// The one that really sent the event.
    pub client: &'static Client,
    pub response: Response,
    pub notices: Notices,
}

impl Outcome {
    pub fn new(client: &'static Client, response: Response) -> Self {
        Outcome { client, response, notices: Notices::default() }
    }

    /// For an event of `kind` that could not be judged.
    pub fn denial(client: &'static Client, kind: EventKind, reason: String) -> Self {
        let response = CallResponse { is_for_skill: kind == EventKind::SkillCommand, ..CallResponse::denial(reason) };
        Outcome::new(client, Response::ToolCall(response))
    }

    fn encode(&self) -> String {
        let protocol = &self.client.protocol;
        let reply = match &self.response {
            Response::ToolCall(response) => (protocol.encode_call)(response),
            Response::Answers(answers) => (protocol.encode_answers)(answers),
            Response::TurnEnd(StopResponse::Push(feedback)) => (protocol.encode_push)(feedback),
            Response::Context(kind, lines) => match protocol.events.iter().find(|(known, _)| known == kind) {
                Some((_, event)) => (protocol.encode_context)(event, &lines.join("\n\n")),
                None => Reply::default(),
            },
            Response::TurnEnd(StopResponse::Pass) | Response::NoOpinion => Reply::default(),
        };
        let notice = self.notices.text();
        if notice.is_empty() { reply } else { (protocol.add_notice)(reply, &notice) }.into_json()
    }
}

/// Writes the reply for what `decide` makes of `event`. Our own fault lets a tool call through, unless
/// `fails_closed`. It never holds up anything else: an agent that may not stop runs on at the person's cost.
pub fn emit(
    mut output: impl Write,
    named: &'static Client,
    event: &[u8],
    decide: impl FnOnce() -> Result<Outcome, String>,
    fails_closed: impl FnOnce() -> bool,
) {
    let outcome = panics::caught(decide).flatten().unwrap_or_else(|fault| {
        _ = panics::caught(|| log::fault("hook", &fault));
        let (client, kind) = decode::guess(&text::lossy(event), named);
        let Some(kind) = kind.filter(|kind| kind.is_call() && panics::caught(fails_closed).unwrap_or(false)) else {
            return Outcome::new(client, Response::NoOpinion);
        };
        let reason = format!("checkrein could not check this call ({fault}), so it is denied. Tell the user.");
        Outcome::denial(client, kind, reason)
    });
    let reply = outcome.encode() + "\n";
    if let Err(error) = output.write_all(reply.as_bytes()).and_then(|()| output.flush()) {
        log::fault("hook", &format!("the reply could not be written: {error}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply_to_panic(fails_closed: bool) -> String {
        let mut output = Vec::new();
        emit(&mut output, crate::clients::DEFAULT, b"{}", || panic!("out of cheese"), || fails_closed);
        String::from_utf8(output).unwrap()
    }

    #[test]
    fn a_panic_passes_the_call_unless_the_user_chose_to_fail_closed() {
        assert_eq!(reply_to_panic(false), "{}\n");
        let reply: serde_json::Value = serde_json::from_str(&reply_to_panic(true)).unwrap();
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
        assert!(reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap().contains("out of cheese"));
    }
}
