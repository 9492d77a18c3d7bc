//! The one log: a line of JSON for each `tracing` event, redacted and bounded.
//!
//! The subscriber is our own because `tracing-subscriber` builds a span registry at start-up, and
//! the hook has no spans and no time.

mod decision;
mod file;
mod line;
mod record;

use std::collections::BTreeSet;

use checkrein_engine::binary::text::without_arguments;
use checkrein_engine::{Action, ToolCall, Verdict};
use tracing::span::{Attributes, Id};
use tracing::{Event, Metadata, Subscriber};

pub use decision::Decision;
pub use file::{append, check_writable};
pub use line::{CONTENT, LONGEST_FIELD};
pub use record::{LogRecord, read};

pub fn start() {
    _ = tracing::subscriber::set_global_default(JsonLines);
}

/// Records a fault of our own, after which the call went on unchecked or unchanged.
pub fn fault(event: &str, message: &str) {
    tracing::error!(event, decision = Decision::Fault.name(), message);
}

/// What the field `command` is given for `call`.
pub fn call(call: &ToolCall, with_arguments: bool) -> String {
    match &call.action {
        _ if with_arguments => call.to_string(),
        Action::Shell { command, .. } => without_arguments(command),
        _ => call.name.clone(),
    }
}

/// What the field `other_rules` is given: the rules that fired beside the strictest, one to a line.
pub fn other_rules(verdict: &Verdict) -> String {
    let mut rules = verdict.findings().iter().map(|finding| &*finding.rule);
    let strictest = rules.next();
    let others: BTreeSet<_> = rules.filter(|rule| Some(*rule) != strictest).collect();
    Vec::from_iter(others).join("\n")
}

struct JsonLines;

impl Subscriber for JsonLines {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && metadata.target().starts_with("checkrein")
    }

    fn event(&self, event: &Event<'_>) {
        let written = crate::sys::panics::caught(|| {
            file::add_record(line::of(event).as_bytes()).map_err(|error| error.to_string())
        });
        if let Err(error) = written.flatten() {
            crate::sys::terminal::warn(format_args!("the log could not be written: {error}"));
        }
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &tracing::span::Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
