//! Spells out the phrases in `rules/stop/` when the library is built, so that a stop compiles nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::signal::Signal;
use super::words::{BREAK, END_OF_PHRASE, normalised};

/// Each phrase with a space after each word, then [`END_OF_PHRASE`] and the number of its signal.
pub fn keys(lists: BTreeMap<Signal, String>) -> Result<BTreeSet<Vec<u8>>, String> {
    let mut keys = BTreeSet::new();
    let mut add =
        |signal: Signal, phrase: &str| keys.insert([phrase.as_bytes(), &[END_OF_PHRASE, signal as u8]].concat());
    for (signal, list) in lists {
        for phrase in list.split(',').flat_map(spelled_out) {
            if !can_match(&phrase) {
                return Err(format!("`{phrase}` is not written as text is read, so it could never match"));
            }
            add(signal, &phrase);
            if signal == Signal::Action {
                let again = format!("re{phrase}");
                add(signal, &again);
                for form in [&phrase, &again].into_iter().flat_map(|verb| gerunds(verb)) {
                    add(Signal::Acting, &form);
                }
            }
        }
    }
    Ok(keys)
}

/// A word with a capital, a hyphen or a digit in it cannot.
fn can_match(phrase: &str) -> bool {
    let is_as_read = |word| [BREAK, "#", "§"].contains(&word) || normalised(word)[1] == word;
    !phrase.is_empty() && phrase.split_whitespace().all(is_as_read)
}

/// Every phrase that an entry such as `if/once you` stands for.
fn spelled_out(entry: &str) -> Vec<String> {
    entry.split_whitespace().fold(vec![String::new()], |starts, word| {
        let choices = if matches!(word, "^" | "$") { BREAK } else { word }.split('/');
        choices.flat_map(|choice| starts.iter().map(move |start| format!("{start}{choice} "))).collect()
    })
}

/// The -ing forms that a verb could have. The ones that are not English never match anything.
fn gerunds(phrase: &str) -> [String; 2] {
    let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    let doubled = verb.chars().last().unwrap_or_default();
    [format!("{}ing{rest}", verb.strip_suffix('e').unwrap_or(verb)), format!("{verb}{doubled}ing{rest}")]
}
