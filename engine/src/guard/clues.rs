//! A cheap first test for each stored condition, so that hundreds of rules cost next to nothing.
//!
//! A clue is something that an invocation must have for the condition to hold: `-` starts a flag,
//! `$` a variable's name and `=` a piece of an operand. Most conditions fail here, and are then
//! neither decoded nor have their regular expressions compiled.

use super::rule::Condition;

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-/:@".contains(character)
}

/// Text that everything matching `pattern` contains. It may be empty.
pub fn required_text(pattern: &str) -> &str {
    let Some(expression) = pattern.strip_prefix("re:") else {
        let before_class = pattern.split('[').next().unwrap_or("");
        return before_class.split(|character| !is_plain(character)).max_by_key(|piece| piece.len()).unwrap_or("");
    };
    let body = expression.trim_start_matches('^').trim_start_matches("\\b");
    let (text, rest) = body.split_at(body.find(|character| !is_plain(character)).unwrap_or(body.len()));
    match rest.chars().next() {
        _ if has_top_level_choice(rest) => "",
        Some('?' | '*' | '{') => &text[..text.len().saturating_sub(1)],
        _ => text,
    }
}

/// Errs towards yes: a `|` counts unless it is plainly inside parentheses.
fn has_top_level_choice(expression: &str) -> bool {
    let mut depth = 0;
    let is_murky = ["\\(", "[", "#"].iter().any(|mark| expression.contains(mark));
    expression.chars().any(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == '|' && (depth <= 0 || is_murky)
    })
}

/// The clues of `condition`, of which an invocation needs any one, separated by spaces. With none, it is always tried.
pub fn of(condition: &Condition) -> String {
    let operands = condition.operand.iter().map(|pattern| format!("={}", required_text(pattern))).collect();
    let variables =
        condition.env.keys().map(|name| format!("${}", if name.chars().all(is_plain) { name } else { "" })).collect();
    let flags = if condition.flags.is_empty() { &condition.all_flags } else { &condition.flags };
    let flags = flags.iter().filter_map(|flag| flag.split('=').next()).map(str::to_owned).collect();
    let is_usable = |clues: &Vec<String>| {
        !clues.is_empty() && clues.iter().all(|clue| clue.len() > 1 && clue[1..].chars().all(is_plain))
    };
    [variables, operands, flags].into_iter().find(is_usable).unwrap_or_default().join(" ")
}

#[cfg(test)]
mod tests {
    use super::required_text;

    #[test]
    fn required_text_is_in_every_match() {
        let cases = [
            ("*:release*", ":release"),
            ("a[bcd]", "a"),
            ("re:^prod-(a|b)$", "prod-"),
            ("re:colou?r", "colo"),
            ("re:main|master", ""),
            ("re:a\\(|b", ""),
            ("re:(?i)drop", ""),
        ];
        for (pattern, text) in cases {
            assert_eq!(required_text(pattern), text, "{pattern}");
        }
    }
}
