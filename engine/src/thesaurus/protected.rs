//! Whether a match stands as words of prose, or is part of a name that must not change.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::shell::{MAYBE_EMPTY, UNKNOWN};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Other,
    Word,
    /// A letter of a script written without spaces, so that Latin text beside it is a word of its own.
    Unspaced,
}

fn class(decoded: (Option<char>, usize), byte: Option<&u8>) -> Class {
    match decoded.0 {
        Some('\u{0e00}'..='\u{0eff}' | '\u{3041}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}') => {
            Class::Unspaced
        }
        Some('_' | UNKNOWN | MAYBE_EMPTY) => Class::Word,
        Some(character) if character.is_alphanumeric() || is_combining_mark(character) => Class::Word,
        // Not UTF-8: most likely an accented letter in Latin-1.
        None if matches!(byte, Some(0xc0..=0xfd)) => Class::Word,
        _ => Class::Other,
    }
}

fn ascii_class(byte: u8) -> Class {
    if byte.is_ascii_alphanumeric() || byte == b'_' { Class::Word } else { Class::Other }
}

fn first_class(text: &[u8]) -> Class {
    match text.first() {
        Some(byte) if byte.is_ascii() => ascii_class(*byte),
        byte => class(bstr::decode_utf8(text), byte),
    }
}

fn last_class(text: &[u8]) -> Class {
    match text.last() {
        Some(byte) if byte.is_ascii() => ascii_class(*byte),
        byte => class(bstr::decode_last_utf8(text), byte),
    }
}

/// Whether `at` is not inside a word.
#[inline]
pub fn is_boundary(text: &[u8], at: usize) -> bool {
    let before = last_class(&text[..at]);
    before == Class::Other || before != first_class(&text[at..])
}

/// The first boundary between characters after `start`, or the end of `text`.
#[inline]
pub fn next_boundary(text: &[u8], start: usize) -> usize {
    let letters = text[start..].iter().take_while(|byte| ascii_class(**byte) == Class::Word).count();
    let step = |at: usize| at + bstr::decode_utf8(&text[at..]).1;
    let mut end = if letters > 0 { start + letters } else { step(start) };
    while end < text.len() && !is_boundary(text, end) {
        end = step(end);
    }
    end
}

/// Whether `found` is only part of a URL, address, path, file name or compound identifier.
#[inline]
pub fn is_protected(text: &[u8], found: &Range<usize>) -> bool {
    let (before, after) = (&text[..found.start], &text[found.end..]);
    let is_spaced =
        before.last().is_none_or(u8::is_ascii_whitespace) && after.first().is_none_or(u8::is_ascii_whitespace);
    !is_spaced && (is_joined_to(before) || is_joined_by(after) || is_in_link(before, &text[found.clone()], after))
}

fn is_joined_to(before: &[u8]) -> bool {
    match before {
        // An ellipsis, and a dash typed as two hyphens between words.
        [.., b'.', b'.', b'.'] => false,
        [word @ .., b'-', b'-'] => last_class(word) != Class::Word,
        [.., b'-' | b'.' | b'/' | b'\\' | b'@' | b'$' | b'#' | b'=' | b'_'] | [.., b':', b':'] | [.., b'$', b'{'] => {
            true
        }
        [word @ .., b'+'] => last_class(word) == Class::Word,
        _ => false,
    }
}

fn is_joined_by(after: &[u8]) -> bool {
    match after {
        [b'/' | b'@' | b'_', ..]
        | [b':', b':', ..]
        | [b':', b'/', ..]
        | [b'(', b')', ..]
        | [b'=' | b'>' | b'~', b'=', ..] => true,
        [b'-' | b'.' | b'\\' | b'+' | b'=', rest @ ..] => {
            first_class(rest) == Class::Word || rest.first() == Some(&b'*')
        }
        [b':', next, ..] => next.is_ascii_alphanumeric(),
        _ => false,
    }
}

/// Whether the unbroken text around `term` is a URL, link target, address or path that is more than the term itself.
fn is_in_link(before: &[u8], term: &[u8], after: &[u8]) -> bool {
    const LONGEST: usize = 2048;
    let has = |text: &[u8], mark: &[u8]| text.windows(mark.len()).any(|window| window == mark);
    let is_part = |byte: &&u8| byte.is_ascii_graphic() && !b"<>\"*|".contains(byte);
    let link_target = |text: &[u8]| text.windows(2).rposition(|pair| pair == b"](");
    let head = &before[before.len() - before.iter().rev().take(LONGEST).take_while(is_part).count()..];
    let head = link_target(head).map_or(head, |at| &head[at + 2..]);
    let tail = &after[..after.iter().take(LONGEST).take_while(is_part).count()];
    let tail = &tail[..link_target(tail).unwrap_or(tail.len())];
    let is_url = has(term, b"://");
    let has_extension =
        tail.windows(3).any(|end| b")]}".contains(&end[0]) && end[1] == b'.' && end[2].is_ascii_lowercase());
    (!is_url && (before.ends_with(b"](") || before.ends_with(b"](<")))
        || (is_url && matches!(tail, [b'?' | b'#' | b'&', _, ..]))
        || head.iter().chain(tail).any(|byte| matches!(byte, b'/' | b'@'))
        || has(head, b"www.")
        || (head.ends_with(b"mailto:") && !term.contains(&b'@'))
        || has_extension
}
