//! Shell wildcards (`*`, `?`, `[a-z]`) over plain text, where `*` also crosses `/`.

use crate::accents::composed;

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
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    glob::Pattern::new(&pattern)
}
