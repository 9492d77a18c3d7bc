//! What a value's own text says: a reference, a path, a plain word, or something like a password.

use super::data::{self, has};

/// Anything but what plainly stands in for a secret or points to one.
pub fn could_be_secret(value: &str) -> bool {
    let is_count = value.len() <= 3 && value.bytes().all(|byte| byte.is_ascii_digit());
    value.chars().any(char::is_alphanumeric)
        && !is_count
        && !has(data::PLACEHOLDERS, value)
        && !is_reference(value)
        && !is_path(value)
}

/// One word that mixes letters with digits or symbols, unlike the next word of a sentence, a number or a file's name.
pub fn looks_secret(value: &str) -> bool {
    const SHORTEST: usize = 7;
    value.len() >= SHORTEST
        && value.bytes().any(|byte| byte.is_ascii_alphabetic())
        && value.bytes().any(|byte| byte.is_ascii_digit() || b"!@#%^&+".contains(&byte))
        && !value.bytes().any(|byte| byte.is_ascii_whitespace() || b"/\\|([{".contains(&byte))
        && !has_extension(value)
        && could_be_secret(value)
}

/// A variable, a template's field, or one of our own masks.
fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| {
        let is_one_case = |is_letter: fn(&u8) -> bool| {
            name.bytes()
                .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
                .all(|byte| is_letter(&byte) || !byte.is_ascii_alphabetic())
        };
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && (is_one_case(u8::is_ascii_uppercase) || is_one_case(u8::is_ascii_lowercase))
    };
    let value = value.trim_start_matches('\\');
    ["${", "$(", "{{", "%s", "[redacted", "[message", "process.env", "os.environ"]
        .iter()
        .any(|it| value.starts_with(it))
        || value.strip_prefix('$').is_some_and(|name| name.len() == 1 || is_variable(name))
        || (value.starts_with('<') && value.ends_with('>'))
        || (value.starts_with('{')
            && value[1..].bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.}".contains(&byte)))
}

/// Base64 can start with a slash too, but has no folder with a plain name.
fn is_path(value: &str) -> bool {
    ["./", "../", "~/"].iter().any(|start| value.starts_with(start))
        || (value.starts_with('/') && value[1..].contains('/') && has_plain_folder(value))
}

pub fn has_plain_folder(path: &str) -> bool {
    let is_plain = |name: &str| {
        name.len() >= 3 && name.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || b"-_.".contains(&byte))
    };
    path.split('/').any(is_plain)
}

pub fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        (1..=5).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}
