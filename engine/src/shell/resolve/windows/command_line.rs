//! Windows gives a program one line of text, and each program cuts that into arguments itself.

/// The line that a shell makes of `words`. It puts quotes around one with blanks, and escapes nothing.
pub fn joined<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let quoted = |word: &str| {
        let outside_quotes = word.split('"').step_by(2).any(|part| part.contains(char::is_whitespace));
        if word.is_empty() || outside_quotes { format!("\"{word}\"") } else { word.to_owned() }
    };
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// The arguments that most programs read from `line`. To them, `\"` is a quote that is only text.
pub fn program_arguments(line: &str) -> Vec<String> {
    let (mut arguments, mut current, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut backslashes = 0;
    for character in line.chars() {
        match character {
            '"' => {
                let text = current.get_or_insert_default();
                text.truncate(text.len() - backslashes + backslashes / 2);
                if backslashes % 2 == 1 {
                    text.push('"');
                } else {
                    is_quoted = !is_quoted;
                }
            }
            ' ' | '\t' if !is_quoted => arguments.extend(current.take()),
            _ => current.get_or_insert_default().push(character),
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    arguments.extend(current);
    arguments
}

/// The arguments that cmd's own commands read from `line`. To them a backslash is never an escape, so the one in
/// `rd /s \"old files\"` is the root of the drive.
pub fn builtin_arguments(line: &str) -> Vec<String> {
    let (mut arguments, mut current, mut is_quoted) = (Vec::new(), None::<String>, false);
    for character in line.chars() {
        match character {
            '"' => {
                arguments.extend(current.take_if(|text| !is_quoted && text == "\\"));
                is_quoted = !is_quoted;
            }
            ' ' | '\t' | '\r' | '\n' | ',' | ';' if !is_quoted => arguments.extend(current.take()),
            _ => current.get_or_insert_default().push(character),
        }
    }
    arguments.extend(current);
    arguments
}

/// What `cmd /c` runs of the rest of its line. It drops the first and the last quote, unless they are around a
/// program's path.
pub fn without_outer_quotes(line: &str) -> String {
    let Some(inner) = line.strip_prefix('"') else { return line.to_owned() };
    let (inside, after) = inner.rsplit_once('"').unwrap_or((inner, ""));
    let is_program = crate::windows_paths::is_absolute(inside)
        && !inside.contains(['"', '&', '<', '>', '(', ')', '@', '^', '|'])
        && super::names::without_extension(inside).is_some();
    if is_program { line.to_owned() } else { format!("{inside}{after}") }
}

/// A line with `/s` and a quoted path that has blanks, as cmd gets it when the quote is escaped.
pub fn with_escaped_path(line: &str) -> Option<String> {
    let (before, quoted) = line.split_once('"')?;
    let path = quoted.split('"').next()?;
    let is_recursive = before.to_ascii_lowercase().contains("/s") && before.ends_with(' ');
    (is_recursive && crate::windows_paths::is_absolute(path) && path.contains(' '))
        .then(|| format!("{before}\\\"{quoted}"))
}
