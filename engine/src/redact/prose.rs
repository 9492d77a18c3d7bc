//! Secrets as people write them, which no name marks. Too loose for commands, where such words are common.

use super::{MASK, redact};

const SHORTEST_RANDOM: usize = 24;

/// Like [`redact`], for what a person wrote: also a secret that a sentence introduces, or that was pasted bare.
pub fn redact_prose(text: &str) -> String {
    let text = redact(text);
    let mut kept = String::with_capacity(text.len());
    for word in text.split_inclusive(char::is_whitespace) {
        if word.len() < SHORTEST_RANDOM && !word.bytes().any(|byte| byte.is_ascii_digit()) {
            kept += word;
            continue;
        }
        let value = word.trim_matches(|edge: char| edge.is_whitespace() || "\"'`.,;()".contains(edge));
        if could_be_password(value) && introduces_secret(&kept) {
            kept += &word.replacen(value, MASK, 1);
            continue;
        }
        let is_edge = |character: char| !character.is_ascii_alphanumeric() && !"+/_-".contains(character);
        for piece in word.split_inclusive(is_edge) {
            let run = piece.trim_end_matches(is_edge);
            kept.extend([if is_random(run.as_bytes()) { MASK } else { run }, &piece[run.len()..]]);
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

/// Long, and changing between capitals, small letters and digits far more often than a name or a path does.
fn is_random(word: &[u8]) -> bool {
    const KINDS: [fn(&u8) -> bool; 3] = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
    let kind = |byte: &u8| KINDS.iter().position(|is_kind| is_kind(byte));
    // A capital before a small letter starts a word in a name.
    let is_change =
        |pair: &&[u8]| matches!((kind(&pair[0]), kind(&pair[1])), (Some(a), Some(b)) if a != b && (a, b) != (0, 1));
    let count = |is_kind: fn(&u8) -> bool| word.iter().filter(|byte| is_kind(byte)).count();
    word.len() >= SHORTEST_RANDOM
        && KINDS[..2].iter().all(|is_kind| count(*is_kind) * 6 >= word.len())
        && word.windows(2).filter(is_change).count() * 4 > word.len()
}
