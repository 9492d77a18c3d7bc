//! Zsh's qualifiers and extended patterns, turned into the patterns that the guard knows from bash and `find`.

use super::zsh_parameter::modified;
use crate::host::Host;
use crate::paths;
use crate::shell::ast::{Part, PartKind, Quoting, Word};
use crate::shell::state::Shell;
use crate::shell::value::{UNKNOWN, Value, is_known};
use crate::wildcard::{has_wildcard, matches};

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

/// The patterns for the `values` that `word` has become. The `host` is given if it may be asked.
pub(super) fn as_plain_patterns(
    values: Vec<Value>,
    word: &Word,
    source: &str,
    shell: &Shell,
    host: Option<&dyn Host>,
) -> Vec<Value> {
    let qualifiers = match word.parts.last() {
        Some(Part { kind: PartKind::Qualifiers, span, .. }) => Qualifiers::read(&source[span.start + 1..span.end - 1]),
        _ => Qualifiers::default(),
    };
    let has_mark = |marks: &[char], part: &Part| {
        part.quoting == Quoting::Bare && matches!(part.kind, PartKind::Text) && part.span.of(source).contains(marks)
    };
    let excludes = shell.zsh_options.extended_glob && word.parts.iter().any(|part| has_mark(&['^', '~'], part));
    let has_choices = word.parts.iter().any(|part| has_mark(&['|'], part));
    let mut patterns = Vec::new();
    for mut value in values {
        value.is_glob |= has_choices;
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
        let hidden = (value.is_glob && takes_hidden && name.starts_with('*')).then(|| hidden(&value, shell, host));
        patterns.extend([value].into_iter().chain(hidden.into_iter().flatten()));
    }
    patterns
}

/// The hidden files that `pattern` would match. They are named if they can be, since `.*` may stand for `.git`.
fn hidden(pattern: &Value, shell: &Shell, host: Option<&dyn Host>) -> Vec<Value> {
    let (folder, name) = split_last_name(&pattern.text);
    let path = paths::absolute(&shell.folder, folder);
    let entries = host.filter(|_| is_known(&path) && !has_wildcard(folder)).and_then(|host| host.list_folder(&path));
    let names = match entries {
        Some(entries) => {
            entries.into_iter().map(|(entry, _)| entry).filter(|it| it.starts_with('.') && matches(name, it)).collect()
        }
        None => vec![format!(".{name}")],
    };
    names.iter().map(|name| pattern.with_text(format!("{folder}{name}"))).collect()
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
