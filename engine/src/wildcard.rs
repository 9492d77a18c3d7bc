//! Shell wildcards (`*`, `?`, `[a-z]`) over plain text, where `*` also crosses `/`.

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

pub fn matches(pattern: &str, text: &str) -> bool {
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
