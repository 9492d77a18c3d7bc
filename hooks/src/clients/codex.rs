//! Where Codex CLI's protocol differs from Claude Code's.

use std::path::Path;

use super::fields::Fields;
use super::reply::Reply;
use super::{Outcome, claude};

/// An entry copied from Claude Code's settings has no `--client`. It takes both signs to go by, because the
/// reply that rewrites a command in Codex would approve it in Claude Code.
pub fn has_sent(fields: &Fields<'_>, transcript: Option<&Path>) -> bool {
    let is_rollout =
        transcript.and_then(Path::file_name).is_some_and(|name| name.as_encoded_bytes().starts_with(b"rollout-"));
    is_rollout && fields.turn_id.is_some()
}

/// Codex runs the original command after an `ask`, and after a rewrite that comes without `allow`.
/// That `allow` grants nothing: its own rules and its sandbox still apply.
pub fn reply(outcome: &Outcome) -> Reply<'_> {
    match (&outcome.stop, &outcome.new_input) {
        (Some(_), _) => claude::deciding(outcome, Some("deny"), None),
        (None, input) => claude::deciding(outcome, input.as_ref().map(|_| "allow"), input.as_ref()),
    }
}
