//! Carries an edit of a value back to the bytes that were typed, quoting it for each place on the way.

use std::collections::BTreeSet;
use std::ops::Range;

use super::edit::Edit;
use crate::command::Command;
use crate::shell::{Quoting, Resolution, SourceId, Span, Value};

/// A command after replacement.
#[non_exhaustive]
pub struct Rewrite<'h> {
    /// The new command. Judge it again before it runs.
    pub command: Command<'h>,
    /// How many terms were replaced or lines dropped.
    pub count: usize,
}

/// Edits to the command as typed.
pub struct Splices<'a> {
    resolution: &'a Resolution,
    edits: Edits,
    /// Where each replacement starts. One replacement can take several edits.
    places: BTreeSet<Span>,
}

type Edits = Vec<(Span, String)>;

fn escaped(text: &str, special: &str) -> String {
    text.chars()
        .flat_map(|character| special.contains(character).then_some('\\').into_iter().chain([character]))
        .collect()
}

/// `text` as it must be written under `quoting` to stay text. With `keeps_spaces`, the program
/// joins its arguments again, so spaces need no quotes.
pub fn quoted(text: &str, quoting: Quoting, keeps_spaces: bool) -> String {
    let is_plain = |character: char| {
        character.is_alphanumeric() || "-_./:=@%+".contains(character) || (keeps_spaces && character == ' ')
    };
    match quoting {
        Quoting::Bare if text.chars().all(is_plain) => text.to_owned(),
        Quoting::Bare => format!("'{}'", quoted(text, Quoting::Single, false)),
        Quoting::Single => text.replace('\'', r"'\''"),
        Quoting::Double => escaped(text, "\\$`\""),
        Quoting::AnsiC => escaped(text, "\\'"),
        Quoting::Heredoc | Quoting::Backquote => escaped(text, "\\$`"),
        Quoting::LiteralHeredoc => text.to_owned(),
    }
}

/// The blanks between two words that were typed side by side.
pub fn gap(left: &Value, right: &Value, resolution: &Resolution) -> Option<(usize, Span)> {
    let ((source, left), (right_source, right)) = (left.word?, right.word?);
    let between = resolution.sources[source].text.get(left.end..right.start).filter(|_| source == right_source)?;
    between
        .replace("\\\n", "")
        .trim_matches([' ', '\t'])
        .is_empty()
        .then_some((source, Span::new(left.end, right.start)))
}

impl<'a> Splices<'a> {
    pub fn new(resolution: &'a Resolution) -> Self {
        Splices { resolution, edits: Vec::new(), places: BTreeSet::new() }
    }

    /// Makes `edit` to `value`, if all that it replaces was typed literally.
    pub fn in_value(&mut self, value: &Value, edit: &Edit<'_>, keeps_spaces: bool) -> bool {
        let through = |(range, text)| self.through_value(value, range, std::str::from_utf8(text).ok()?, keeps_spaces);
        let edits = edit.pieces().map(through).collect::<Option<Vec<_>>>();
        self.keep(edits.map(|edits| edits.concat()))
    }

    /// Makes all of the edits to the shell code of `source`, or none if one cannot be made.
    pub fn in_source(&mut self, source: SourceId, edits: Edits) -> bool {
        let edits =
            edits.into_iter().map(|(span, code)| self.through_source(source, span, code)).collect::<Option<Vec<_>>>();
        self.keep(edits.map(|edits| edits.concat()))
    }

    fn keep(&mut self, edits: Option<Edits>) -> bool {
        let Some(edits) = edits else { return false };
        self.places.extend(edits.first().map(|(span, _)| *span));
        self.edits.extend(edits);
        true
    }

    /// The first piece gets the text and the others are emptied, so every quote mark stays where it was.
    fn through_value(&self, value: &Value, range: Range<usize>, text: &str, keeps_spaces: bool) -> Option<Edits> {
        let origins = value.slice(range.clone()).origins;
        if origins.iter().map(|origin| origin.length).sum::<usize>() != range.len() {
            return None;
        }
        let mut edits = Vec::new();
        for (index, origin) in origins.iter().enumerate() {
            let code = if index == 0 { quoted(text, origin.quoting, keeps_spaces) } else { String::new() };
            edits.extend(self.through_source(origin.source, origin.span, code)?);
        }
        Some(edits)
    }

    fn through_source(&self, source: SourceId, span: Span, code: String) -> Option<Edits> {
        if source == 0 {
            Some(vec![(span, code)])
        } else {
            self.through_value(&self.resolution.sources[source], span.range(), &code, false)
        }
    }

    /// The edited command, or `None` if nothing changes, the edits conflict or the result is not plain bash.
    pub fn rewrite<'h>(mut self, original: &Command<'h>) -> Option<Rewrite<'h>> {
        if self.edits.is_empty() {
            return None;
        }
        // A loop or a function reaches the same words more than once.
        self.edits.sort();
        self.edits.dedup();
        let (mut text, mut copied) = (String::new(), 0);
        for (span, code) in &self.edits {
            text.extend([original.text.get(copied..span.start)?, code]);
            copied = span.end;
        }
        text.push_str(&original.text[copied..]);
        let command = Command::new(&text, original.host);
        let is_sound = command.resolution.is_plain_bash();
        (is_sound && text != original.text).then_some(Rewrite { command, count: self.places.len() })
    }
}
