//! Zsh's qualifiers and extended patterns, turned into the patterns that the guard knows from bash and `find`.

use super::zsh_parameter::modified;
use crate::shell::ast::{Part, PartKind, Quoting, Word};
use crate::shell::state::Shell;
use crate::shell::value::{UNKNOWN, Value};

/// What a list of qualifiers such as `.DN` or `om[1,3]:t` does to a pattern.
#[derive(Default)]
struct Qualifiers<'a> {
    takes_hidden: bool,
    /// It picks out a few odd files, such as links or empty ones. As with `find`, age and owner do not count.
    narrows: bool,
    modifiers: Option<&'a str>,
}

impl<'a> Qualifiers<'a> {
    fn read(text: &'a str) -> Self {
        let mut rest = text.strip_prefix("#q").unwrap_or(text);
        let (mut qualifiers, mut is_negated) = (Qualifiers::default(), false);
        while let Some(letter) = rest.chars().next() {
            rest = &rest[letter.len_utf8()..];
            match letter {
                ':' => return Qualifiers { modifiers: Some(rest), ..qualifiers },
                '^' => is_negated = !is_negated,
                ',' => is_negated = false,
                'D' => qualifiers.takes_hidden = !is_negated,
                // The next letter says what to sort by.
                'o' | 'O' => rest = rest.get(1..).unwrap_or(""),
                'a' | 'm' | 'c' => {
                    let amount = rest.strip_prefix(['M', 'w', 'd', 'h', 'm', 's']).unwrap_or(rest);
                    rest = amount.trim_start_matches(|it: char| it.is_ascii_digit() || "+-".contains(it));
                }
                'F' => qualifiers.narrows |= is_negated,
                '@' | '=' | 'p' | '%' | '*' | 'x' => qualifiers.narrows |= !is_negated,
                '.' | '/' | '-' | 'N' | 'n' | 'M' | 'T' | 'U' | 'G' | 'r' | 'w' => {}
                // The others take an argument: a size, a range, or code to run on each file.
                _ => return Qualifiers { narrows: true, ..qualifiers },
            }
        }
        qualifiers
    }
}

/// The patterns for the `values` that `word` has become.
pub(super) fn as_plain_patterns(values: Vec<Value>, word: &Word, source: &str, shell: &Shell) -> Vec<Value> {
    let qualifiers = match word.parts.last() {
        Some(Part { kind: PartKind::Qualifiers, span, .. }) => Qualifiers::read(&source[span.start + 1..span.end - 1]),
        _ => Qualifiers::default(),
    };
    let has_exclusion = |part: &Part| {
        part.quoting == Quoting::Bare
            && matches!(part.kind, PartKind::Text)
            && part.span.of(source).contains(['^', '~'])
    };
    let excludes = shell.zsh_options.extended_glob && word.parts.iter().any(has_exclusion);
    let mut patterns = Vec::new();
    for mut value in values {
        if excludes {
            value = without_exclusion(value);
        }
        if value.is_glob && value.text.contains("***/") {
            value = value.with_text(value.text.replace("***/", "**/"));
        }
        if let Some(modifiers) = qualifiers.modifiers {
            value = modified(&value, modifiers, &shell.folder);
        }
        let (folder, name) = split_last_name(&value.text);
        if value.is_glob && qualifiers.narrows && name.chars().all(|character| character == '*') {
            let folder = Some(folder.trim_end_matches("**/")).filter(|folder| !folder.is_empty()).unwrap_or("./");
            patterns.push(value.with_text(format!("{folder}{UNKNOWN}/{UNKNOWN}")));
            continue;
        }
        let takes_hidden = qualifiers.takes_hidden || shell.zsh_options.glob_dots;
        let hidden = (value.is_glob && takes_hidden && name.starts_with('*')).then(|| format!("{folder}.{name}"));
        let hidden = hidden.map(|text| value.with_text(text));
        patterns.extend([value].into_iter().chain(hidden));
    }
    patterns
}

/// The folder with its slash, and the name.
fn split_last_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// `^a` and `*~a` are bash's `!(a)`. Any other pattern stands for its matches before the `~` takes some away.
fn without_exclusion(value: Value) -> Value {
    let (pattern, excluded) = match value.text.split_once('~') {
        Some((pattern, excluded)) if value.is_glob => (pattern, Some(excluded)),
        _ => (&*value.text, None),
    };
    match (split_last_name(pattern), excluded) {
        ((folder, name), _) if let Some(name) = name.strip_prefix('^') => Value::glob(format!("{folder}!({name})")),
        ((folder, "*"), Some(excluded)) => Value::glob(format!("{folder}!({})", split_last_name(excluded).1)),
        (_, Some(_)) => value.with_text(pattern),
        (_, None) => value,
    }
}
