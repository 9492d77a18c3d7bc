//! Reading how a call ended from the text of its result.

use checkrein_engine::binary::stop::Status;

pub fn status_of(exit_code: i64) -> Status {
    if exit_code == 0 { Status::Succeeded } else { Status::Failed }
}

pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// The word that follows `lead`.
pub fn word_after<'a>(text: &'a str, lead: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(lead)?;
    rest.split(|character: char| !character.is_ascii_alphanumeric() && !"-_".contains(character)).next()
}

pub fn number_after(text: &str, lead: &str) -> Option<i64> {
    word_after(text, lead)?.parse().ok()
}
