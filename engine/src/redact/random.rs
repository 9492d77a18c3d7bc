//! Values that look random, whatever they are. Hashes, UUIDs, ids and paths stay.
//!
//! Entropy cannot tell a short token from a name: at 16 characters both seldom repeat one. What differs is how often
//! two neighbours could not follow each other in a word.

use std::ops::Range;

use super::names::{self, letter};
use super::shapes::runs;
use super::{data, values};

const SHORTEST: usize = 16;

/// For each letter, a bit for each that commonly follows it.
static FOLLOWERS: [u32; 32] = {
    let (mut followers, mut index) = ([0; 32], 0);
    while index < data::LETTER_PAIRS.len() {
        let pair = data::LETTER_PAIRS[index].as_bytes();
        followers[letter(pair[0])] |= 1 << letter(pair[1]);
        index += 1;
    }
    followers
};

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for run in runs(text, SHORTEST, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'_' | b'-')) {
        let (before, word, after) = (&text[..run.start], &text[run.clone()], &text[run.end..]);
        let may_be_base64 = word.contains('+') || after.starts_with('=') || !values::has_plain_folder(word);
        let is_whole = is_mixed_case(word) && is_random(word) && may_be_base64;
        let pieces = runs(word, SHORTEST, |byte| byte.is_ascii_alphanumeric());
        let pieces: Vec<_> = pieces.filter(|piece| is_random(&word[piece.clone()])).collect();
        if (!is_whole && pieces.is_empty()) || is_named_as_id(before) || is_file_name(before, after) {
            continue;
        }
        if is_whole && !has_id_prefix(word) {
            found.push(run.start..run.end + after.bytes().take(2).take_while(|byte| *byte == b'=').count());
        } else if !is_in_path(before, word, after) {
            let is_id =
                |piece: &Range<usize>| has_id_prefix(&word[word[..piece.start].rfind('/').map_or(0, |at| at + 1)..]);
            let secrets = pieces.into_iter().filter(|piece| !is_id(piece));
            found.extend(secrets.map(|piece| run.start + piece.start..run.start + piece.end));
        }
    }
    found
}

/// Half or more of the neighbours are an odd pair. In random letters and digits three quarters are, and in names a fifth.
fn is_random(word: &str) -> bool {
    let bytes = word.as_bytes();
    let is_odd = |pair: &&[u8]| match (pair[0], pair[1]) {
        (first, second) if !first.is_ascii_alphanumeric() || !second.is_ascii_alphanumeric() => false,
        (first, second) if first.is_ascii_digit() || second.is_ascii_digit() => {
            first.is_ascii_digit() != second.is_ascii_digit()
        }
        (first, second) if first.is_ascii_lowercase() && second.is_ascii_uppercase() => true,
        (first, second) => FOLLOWERS[letter(first)] & (1 << letter(second)) == 0,
    };
    let is_hash = word.trim_start_matches("0x").bytes().skip(1).all(|byte| byte.is_ascii_hexdigit());
    let is_ulid = word.len() == 26 && word.starts_with("01") && !bytes.iter().any(u8::is_ascii_lowercase);
    !is_hash && !is_ulid && 2 * bytes.windows(2).filter(is_odd).count() >= bytes.len() - 1
}

fn is_mixed_case(word: &str) -> bool {
    [u8::is_ascii_uppercase, u8::is_ascii_lowercase]
        .iter()
        .all(|is_case| word.bytes().filter(is_case).count() * 6 >= word.len())
}

fn has_id_prefix(word: &str) -> bool {
    data::ID_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

fn is_named_as_id(before: &str) -> bool {
    let name = names::last_name(near_end(before).trim_end_matches([' ', '=', ':', '"', '\'', '\\']));
    names::is_identifier(name)
}

/// A host's name goes on in the same way, but a token after `=` or `:` does not.
fn is_file_name(before: &str, after: &str) -> bool {
    let rest = after.bytes().take(64).take_while(|byte| names::is_name_byte(*byte)).count();
    values::has_extension(&after[..rest]) && !is_address(before)
}

/// A folder or file on a disk. The path of an address can be a key, and `s/old/new/` and `user/password@host` are none.
fn is_in_path(before: &str, word: &str, after: &str) -> bool {
    (word.contains('/') || last_word(before).contains('/') && !before.ends_with(['=', ':']))
        && !is_address(before)
        && !word.starts_with("s/")
        && !last_word(before).starts_with("s/")
        && !after.starts_with('@')
}

fn is_address(before: &str) -> bool {
    last_word(before).contains("://")
}

fn last_word(before: &str) -> &str {
    near_end(before).rsplit([' ', '\n', '"', '\'']).next().unwrap_or("")
}

/// Looking back is bounded, so that a long text takes linear time.
fn near_end(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(256))..]
}
