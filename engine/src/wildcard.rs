//! Shell wildcards (`*`, `?`, `[a-z]`) over plain text, where `*` also crosses `/`.

use std::borrow::Cow;

use crate::accents::composed;

const CLASSES: [(&str, &str); 9] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:blank:]", " \t"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:punct:]", "#-/:-@[-`{-~!\""),
    ("[:space:]", " \t-\r"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "0-9a-fA-F"),
];

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

pub fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (&*composed(pattern), &*composed(text));
    if !has_wildcard(pattern) {
        return pattern == text;
    }
    // The usual forms need no compiled pattern.
    match pattern.split_once('*') {
        Some((head, tail)) if !has_wildcard(head) && !has_wildcard(tail) => {
            text.strip_prefix(head).is_some_and(|rest| rest.ends_with(tail))
        }
        _ => compile(pattern).map_or(pattern == text, |compiled| compiled.matches(text)),
    }
}

/// The patterns that one with `{a,b}` in it stands for, up to a few hundred.
pub fn choices(pattern: &str) -> Vec<Cow<'_, str>> {
    const MOST: usize = 256;
    let braces = pattern.find(',').and_then(|comma| {
        let open = pattern[..comma].rfind('{').filter(|open| !pattern[*open..comma].contains('}'))?;
        Some((open, comma + pattern[comma..].find('}')?))
    });
    let Some((open, close)) = braces else { return vec![pattern.into()] };
    let (head, tails) = (&pattern[..open], choices(&pattern[close + 1..]));
    let each = pattern[open + 1..close].split(',');
    each.flat_map(|choice| tails.iter().map(move |tail| format!("{head}{choice}{tail}").into())).take(MOST).collect()
}

pub fn compile(pattern: &str) -> Result<glob::Pattern, glob::PatternError> {
    let mut pattern = pattern.replace("[^", "[!");
    if pattern.contains("[:") {
        pattern = CLASSES.iter().fold(pattern, |pattern, (class, members)| pattern.replace(class, members));
    }
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    glob::Pattern::new(&pattern)
}
