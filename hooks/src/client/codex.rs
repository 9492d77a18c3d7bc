//! Where Codex CLI's replies differ from Claude Code's.

use super::reply::Reply;
use super::{Outcome, claude};

/// Codex runs the original command after an `ask`, and after a rewrite that comes without `allow`.
/// That `allow` grants nothing: its own rules and its sandbox still apply.
pub fn reply(outcome: &Outcome) -> Reply<'_> {
    match (&outcome.stop, &outcome.new_input) {
        (Some(_), _) => claude::deciding(outcome, Some("deny"), None),
        (None, input) => claude::deciding(outcome, input.as_ref().map(|_| "allow"), input.as_ref()),
    }
}
