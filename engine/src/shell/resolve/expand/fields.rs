//! Gathers the pieces of words into arguments, splitting where bash does.

use crate::shell::ast::{Part, PartKind, Quoting, Span};
use crate::shell::value::{SourceId, Value};

pub(super) struct Fields {
    /// `None` where bash neither splits nor globs.
    separators: Option<String>,
    pub done: Vec<Value>,
    /// The argument being built. Quotes alone start one; an empty expansion does not.
    current: Option<Value>,
}

fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?']) || text.contains("!(") || text.find('[').is_some_and(|open| text[open..].contains(']'))
}

impl Fields {
    pub fn split_on(separators: &str) -> Self {
        Fields { separators: Some(separators.to_owned()), done: Vec::new(), current: None }
    }

    pub fn unsplit() -> Self {
        Fields { separators: None, done: Vec::new(), current: None }
    }

    pub fn splits(&self) -> bool {
        self.separators.is_some()
    }

    pub fn push(&mut self, value: &Value) {
        self.current.get_or_insert_default().append(value);
    }

    /// Adds unquoted text that has no one place in the source.
    pub fn push_pattern(&mut self, text: &str) {
        if !text.is_empty() {
            let is_glob = self.separators.is_some() && is_pattern(text);
            self.push(&Value { is_glob, ..text.into() });
        }
    }

    pub fn push_typed(&mut self, text: &str, part: &Part, source: SourceId) {
        let globs = self.separators.is_some() && part.quoting == Quoting::Bare && matches!(part.kind, PartKind::Text);
        let current = self.current.get_or_insert_default();
        current.is_glob |= globs && is_pattern(text);
        current.push_typed(text, source, part.span, part.quoting);
    }

    pub fn push_expansion(&mut self, value: &Value, quoted: bool) {
        let Some(separators) = self.separators.clone().filter(|_| !quoted) else {
            return self.push(value);
        };
        for (index, piece) in value.text.split(|character| separators.contains(character)).enumerate() {
            if index > 0 {
                self.end_word(None);
            }
            self.push_pattern(piece);
            if let Some(current) = self.current.as_mut().filter(|_| value.is_search) {
                (current.is_glob, current.is_search) = (true, true);
            }
        }
    }

    /// Adds the items of `$@` or an array, each as an argument of its own.
    pub fn push_items(&mut self, items: &[Value], quoted: bool) {
        for (index, item) in items.iter().enumerate() {
            match index {
                0 => {}
                _ if self.separators.is_some() => self.end_word(None),
                _ => self.push(&" ".into()),
            }
            self.push_expansion(item, quoted);
        }
    }

    pub fn end_word(&mut self, word: Option<(SourceId, Span)>) {
        self.done.extend(self.current.take().map(|value| Value { word, ..value }));
    }

    pub fn finish(mut self) -> Vec<Value> {
        self.end_word(None);
        self.done
    }
}
