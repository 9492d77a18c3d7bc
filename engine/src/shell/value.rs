//! Text after expansion, with holes where it cannot be known and links back to where it was typed.
//!
//! A hole is a Unicode noncharacter inside the text, so a partly known value can be joined, split
//! and even parsed again as a script with no special cases.

use std::ops::Range;

use super::ast::{Quoting, Span};

/// Text that is only known when the command runs.
pub const UNKNOWN: char = '\u{FDD0}';
/// The value of a variable that nothing is known to have set.
pub const MAYBE_EMPTY: char = '\u{FDD1}';

pub fn is_known(text: &str) -> bool {
    text.is_ascii() || !text.contains([UNKNOWN, MAYBE_EMPTY])
}

/// The text as shown to people, with an ellipsis for each hole.
pub fn readable(text: &str) -> String {
    text.replace([UNKNOWN, MAYBE_EMPTY], "…")
}

/// A script in a resolution: 0 is the command, and the rest are scripts nested in it.
pub type SourceId = usize;

/// Says that `length` bytes of a value, from `at`, were typed at `span`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    pub at: usize,
    pub length: usize,
    pub source: SourceId,
    pub span: Span,
    pub quoting: Quoting,
}

impl Origin {
    /// The part of this origin that lies in `range` of the value. An escape is not divisible.
    fn clipped(&self, range: &Range<usize>) -> Origin {
        let (start, end) = (self.at.max(range.start), (self.at + self.length).min(range.end));
        let shift = |offset: usize| self.span.start + (offset - self.at);
        let span = if self.length == self.span.len() { Span::new(shift(start), shift(end)) } else { self.span };
        Origin { at: start - range.start, length: end - start, span, ..*self }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub text: String,
    /// The text is a pattern that stands for the files it matches.
    pub is_glob: bool,
    /// The pattern's last name is looked for at any depth, as `find` does.
    pub is_search: bool,
    /// In order. Text that came through a variable has none, and so is never rewritten.
    pub origins: Vec<Origin>,
    /// The whole word, quotes included, when the value is one word without expansions.
    pub word: Option<(SourceId, Span)>,
}

impl Value {
    pub fn unknown() -> Self {
        Value::from(UNKNOWN.to_string())
    }

    pub fn glob(text: String) -> Self {
        Value { text, is_glob: true, ..Value::default() }
    }

    pub fn known(&self) -> Option<&str> {
        is_known(&self.text).then_some(&self.text)
    }

    /// A copy without links to the source.
    pub fn detached(&self) -> Self {
        Value { text: self.text.clone(), is_glob: self.is_glob, is_search: self.is_search, ..Value::default() }
    }

    pub fn push_typed(&mut self, text: &str, source: SourceId, span: Span, quoting: Quoting) {
        if !text.is_empty() {
            self.origins.push(Origin { at: self.text.len(), length: text.len(), source, span, quoting });
            self.text.push_str(text);
        }
    }

    pub fn append(&mut self, other: &Value) {
        let shift = self.text.len();
        self.origins.extend(other.origins.iter().map(|origin| Origin { at: origin.at + shift, ..*origin }));
        self.text.push_str(&other.text);
        self.is_glob |= other.is_glob;
        self.is_search |= other.is_search;
        self.word = None;
    }

    pub fn slice(&self, range: Range<usize>) -> Value {
        let first = self.origins.partition_point(|origin| origin.at + origin.length <= range.start);
        let inside = self.origins[first..].iter().take_while(|origin| origin.at < range.end && !range.is_empty());
        let origins = inside.map(|origin| origin.clipped(&range)).collect();
        Value {
            text: self.text[range].to_owned(),
            is_glob: self.is_glob,
            is_search: self.is_search,
            origins,
            word: None,
        }
    }

    pub fn tail(&self, from: usize) -> Value {
        self.slice(from..self.text.len())
    }

    pub fn joined(values: &[Value], separator: &str) -> Value {
        let mut joined = Value::default();
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                joined.text.push_str(separator);
            }
            joined.append(value);
        }
        joined
    }

    /// The same kind of value with other text.
    pub fn with_text(&self, text: impl Into<String>) -> Value {
        Value { text: text.into(), is_glob: self.is_glob, is_search: self.is_search, ..Value::default() }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Value { text, ..Value::default() }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::from(text.to_owned())
    }
}
