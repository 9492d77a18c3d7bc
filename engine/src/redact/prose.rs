//! Secrets as people write them, which no name marks. Too loose for commands, where such words are common.

use super::{MASK, redact};

/// Like [`redact`], for what a person wrote: also a secret that a sentence introduces.
pub fn redact_prose(text: &str) -> String {
    let text = redact(text);
    let mut kept = String::with_capacity(text.len());
    for word in text.split_inclusive(char::is_whitespace) {
        let value = word.trim_matches(|edge: char| edge.is_whitespace() || "\"'`.,;()".contains(edge));
        if could_be_password(value) && introduces_secret(&kept) {
            kept += &word.replacen(value, MASK, 1);
        } else {
            kept += word;
        }
    }
    kept
}

/// Letters and digits mixed, unlike the next word of a sentence, a number or a path.
fn could_be_password(word: &str) -> bool {
    word.len() >= 7
        && word.bytes().any(|byte| byte.is_ascii_digit())
        && word.bytes().any(|byte| byte.is_ascii_alphabetic())
        && !word.contains('/')
}

/// Whether `text` ends as "password", "the token is" or "the key for the shop:" do.
fn introduces_secret(text: &str) -> bool {
    const NOUNS: [&str; 8] = ["password", "passphrase", "pass", "pw", "secret", "token", "key", "credentials"];
    let is_one_of = |word: &str, all: &[&str]| all.iter().any(|it| word.trim_end_matches(':').eq_ignore_ascii_case(it));
    let mut before = text.split_whitespace().rev();
    let Some(last) = before.next() else { return false };
    let is_link = last.ends_with(':') || is_one_of(last, &["is", "was", "to", "be"]);
    is_one_of(last, &NOUNS) || is_link && before.take(4).any(|word| is_one_of(word, &NOUNS))
}
