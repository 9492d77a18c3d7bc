//! An event's fields as one line of JSON, redacted and bounded.

use std::fmt;

use checkrein_engine::binary::text::RedactedCommand;
use jiff::Timestamp;
use serde_json::Value;
use tracing::Event;
use tracing::field::{Field, Visit};

const VERSION: u32 = 1;
pub const LONGEST_FIELD: usize = 2000;
/// The field with all that a stopped call would do. The person reads it before they allow the call.
pub const CONTENT: &str = "content";
const LONGEST_CONTENT: usize = 256 << 10;
/// Our own words and ids, which records are looked up by. A session's id may well look random.
const VERBATIM: [&str; 7] = ["event", "decision", "rule", "other_rules", "session", "digest", "save"];

pub fn of(event: &Event<'_>) -> String {
    let mut fields = Fields(Vec::new());
    event.record(&mut fields);
    let typed = fields.text("command");
    let command = typed.map(|typed| RedactedCommand::new(typed, LONGEST_FIELD)).unwrap_or_default();

    let mut line = format!(r#"{{"v":{VERSION},"time":"{:.3}""#, Timestamp::now());
    let mut add = |name: &str, value: Value| {
        line.extend([",\"", name, "\":", &serde_json::to_string(&value).unwrap_or_default()]);
    };
    for (name, value) in &fields.0 {
        let kept = match (*name, value.as_str()) {
            (_, None) => value.clone(),
            ("command", _) => command.text.as_str().into(),
            ("rewritten", Some(text)) => RedactedCommand::new(text, LONGEST_FIELD).text.into(),
            (CONTENT, Some(text)) => redacted(text, LONGEST_CONTENT, &command).into(),
            (name, Some(text)) if VERBATIM.contains(&name) => cut(text, LONGEST_FIELD, false).into(),
            (_, Some(text)) => redacted(text, LONGEST_FIELD, &command).into(),
        };
        add(name, kept);
    }
    let may_be_allowed = fields.text("digest").is_some() && fields.text(CONTENT).is_none();
    if let Some(typed) = typed.filter(|_| command.is_cut && may_be_allowed) {
        add(CONTENT, RedactedCommand::new(typed, LONGEST_CONTENT).text.into());
    }
    line + "}\n"
}

/// More is redacted than is kept, so that a secret across the cut is still recognised.
fn redacted(text: &str, longest: usize, command: &RedactedCommand) -> String {
    let head = &text[..text.floor_char_boundary(4 * longest)];
    cut(&command.redact_beside(head), longest, head.len() < text.len())
}

fn cut(text: &str, longest: usize, is_part: bool) -> String {
    let kept = &text[..text.floor_char_boundary(longest)];
    [kept, if is_part || kept.len() < text.len() { "…" } else { "" }].concat()
}

/// All are read before any is written, since one may quote a secret that only the command marks.
struct Fields(Vec<(&'static str, Value)>);

impl Fields {
    fn text(&self, wanted: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| *name == wanted)?.1.as_str()
    }
}

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        if !value.is_empty() {
            self.0.push((field.name(), value.into()));
        }
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.push((field.name(), value.into()));
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.0.push((field.name(), value.into()));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
