//! The shell scripts in what `osascript` is given, which is AppleScript or JavaScript.

use crate::shell::value::UNKNOWN;

/// What comes before a script: to run it, or to type it into Terminal or iTerm.
const CALLS: [&str; 5] = ["do shell script", "do script", "write text", "doShellScript(", "doScript("];

pub(super) fn shell_scripts(code: &str) -> Vec<String> {
    let (mut scripts, mut rest) = (Vec::new(), code);
    while let Some(first) = rest.chars().next() {
        let starts = |call: &&str| rest.get(..call.len()).is_some_and(|start| start.eq_ignore_ascii_case(call));
        if let Some(call) = CALLS.into_iter().find(starts) {
            rest = &rest[call.len()..];
            scripts.push(concatenation(&mut rest));
        } else if first == '"' {
            string(&mut rest);
        } else if rest.starts_with("--") || rest.starts_with("//") || first == '#' {
            rest = rest.split_once('\n').map_or("", |(_, next_lines)| next_lines);
        } else {
            rest = &rest[first.len_utf8()..];
        }
    }
    scripts
}

/// Takes strings joined by `&` or `+`. Any other term is unknown.
fn concatenation(rest: &mut &str) -> String {
    let mut text = String::new();
    loop {
        *rest = rest.trim_start_matches([' ', '\t', '(']);
        let is_quoted = rest.starts_with("quoted form of ");
        *rest = rest.trim_start_matches("quoted form of ");
        match string(rest) {
            Some(string) if is_quoted => text.push_str(&shell_words::quote(&string)),
            Some(string) => text.push_str(&string),
            None => {
                text.push(UNKNOWN);
                *rest = rest.trim_start_matches(|it| !matches!(it, '&' | '+' | '"' | '\n'));
            }
        }
        match rest.trim_start_matches([' ', '\t', ')']).strip_prefix(['&', '+']) {
            Some(next) => *rest = next,
            None => return text,
        }
    }
}

/// Takes the string that `rest` starts with, if it starts with one.
fn string(rest: &mut &str) -> Option<String> {
    let mut characters = rest.chars();
    let quote = characters.next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
    let mut text = String::new();
    while let Some(character) = characters.next().filter(|character| *character != quote) {
        text.extend(match character {
            '\\' => characters.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped }),
            _ => Some(character),
        });
    }
    *rest = characters.as_str();
    Some(text)
}
