//! A mistake in a file that a person wrote, with its line and the likely fix.

use std::fmt;

/// What is wrong with a rule file, concept or thesaurus.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// The line it is on, counted from 1.
    pub line: usize,
    /// The cause, and a suggestion where there is one.
    pub message: String,
}

/// A problem at byte `offset` of `text`.
pub fn problem_at(text: &str, offset: usize, message: impl Into<String>) -> Problem {
    let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
    Problem { line, message: message.into() }
}

pub fn toml_problem(text: &str, error: &toml::de::Error) -> Problem {
    let message = error.message().trim();
    // Serde names the unknown word and then the known ones, each in backquotes.
    let mut quoted = message.split('`').skip(1).step_by(2);
    let message = match quoted.next().filter(|_| message.starts_with("unknown ")) {
        Some(word) => unknown(if message.starts_with("unknown field") { "key" } else { "value" }, word, quoted),
        None => message.to_owned(),
    };
    let offset = error.span().map_or(0, |span| span.start);
    let rest_of_line = text.get(offset..).and_then(|rest| rest.split(['\n', '#']).next());
    let comma = if rest_of_line.is_some_and(|rest| rest.trim() == ",") { "; remove the trailing comma" } else { "" };
    problem_at(text, offset, message + comma).with_hint(text)
}

impl Problem {
    /// Adds what is hard to see on the problem's line of `text`, and came along when it was pasted.
    pub(crate) fn with_hint(mut self, text: &str) -> Self {
        let line = text.lines().nth(self.line.saturating_sub(1)).unwrap_or_default();
        self.message += match line.trim_ascii_start() {
            _ if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{feff}']) => {
                "; the line has a no-break or invisible space"
            }
            _ if line.contains(['“', '”', '‘', '’']) => "; the line has curly quotes",
            start if start.starts_with("```") => "; remove the Markdown code fence",
            start if ["- ", "* ", "• "].iter().any(|bullet| start.starts_with(bullet)) => "; remove the list bullet",
            start if start.starts_with("//") || start.starts_with("/*") => "; this format has no such comments",
            _ => "",
        };
        self
    }
}

/// The one of `known` that `word` may be a slip for.
pub fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let distance = |candidate: &&str| strsim::damerau_levenshtein(&word.to_lowercase(), candidate);
    let nearest = known.iter().copied().min_by_key(distance)?;
    (distance(&nearest) <= 1 + word.len() / 4 || (word.len() > 3 && nearest.starts_with(word))).then_some(nearest)
}

/// "unknown key `x`", followed by the nearest of `known`, or by all of them when none is near.
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    match (nearest(word, &known), known.len()) {
        (Some(nearest), _) => format!("unknown {what} `{word}`; did you mean `{nearest}`?"),
        (None, 1..=MOST_LISTED) => format!("unknown {what} `{word}`; expected one of: {}", known.join(", ")),
        (None, _) => format!("unknown {what} `{word}`"),
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Problem {}
