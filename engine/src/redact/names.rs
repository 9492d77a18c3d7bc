//! What the name of a variable, field, header or option says about its value.

use std::ops::Range;

use super::data::{self, has};
use super::values;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    Nothing,
    /// A secret if it looks like one.
    Doubtful,
    Secret,
    /// A secret of several words.
    Header,
}

impl Meaning {
    pub fn of(name: &str) -> Meaning {
        const LONGEST: usize = 128;
        if name.len() > LONGEST || candidates(name).next().is_none() {
            return Meaning::Nothing;
        }
        let words = words(name);
        let is_variable = words.len() > 1 && !name.bytes().any(|byte| byte.is_ascii_lowercase());
        if words.first().is_some_and(|first| first == "x") && words.iter().any(|word| has(data::HEADER_WORDS, word)) {
            return Meaning::Header;
        }
        let meaning_at = |end: usize| {
            let (meaning, after) = (of_last_word(&words[..end], is_variable), &words[end..]);
            match after.last() {
                _ if meaning == Meaning::Nothing => meaning,
                None => meaning,
                Some(last) if has(data::DESCRIPTIONS, last) || values::has_extension(name) => Meaning::Nothing,
                Some(_) if meaning < Meaning::Secret && !is_variable => Meaning::Nothing,
                Some(last) if is_variable && last != "id" => meaning.min(Meaning::Secret),
                Some(_) => Meaning::Doubtful,
            }
        };
        (1..=words.len()).map(meaning_at).max().unwrap_or(Meaning::Nothing)
    }

    /// Whether `value` is to be masked under a name with this meaning.
    pub fn covers(self, value: &str) -> bool {
        match self {
            Meaning::Nothing => false,
            Meaning::Doubtful => values::looks_secret(value),
            Meaning::Secret | Meaning::Header => values::could_be_secret(value),
        }
    }
}

fn of_last_word(words: &[String], is_variable: bool) -> Meaning {
    let (last, before) = (&words[words.len() - 1], &words[..words.len() - 1]);
    let joined = words[words.len().saturating_sub(2)..].concat();
    if has(data::HEADERS, last) {
        Meaning::Header
    } else if has(data::SECRET_WORDS, last) || data::SECRET_ENDINGS.iter().any(|ending| joined.ends_with(ending)) {
        Meaning::Secret
    } else if last == "key" && before.last().is_some_and(|word| has(data::PUBLIC_KEYS, word)) {
        Meaning::Nothing
    } else if (last == "key" || last == "auth") && is_variable {
        Meaning::Secret
    } else if has(data::DOUBTFUL_WORDS, last) {
        Meaning::Doubtful
    } else {
        Meaning::Nothing
    }
}

/// Whether the value is an id or a hash.
pub fn is_identifier(name: &str) -> bool {
    words(name).last().is_some_and(|last| has(data::IDENTIFIERS, last))
}

/// Whether a user and a password follow in brackets.
pub fn is_login(name: &str) -> bool {
    let joined = words(name).concat();
    data::LOGINS.iter().any(|ending| joined.ends_with(ending))
}

/// In lower case and without digits: `x-apiKey2` has `x`, `api` and `key`.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for character in name.chars() {
        let goes_on = previous.is_ascii_alphabetic() && !(previous.is_lowercase() && character.is_uppercase());
        match words.last_mut() {
            _ if !character.is_ascii_alphabetic() => {}
            Some(word) if goes_on => word.push(character.to_ascii_lowercase()),
            _ => words.push(character.to_ascii_lowercase().to_string()),
        }
        previous = character;
    }
    words
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// The name that `text` ends with.
pub fn last_name(text: &str) -> &str {
    &text[text.len() - text.bytes().rev().take_while(|byte| is_name_byte(*byte)).count()..]
}

/// The names in `text` that may mean something. Most text has none, and then costs one look at each byte.
pub fn candidates(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let found = (at..bytes.len()).find(|at| starts_a_listed_word(&bytes[*at..]))?;
        at = found + bytes[found..].iter().take_while(|byte| is_name_byte(**byte)).count();
        Some(at - last_name(&text[..at]).len()..at)
    })
}

/// For the first two letters of each listed word, a bit for each third one. All bits, if there is none.
static STARTS: [[u32; 32]; 32] = {
    let lists = [
        data::SECRET_ENDINGS,
        data::SECRET_WORDS,
        data::DOUBTFUL_WORDS,
        data::HEADERS,
        data::HEADER_WORDS,
        data::LOGINS,
        &["identified"],
    ];
    let (mut starts, mut list) = ([[0; 32]; 32], 0);
    while list < lists.len() {
        let mut index = 0;
        while index < lists[list].len() {
            let word = lists[list][index].as_bytes();
            starts[letter(word[0])][letter(word[1])] |= if word.len() > 2 { 1 << letter(word[2]) } else { u32::MAX };
            index += 1;
        }
        list += 1;
    }
    starts
};

/// A letter's place in the alphabet, in either case.
pub const fn letter(byte: u8) -> usize {
    (byte & 31) as usize
}

fn starts_a_listed_word(text: &[u8]) -> bool {
    let [first, second, rest @ ..] = text else { return false };
    let thirds = STARTS[letter(*first)][letter(*second)];
    thirds != 0
        && first.is_ascii_alphabetic()
        && second.is_ascii_alphabetic()
        && rest.first().map_or(thirds == u32::MAX, |third| thirds & (1 << letter(*third)) != 0)
}
