//! The one way a hook answers: exactly one JSON object, whatever went wrong on the way to it.

use std::io::Write;

use crate::clients::{Client, Glimpse, Outcome};
use crate::state::log;
use crate::sys::panics;

/// Writes the reply for what `decide` makes of `event`. Our own fault lets a tool call through, unless
/// `fails_closed`. It never holds up anything else: an agent that may not stop runs on at the person's cost.
pub fn emit(
    mut output: impl Write,
    named: Client,
    event: &[u8],
    decide: impl FnOnce() -> Result<(Client, Outcome), String>,
    fails_closed: impl FnOnce() -> bool,
) {
    let (client, outcome) = panics::caught(decide).flatten().unwrap_or_else(|fault| {
        _ = panics::caught(|| log::fault("hook", &fault));
        let (client, glimpse) = named.glimpse(&String::from_utf8_lossy(event));
        let reason = format!("checkrein could not check this call ({fault}), so it is denied. Tell the user.");
        let is_denied = glimpse == Glimpse::ToolCall && panics::caught(fails_closed).unwrap_or(false);
        (client, if is_denied { Outcome::denial(reason) } else { Outcome::default() })
    });
    let mut reply = client.reply(&outcome);
    reply.push('\n');
    if let Err(error) = output.write_all(reply.as_bytes()).and_then(|()| output.flush()) {
        log::fault("hook", &format!("the reply could not be written: {error}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply_to_panic(fails_closed: bool) -> String {
        let mut output = Vec::new();
        emit(&mut output, Client::Claude, b"{}", || panic!("out of cheese"), || fails_closed);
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
