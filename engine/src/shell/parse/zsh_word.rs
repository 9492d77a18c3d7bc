//! What zsh has in a word that bash has not: more patterns, `=program`, and flags and modifiers on a parameter.

use super::word::Context;
use super::{Parsed, Parser, ends_word, name_length};
use crate::shell::ast::{Parameter, Part, PartKind, Quoting, Span, Word};

/// How far ahead a closing bracket is looked for, so that a line of unclosed ones is not scanned once for each.
const LONGEST: usize = 128;
const MODIFIERS: &[u8] = b"aAehlPrtu";

impl Parser<'_> {
    /// Reads the next piece of the word that starts at `word_start`, if it is one that only zsh has.
    pub(super) fn zsh_part(&mut self, word_start: usize, parts: &mut Vec<Part>) -> Parsed<bool> {
        let (start, is_first) = (self.at, self.at == word_start);
        let (kind, length) = match self.rest() {
            [b'=', b'(', ..] if is_first => {
                parts.push(self.process_substitution()?);
                return Ok(true);
            }
            [b'=', next, ..] if is_first && next.is_ascii_alphabetic() => (PartKind::ProgramFolder, 1),
            [b'<', ..] if let Some(length) = self.number_range() => (PartKind::NumberRange, length),
            // After these marks, parentheses are a pattern of ksh and bash.
            [b'(', ..] if !is_first && b"!@+".contains(&self.bytes[start - 1]) => return Ok(false),
            [b'(', ..] if let Some(length) = self.plain_parentheses() => {
                let is_last = self.peek_at(length).is_none_or(|next| next != b'(' && ends_word(next));
                if is_last && !is_first {
                    (PartKind::Qualifiers, length)
                } else if self.sees("(#") {
                    // A flag such as `(#i)` changes little about what matches.
                    self.at += length;
                    return Ok(true);
                } else {
                    return Ok(false);
                }
            }
            _ => return Ok(false),
        };
        self.has_zsh_forms = true;
        parts.push(Part { span: self.take(length), quoting: Quoting::Bare, kind });
        Ok(true)
    }

    /// The length of the `<1-20>` that follows, if one does. Either number may be left out.
    pub(super) fn number_range(&self) -> Option<usize> {
        let after_digits = |from: usize| from + self.rest()[from..].iter().take_while(|it| it.is_ascii_digit()).count();
        let dash = (self.is_zsh && self.sees("<")).then(|| after_digits(1))?;
        let close = (self.peek_at(dash)? == b'-').then(|| after_digits(dash + 1))?;
        (self.peek_at(close)? == b'>').then_some(close + 1)
    }

    /// The length of the parentheses that follow, if they hold something, but no choice and no other parentheses.
    fn plain_parentheses(&self) -> Option<usize> {
        let mut is_quoted = false;
        let end = self.rest()[1..].iter().take(LONGEST).position(|byte| {
            is_quoted ^= *byte == b'\'';
            !is_quoted && b"()|~;&<>\n`\"".contains(byte)
        })?;
        (end > 0 && self.peek_at(end + 1) == Some(b')')).then_some(end + 2)
    }

    /// Whether a word ends here, with so many parentheses and braces open in it.
    pub(super) fn ends_zsh_word(&self, open_groups: usize, open_braces: usize) -> bool {
        match self.rest() {
            [b'(', b')', ..] => open_groups == 0,
            [b'}', rest @ ..] => open_braces == 0 && rest.first().is_none_or(|next| ends_word(*next)),
            [b';' | b'&' | b'\n', ..] => true,
            _ => false,
        }
    }

    /// The `(f)` or `=` before the name in `${…}`.
    pub(super) fn parameter_flags(&mut self) -> Span {
        let start = self.at;
        if self.is_zsh {
            let close = self.sees("(").then(|| self.rest().iter().take(LONGEST).position(|byte| *byte == b')'));
            self.at += close.flatten().map_or(0, |close| close + 1);
            self.at += self.rest().iter().take_while(|byte| b"=~^+".contains(byte)).count();
        }
        self.has_zsh_forms |= self.at > start;
        self.since(start)
    }

    /// The expansion that stands in place of the name in `${…}`, if one does.
    pub(super) fn nested_expansion(&mut self, quoted: bool) -> Parsed<Option<Word>> {
        let (start, mut parts) = (self.at, Vec::new());
        match self.rest() {
            [b'"', ..] if self.is_zsh => self.double_quoted(&mut parts)?,
            [b'$', b'{' | b'(', ..] if self.is_zsh => self.dollar(Context::Operand { quoted }, &mut parts)?,
            _ => return Ok(None),
        }
        self.has_zsh_forms = true;
        Ok(Some(Word { span: self.since(start), parts }))
    }

    /// The length of the modifiers that follow, such as `:A:h`.
    pub(super) fn modifiers(&self) -> usize {
        let is_modifier = |pair: &&[u8]| matches!(pair, [b':', letter] if MODIFIERS.contains(letter));
        if self.is_zsh { 2 * self.rest().chunks(2).take_while(is_modifier).count() } else { 0 }
    }

    /// What follows a `$` without braces, if it is a name. Zsh takes flags, a subscript and modifiers there too.
    pub(super) fn unbraced_parameter(&mut self) -> Parsed<Option<Parameter>> {
        let marks = self.rest().iter().take(3).take_while(|byte| b"=~^+#".contains(byte)).count();
        let length = match &self.rest()[marks..] {
            [b'0'..=b'9', ..] if marks == 0 => self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count(),
            rest => name_length(rest),
        };
        if length == 0 {
            return Ok(None);
        }
        self.has_zsh_forms |= marks > 0 && !self.sees("#");
        let (flags, name) = (self.take(marks), self.take(length));
        let mut parameter = Parameter { flags, name, subscript: self.unbraced_subscript()?, ..Parameter::default() };
        if let length @ 1.. = self.modifiers() {
            parameter.operator = self.take(1);
            let span = self.take(length - 1);
            parameter.operand =
                Word { span, parts: vec![Part { span, quoting: Quoting::Single, kind: PartKind::Text }] };
        }
        Ok(Some(parameter))
    }

    /// A `[` whose `]` lies beyond a quote mark or the line is text.
    fn unbraced_subscript(&mut self) -> Parsed<Option<Word>> {
        let is_plain = |end: &usize| !self.bytes[self.at..*end].iter().any(|byte| b"\"'\n;".contains(byte));
        if self.subscript_end(self.at).filter(is_plain).is_some() { self.subscript() } else { Ok(None) }
    }
}
