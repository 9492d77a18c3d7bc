//! Shell wildcards (`*`, `?`, `[a-z]`) over plain text, where `*` also crosses `/`.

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
