//! How zsh expands a parameter: arrays count from 1 and come whole, and text is split only when a flag says so.

use super::fields::Fields;
use crate::paths;
use crate::shell::value::{MAYBE_EMPTY, Value};

/// The items that a subscript such as `2`, `-1` or `2,-1` picks out.
pub(super) fn selected(items: Vec<Value>, subscript: &str) -> Vec<Value> {
    if matches!(subscript, "@" | "*") {
        return items;
    }
    let position = |text: &str| match text.trim().parse::<isize>().ok()? {
        from_end @ ..0 => items.len().checked_add_signed(from_end),
        number => number.unsigned_abs().checked_sub(1),
    };
    let (first, last) = subscript.split_once(',').unwrap_or((subscript, subscript));
    // A lone item may be text, whose subscripts are characters, and an unknown one may be any number of items.
    let is_array = (items.len() > 1 || subscript == "1") && items.iter().all(|item| item.known().is_some());
    let range = position(first).zip(position(last)).filter(|_| is_array);
    range.and_then(|(first, last)| items.get(first..=last)).map_or_else(|| vec![Value::unknown()], <[Value]>::to_vec)
}

/// `item` after modifiers such as `A:h`.
pub(super) fn modified(item: &Value, modifiers: &str, folder: &str) -> Value {
    // Each modifier copies the text, so both are kept to the size of a path.
    const LONGEST: usize = 512;
    if item.text.chars().all(|character| character == MAYBE_EMPTY) {
        return item.clone();
    }
    let apply = |text: String, modifier: &str| {
        let dot = text.rfind('.').filter(|dot| !text[*dot..].contains('/'));
        Some(match modifier {
            "h" => paths::parent(&text).to_owned(),
            "t" => paths::file_name(&text).to_owned(),
            "r" => text[..dot.unwrap_or(text.len())].to_owned(),
            "e" => dot.map_or("", |dot| &text[dot + 1..]).to_owned(),
            "a" | "A" | "P" => paths::absolute(folder, &text),
            "l" => text.to_lowercase(),
            "u" => text.to_uppercase(),
            _ => return None,
        })
    };
    let known = item.known().filter(|text| text.len().max(modifiers.len()) <= LONGEST);
    let text = known.and_then(|text| modifiers.split(':').try_fold(text.to_owned(), apply));
    text.map_or_else(Value::unknown, |text| item.with_text(text))
}

/// Adds `items` as the `flags` before the name say. `is_list` keeps them apart within quotes, as `[@]` does.
pub(super) fn push(
    items: Vec<Value>,
    flags: &str,
    quoted: bool,
    is_list: bool,
    sh_word_split: bool,
    fields: &mut Fields,
) {
    let (letters, marks) = flags.strip_prefix('(').and_then(|rest| rest.rsplit_once(')')).unwrap_or(("", flags));
    let flagged = with_flags(items, letters).filter(|_| !marks.contains(['+', '#']));
    let mut items = flagged.unwrap_or_else(|| vec![Value::unknown()]);
    let splits_words = marks.matches('=').count() == 1 || (sh_word_split && !quoted && !marks.contains('='));
    if splits_words {
        items = split(&items, |text| text.split_whitespace().collect());
    }
    if quoted && !(is_list || splits_words || letters.contains(['@', 'f', 's', 'z'])) {
        items = vec![Value::joined(&items, " ")];
    }
    items.retain(|item| quoted || !item.text.is_empty());
    if marks.contains('~') && !quoted {
        items.iter_mut().for_each(|item| item.is_glob |= crate::wildcard::has_wildcard(&item.text));
    }
    fields.push_items(&items, true);
}

/// `items` after the flags in parentheses, or `None` if one of them is not known here.
fn with_flags(mut items: Vec<Value>, mut letters: &str) -> Option<Vec<Value>> {
    // Each join and split copies the text, and a join can multiply it.
    const MOST_FLAGS: usize = 12;
    if letters.len() > MOST_FLAGS {
        return None;
    }
    while let Some(letter) = letters.chars().next() {
        letters = &letters[letter.len_utf8()..];
        let mut argument = || {
            let delimiter = letters.chars().next()?;
            let (argument, rest) = letters[delimiter.len_utf8()..].split_once(delimiter)?;
            letters = rest;
            Some(argument)
        };
        items = match letter {
            // Order and repeats do not change what is named.
            '@' | 'o' | 'O' | 'u' | 'n' | 'i' => items,
            'f' => split(&items, |text| text.lines().collect()),
            'z' => split(&items, |text| text.split_whitespace().collect()),
            's' => argument().filter(|it| !it.is_empty()).map(|it| split(&items, |text| text.split(it).collect()))?,
            'j' => vec![Value::joined(&items, argument()?)],
            'L' => items.iter().map(|item| item.with_text(item.text.to_lowercase())).collect(),
            'U' => items.iter().map(|item| item.with_text(item.text.to_uppercase())).collect(),
            _ => return None,
        };
    }
    Some(items)
}

fn split(items: &[Value], pieces: impl Fn(&str) -> Vec<&str>) -> Vec<Value> {
    let split_item = |item: &Value| -> Vec<Value> {
        pieces(&item.text).into_iter().filter(|piece| !piece.is_empty()).map(|piece| item.with_text(piece)).collect()
    };
    items.iter().flat_map(split_item).collect()
}
