//! The script that a shell in another terminal gets from keys sent to it.
//!
//! A last line counts without its Enter, which often follows in a call of its own.

use crate::shell::escapes;
use crate::shell::value::{UNKNOWN, Value};

const CONTROL_C: char = '\u{3}';
const CONTROL_U: char = '\u{15}';

/// For tmux's `send-keys`, where a word is a key if it names one.
pub(super) fn pressed(words: &[Value], is_literal: bool) -> Value {
    let mut text = String::new();
    for word in words {
        match key(&word.text).filter(|_| !is_literal) {
            Some(key) => text.push(key),
            None => text.push_str(&word.text),
        }
    }
    edited(&text)
}

fn key(name: &str) -> Option<char> {
    Some(match &*name.to_ascii_lowercase() {
        "enter" | "kpenter" => '\n',
        "space" => ' ',
        // These complete or recall text.
        "tab" | "up" | "down" => UNKNOWN,
        "escape" => '\u{1b}',
        name => control(name.strip_prefix("c-").or(name.strip_prefix('^'))?.parse().ok()?)?,
    })
}

fn control(letter: char) -> Option<char> {
    letter.is_ascii_alphabetic().then(|| char::from(letter as u8 & 0x1f))
}

/// For screen's `stuff` and its kin, which take `\n`, `\015` and `^M`.
pub(super) fn typed(value: &Value) -> Value {
    let (mut text, mut rest) = (String::new(), &*value.text);
    while let Some(first) = rest.chars().next() {
        let escape = match rest.as_bytes() {
            [b'\\', ..] => escapes::decode(rest.as_bytes()),
            [b'^', letter, ..] => control(char::from(*letter)).map(|key| (key, 2)),
            _ => None,
        };
        let (character, length) = escape.unwrap_or((first, first.len_utf8()));
        text.push(character);
        rest = &rest[length..];
    }
    edited(&text)
}

/// `keys` as a line editor leaves them.
fn edited(keys: &str) -> Value {
    let mut script = String::new();
    for key in keys.chars() {
        match key {
            '\r' | '\n' => script.push('\n'),
            CONTROL_C | CONTROL_U => script.truncate(script.rfind('\n').map_or(0, |newline| newline + 1)),
            _ if key.is_control() && key != '\t' => {}
            _ => script.push(key),
        }
    }
    script.into()
}
