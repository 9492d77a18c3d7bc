//! What follows a `$`, and process substitution.

use super::word::Context;
use super::{Parsed, Parser, name_length};
use crate::shell::ast::{List, Parameter, Part, PartKind, Quoting, Span, Word};

fn is_special_parameter(byte: u8) -> bool {
    b"@*#?-$!".contains(&byte) || byte.is_ascii_digit()
}

impl Parser<'_> {
    pub(super) fn dollar(&mut self, context: Context, parts: &mut Vec<Part>) -> Parsed<()> {
        let (start, quoting) = (self.at, context.quoting());
        let reads_quotes = !matches!(context, Context::DoubleQuotes | Context::Expanded);
        self.at += 1;
        let kind = match self.peek() {
            Some(b'\'') if reads_quotes => return self.ansi_c_quoted(parts),
            Some(b'"') if reads_quotes => return self.double_quoted(parts),
            Some(b'(') => match self.double_parentheses()? {
                Some(expression) => PartKind::Opaque(expression),
                None => PartKind::Substitution(self.substitution()?),
            },
            Some(b'{') => self.nested(|parser| parser.braced_parameter(quoting != Quoting::Bare))?,
            Some(b'[') if let Some(end) = self.subscript_end(self.at) => {
                self.at = end + 1;
                PartKind::Opaque(self.expanded_text(start + 2, end)?)
            }
            _ if self.is_zsh
                && let Some(parameter) = self.unbraced_parameter()? =>
            {
                PartKind::Parameter(Box::new(parameter))
            }
            Some(byte) if is_special_parameter(byte) => self.plain_parameter(1),
            _ if let length @ 1.. = name_length(self.rest()) => self.plain_parameter(length),
            _ => {
                self.at = start;
                self.text(1, quoting, parts);
                return Ok(());
            }
        };
        parts.push(Part { span: self.since(start), quoting, kind });
        Ok(())
    }

    pub(super) fn take(&mut self, length: usize) -> Span {
        self.at += length;
        self.since(self.at - length)
    }

    fn plain_parameter(&mut self, length: usize) -> PartKind {
        PartKind::Parameter(Box::new(Parameter { name: self.take(length), ..Parameter::default() }))
    }

    fn braced_parameter(&mut self, quoted: bool) -> Parsed<PartKind> {
        const OPERATORS: [&str; 19] =
            [":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/", "^^", "^", ",,", ",", ":"];
        self.at += 1;
        let flags = self.parameter_flags();
        let prefix = self.peek().filter(|byte| b"#!".contains(byte) && self.peek_at(1) != Some(b'}'));
        self.at += usize::from(prefix.is_some());
        let nested = self.nested_expansion(quoted)?;
        let length = match self.peek() {
            _ if nested.is_some() => 0,
            Some(b'0'..=b'9') => self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count(),
            Some(b'$') if matches!(self.peek_at(1), Some(b'{' | b'(')) => 0,
            Some(byte) if is_special_parameter(byte) => 1,
            _ => name_length(self.rest()),
        };
        let name = self.take(length);
        let subscript = self.subscript()?;
        let modifiers = self.modifiers();
        self.has_zsh_forms |= modifiers > 0 && self.peek_at(modifiers) == Some(b'}');
        let operator = OPERATORS.into_iter().find(|operator| self.sees(operator)).unwrap_or("");
        let operator = self.take(operator.len());
        let operand = self.word(Context::Operand { quoted })?;
        self.expect("}")?;
        if nested.is_none() && (name.len() == 0 || (operator.len() == 0 && operand.span.len() > 0)) {
            return Ok(PartKind::Opaque(operand));
        }
        Ok(PartKind::Parameter(Box::new(Parameter { flags, name, nested, prefix, subscript, operator, operand })))
    }

    pub(super) fn subscript(&mut self) -> Parsed<Option<Word>> {
        let Some(end) = self.subscript_end(self.at) else { return Ok(None) };
        let subscript = self.expanded_text(self.at + 1, end)?;
        self.at = end + 1;
        Ok(Some(subscript))
    }

    /// `( … )` after a `$`, `<` or `>`. Heredocs announced outside wait for a newline outside.
    fn substitution(&mut self) -> Parsed<List> {
        self.at += 1;
        let outer_heredocs = std::mem::take(&mut self.heredocs);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let body = self.nested(Self::list)?;
        self.in_substitution = was_inside;
        let unread = std::mem::replace(&mut self.heredocs, outer_heredocs);
        self.heredocs.extend(unread);
        if self.eat(")") || self.is_loose { Ok(body) } else { self.fail(")") }
    }

    pub(super) fn process_substitution(&mut self) -> Parsed<Part> {
        let start = self.take(1).start;
        let kind = PartKind::ProcessSubstitution(self.substitution()?);
        Ok(Part { span: self.since(start), quoting: Quoting::Bare, kind })
    }

    /// Reads `(( … ))` if that is what follows. `((a); b)` is two subshells, and looking ahead to
    /// tell them apart avoids parsing the text twice at every level.
    pub(super) fn double_parentheses(&mut self) -> Parsed<Option<Word>> {
        if !self.sees("((") {
            return Ok(None);
        }
        let start = self.at + 2;
        let (mut end, mut depth, mut quote) = (start, 0, None);
        loop {
            match (self.bytes.get(end), quote) {
                (None, _) => return Ok(None),
                (Some(b'\\'), None | Some(b'"')) => end += 1,
                (Some(&byte), Some(open)) if byte == open => quote = None,
                (Some(&byte @ (b'\'' | b'"')), None) => quote = Some(byte),
                (Some(b'('), None) => depth += 1,
                (Some(b')'), None) if depth == 0 => break,
                (Some(b')'), None) => depth -= 1,
                _ => {}
            }
            end += 1;
        }
        if self.bytes.get(end + 1) != Some(&b')') {
            return Ok(None);
        }
        self.at = end + 2;
        self.expanded_text(start, end).map(Some)
    }
}
