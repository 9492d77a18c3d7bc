//! The one log: a line of JSON for each `tracing` event, redacted and bounded.
//!
//! The subscriber is our own because `tracing-subscriber` builds a span registry at start-up, and
//! the hook has no spans and no time.

mod decision;
mod file;
mod record;

use std::fmt;

use checkrein_engine::redact;
use jiff::Timestamp;
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id};
use tracing::{Event, Metadata, Subscriber};

pub use decision::Decision;
pub use file::{append, check_writable};
pub use record::{LogRecord, read};

const VERSION: u32 = 1;
pub const LONGEST_FIELD: usize = 2000;
/// The field with all that a stopped call would do. The person reads it before they allow the call.
pub const CONTENT: &str = "content";
const LONGEST_CONTENT: usize = 256 << 10;

pub fn start() {
    _ = tracing::subscriber::set_global_default(JsonLines);
}

/// Records a fault of our own, after which the call went on unchecked or unchanged.
pub fn fault(event: &str, message: &str) {
    tracing::error!(event, decision = Decision::Fault.name(), message);
}

struct JsonLines;

impl Subscriber for JsonLines {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && metadata.target().starts_with("checkrein")
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = Line(format!(r#"{{"v":{VERSION},"time":"{:.3}""#, Timestamp::now()));
        let written = crate::sys::panics::caught(|| {
            event.record(&mut line);
            file::paths()
                .and_then(|paths| append(paths, (line.0 + "}\n").as_bytes()))
                .map_err(|error| error.to_string())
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

struct Line(String);

impl Visit for Line {
    fn record_str(&mut self, field: &Field, value: &str) {
        if value.is_empty() {
            return;
        }
        let longest = if field.name() == CONTENT { LONGEST_CONTENT } else { LONGEST_FIELD };
        // More is redacted than is kept, so that a secret across the cut is still recognised.
        let redacted = redact(&value[..value.floor_char_boundary(4 * longest)]);
        let kept = &redacted[..redacted.floor_char_boundary(longest)];
        let is_cut = kept.len() < redacted.len() || value.len() > 4 * longest;
        let json = serde_json::to_string(&[kept, if is_cut { "…" } else { "" }].concat()).unwrap_or_default();
        self.0.extend([",\"", field.name(), "\":", &json]);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.extend([",\"", field.name(), "\":", &value.to_string()]);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.0.extend([",\"", field.name(), "\":", &value.to_string()]);
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
