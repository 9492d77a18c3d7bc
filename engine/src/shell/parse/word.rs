//! Words and their quoting.

use super::{Error, Parsed, Parser, ends_word};
use crate::shell::ast::{Part, PartKind, Quoting, Span, Word};
use crate::shell::escapes;

/// Where text is being read, which decides what ends it and what is special in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Argument,
    /// The right side of `=~`.
    Regex,
    DoubleQuotes,
    /// A heredoc body or arithmetic: expansions are live and quote marks are text.
    Expanded,
    /// The operand in `${name:-operand}`.
    Operand {
        quoted: bool,
    },
}

impl Context {
    pub(super) fn quoting(self) -> Quoting {
        match self {
            Context::Argument | Context::Regex | Context::Operand { quoted: false } => Quoting::Bare,
            Context::DoubleQuotes | Context::Operand { quoted: true } => Quoting::Double,
            Context::Expanded => Quoting::Heredoc,
        }
    }

    fn escapes(self, byte: u8) -> bool {
        match self.quoting() {
            Quoting::Bare => true,
            Quoting::Double if byte == b'"' => true,
            _ => matches!(byte, b'$' | b'`' | b'\\') || (byte == b'}' && matches!(self, Context::Operand { .. })),
        }
    }
}

impl Parser<'_> {
    pub(super) fn next_word(&mut self) -> Parsed<Option<Word>> {
        self.skip_blanks();
        self.word(Context::Argument).map(|word| (word.span.len() > 0).then_some(word))
    }

    pub(super) fn words(&mut self) -> Parsed<Vec<Word>> {
        std::iter::from_fn(|| self.next_word().transpose()).collect()
    }

    pub(super) fn required_word(&mut self) -> Parsed<Word> {
        self.next_word()?.map_or_else(|| self.fail("a word"), Ok)
    }

    pub(super) fn word(&mut self, context: Context) -> Parsed<Word> {
        let start = self.at;
        let mut parts = Vec::new();
        self.parts(context, &mut parts)?;
        Ok(Word { span: self.since(start), parts })
    }

    /// Reads `start..end` as text in which expansions are live. Bash finds a syntax error in such
    /// text only when it expands it, so here the error ends the word and not the script.
    pub(super) fn expanded_text(&self, start: usize, end: usize) -> Parsed<Word> {
        let mut inner = Parser::new(&self.bytes[..end], start, self.depth, self.is_zsh);
        let mut parts = Vec::new();
        match inner.nested(|inner| inner.parts(Context::Expanded, &mut parts)) {
            Ok(()) => {}
            Err(Error::TooDeep) => return Err(Error::TooDeep),
            Err(Error::Syntax { .. }) => {
                let span = Span::new(parts.last().map_or(start, |part| part.span.end), end);
                parts.push(Part { span, quoting: Quoting::Heredoc, kind: PartKind::Opaque(Word::default()) });
            }
        }
        Ok(Word { span: Span::new(start, end), parts })
    }

    fn parts(&mut self, context: Context, parts: &mut Vec<Part>) -> Parsed<()> {
        let quoting = context.quoting();
        let splits = matches!(context, Context::Argument | Context::Regex);
        let (start, is_zsh_word) = (self.at, self.is_zsh && context == Context::Argument);
        let (mut open_groups, mut open_braces) = (0, 0_usize);
        while let Some(byte) = self.peek() {
            match byte {
                _ if is_zsh_word && self.ends_zsh_word(open_groups, open_braces) => break,
                _ if is_zsh_word && self.zsh_part(start, parts)? => {}
                b'{' | b'}' if is_zsh_word => {
                    open_braces = if byte == b'{' { open_braces + 1 } else { open_braces.saturating_sub(1) };
                    self.text(1, quoting, parts);
                }
                b'\\' => self.backslash(context, parts),
                b'$' => self.dollar(context, parts)?,
                b'`' => parts.push(self.backquoted(quoting)?),
                b'"' if context == Context::DoubleQuotes => return Ok(()),
                b'"' if context != Context::Expanded => self.double_quoted(parts)?,
                b'\'' if quoting == Quoting::Bare => parts.push(self.single_quoted()?),
                b'\'' if context == (Context::Operand { quoted: true }) => self.inert_single_quotes(parts)?,
                b'}' if matches!(context, Context::Operand { .. }) => return Ok(()),
                b'<' | b'>' if splits && self.peek_at(1) == Some(b'(') => parts.push(self.process_substitution()?),
                b'(' if splits
                    && (open_groups > 0 || is_zsh_word || context == Context::Regex || self.opens_extglob(parts)) =>
                {
                    open_groups += 1;
                    self.text(1, quoting, parts);
                }
                b')' if open_groups > 0 => {
                    open_groups -= 1;
                    self.text(1, quoting, parts);
                }
                b'|' if context == Context::Regex => self.text(1, quoting, parts),
                _ if splits && open_groups == 0 && ends_word(byte) => break,
                _ => {
                    let special = |byte: u8| b"\\$`\"'{}".contains(&byte) || (splits && ends_word(byte));
                    let plain = self.rest()[1..].iter().take_while(|byte| !special(**byte)).count();
                    self.text(1 + plain, quoting, parts);
                }
            }
        }
        if open_groups > 0 && !self.is_loose { self.fail(")") } else { Ok(()) }
    }

    /// Extended globs are always accepted: the shell that runs the command may have them on.
    fn opens_extglob(&self, parts: &[Part]) -> bool {
        let after_text =
            parts.last().is_some_and(|part| matches!(part.kind, PartKind::Text) && part.span.end == self.at);
        after_text && b"?*+@!".contains(&self.bytes[self.at - 1])
    }

    /// Takes `length` bytes as they stand, joined to the text before them.
    pub(super) fn text(&mut self, length: usize, quoting: Quoting, parts: &mut Vec<Part>) {
        let start = self.at;
        self.at += length;
        match parts.last_mut() {
            Some(last) if matches!(last.kind, PartKind::Text) && last.span.end == start && last.quoting == quoting => {
                last.span.end = self.at;
            }
            _ => parts.push(Part { span: self.since(start), quoting, kind: PartKind::Text }),
        }
    }

    fn escape(&mut self, character: char, length: usize, quoting: Quoting) -> Part {
        self.at += length;
        Part { span: self.since(self.at - length), quoting, kind: PartKind::Escape(character) }
    }

    fn backslash(&mut self, context: Context, parts: &mut Vec<Part>) {
        match (self.peek_at(1), bstr::decode_utf8(&self.rest()[1..])) {
            (Some(b'\n'), _) => self.at += 2,
            (Some(byte), (Some(character), length)) if context.escapes(byte) => {
                parts.push(self.escape(character, 1 + length, context.quoting()));
            }
            (Some(b'\''), _) => self.text(2, context.quoting(), parts),
            _ => self.text(1, context.quoting(), parts),
        }
    }

    fn closing_single_quote(&mut self) -> Parsed<usize> {
        match memchr::memchr(b'\'', &self.rest()[1..]) {
            Some(offset) => Ok(self.at + 1 + offset),
            None => self.fail_unclosed(self.at, "a closing '"),
        }
    }

    fn single_quoted(&mut self) -> Parsed<Part> {
        let span = Span::new(self.at + 1, self.closing_single_quote()?);
        self.at = span.end + 1;
        Ok(Part { span, quoting: Quoting::Single, kind: PartKind::Text })
    }

    /// In `"${x:-'…'}"` the quotes hide a `}` but do not stop expansion.
    fn inert_single_quotes(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        let end = self.closing_single_quote()? + 1;
        parts.extend(self.expanded_text(self.at, end)?.parts);
        self.at = end;
        Ok(())
    }

    pub(super) fn double_quoted(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        let (open, before) = (self.at, parts.len());
        self.at += 1;
        self.parts(Context::DoubleQuotes, parts)?;
        if parts.len() == before {
            self.text(0, Quoting::Double, parts);
        }
        if self.eat("\"") { Ok(()) } else { self.fail_unclosed(open, "a closing \"") }
    }

    /// `$'…'`, from its opening quote.
    pub(super) fn ansi_c_quoted(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        self.at += 1;
        self.text(0, Quoting::AnsiC, parts);
        loop {
            match self.peek() {
                None => return self.fail("a closing '"),
                Some(b'\'') => return self.expect("'"),
                Some(b'\\') if let Some((character, length)) = escapes::decode_bytes(self.rest()) => {
                    parts.push(self.escape(character, length, Quoting::AnsiC));
                }
                Some(_) => self.text(1, Quoting::AnsiC, parts),
            }
        }
    }

    fn backquoted(&mut self, quoting: Quoting) -> Parsed<Part> {
        let start = self.at;
        self.at += 1;
        let mut parts = Vec::new();
        let escaped = |byte| matches!(byte, b'$' | b'`' | b'\\') || (byte == b'"' && quoting == Quoting::Double);
        loop {
            match (self.peek(), self.peek_at(1)) {
                (None, _) => return self.fail_unclosed(start, "a closing `"),
                (Some(b'`'), _) => break,
                (Some(b'\\'), Some(byte)) if escaped(byte) => {
                    parts.push(self.escape(byte.into(), 2, Quoting::Backquote))
                }
                _ => self.text(1, Quoting::Backquote, &mut parts),
            }
        }
        let script = Word { span: self.since(start + 1), parts };
        self.at += 1;
        Ok(Part { span: self.since(start), quoting, kind: PartKind::Backquoted(script) })
    }
}
