//! From the corrections in a history to a corpus, and a policy replayed over it.

pub mod corpus;
mod forks;
pub mod lexicon;
pub mod prompt;
pub mod reading;
pub mod replay;
mod repository;
pub mod selection;
mod sessions;
mod spool;
pub mod state;
mod templates;

use checkrein_engine::binary::text::redact_prose;
use checkrein_engine::redact;
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// At most `most` characters of `text`. Secrets go first, since half of one would no longer be recognised.
fn redacted(text: &str, most: usize) -> String {
    shortened(&redact(within_reach(text, most)), most)
}

/// The same for what a person wrote, where a secret often stands without a name.
fn redacted_prose(text: &str, most: usize) -> String {
    shortened(&redact_prose(within_reach(text, most)), most)
}

fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_string(), |(cut, _)| format!("{} […]", text[..cut].trim_end()))
}

/// Enough of a long text to show `most` characters of it after any secrets have gone.
fn within_reach(text: &str, most: usize) -> &str {
    const SLACK: usize = 16 << 10;
    let reach = &text[..text.floor_char_boundary(most.saturating_mul(4).saturating_add(SLACK))];
    if reach.len() == text.len() {
        text
    } else {
        reach.rsplit_once(char::is_whitespace).map_or(reach, |(words, _)| words)
    }
}

/// The local date of a time in milliseconds.
pub fn date(time: Option<i64>) -> Option<String> {
    Some(Timestamp::from_millisecond(time?).ok()?.to_zoned(TimeZone::system()).date().to_string())
}
