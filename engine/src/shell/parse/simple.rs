//! Simple commands: assignments, words and redirections in any order.

use super::word::Context;
use super::{Parsed, Parser, name_length};
use crate::shell::ast::{Assigned, Assignment, Command, CommandKind, Simple, Span, Word};

const DECLARERS: [&[u8]; 5] = [b"export", b"declare", b"local", b"readonly", b"typeset"];

impl Parser<'_> {
    pub(super) fn simple(&mut self) -> Parsed<Command> {
        let mut span = self.since(self.at);
        let mut simple = Simple::default();
        let mut redirects = Vec::new();
        loop {
            self.skip_blanks();
            let program = simple.words.first().map(|word| &self.bytes[word.span.range()]);
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if program.is_none_or(|program| DECLARERS.contains(&program))
                && let Some(assignment) = self.assignment()?
            {
                if program.is_none() { &mut simple.assignments } else { &mut simple.declared }.push(assignment);
            } else if let Some(word) = self.next_word()? {
                simple.words.push(word);
            } else {
                break;
            }
            span.end = self.at;
        }
        if span.len() == 0 {
            return self.fail("a command");
        }
        self.has_zsh_forms |= simple.words.first().is_some_and(|word| &self.bytes[word.span.range()] == b"setopt");
        if self.is_zsh && !self.is_loose && self.eat("()") {
            let names = simple.words.iter().map(|word| word.span).collect();
            let kind = self.nested(|parser| parser.zsh_function(names))?;
            return Ok(Command { span: self.since(span.start), kind, redirects });
        }
        if let [name] = &simple.words[..]
            && !self.is_zsh
            && name.span == span
            && self.eat("(")
        {
            self.skip_blanks();
            self.expect(")")?;
            let kind = self.function(name.span)?;
            return Ok(Command { span: self.since(span.start), kind, redirects });
        }
        Ok(Command { span, kind: CommandKind::Simple(simple), redirects })
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let name = Span::new(self.at, self.at + name_length(self.rest()));
        if name.len() == 0 {
            return Ok(None);
        }
        let subscript_end = self.subscript_end(name.end);
        let operator = subscript_end.map_or(name.end, |end| end + 1);
        let append = self.bytes[operator..].starts_with(b"+=");
        if !append && self.bytes.get(operator) != Some(&b'=') {
            return Ok(None);
        }
        let subscript = subscript_end.map(|end| self.expanded_text(name.end + 1, end)).transpose()?;
        self.at = operator + 1 + usize::from(append);
        let value = if self.eat("(") {
            Assigned::Array(self.words_in_parentheses()?)
        } else {
            Assigned::Scalar(self.word(Context::Argument)?)
        };
        Ok(Some(Assignment { name, subscript, append, value }))
    }

    /// Where the `]` is that closes a `[` at `open`.
    pub(super) fn subscript_end(&self, open: usize) -> Option<usize> {
        // Bounded, so that a line of unclosed brackets is not scanned once for each.
        const LONGEST: usize = 512;
        if self.bytes.get(open) != Some(&b'[') {
            return None;
        }
        let mut depth = 0;
        let length = self.bytes[open..].iter().take(LONGEST).position(|byte| {
            depth += i32::from(*byte == b'[') - i32::from(*byte == b']');
            depth == 0
        })?;
        Some(open + length)
    }

    /// The words up to a `)`, on any number of lines.
    pub(super) fn words_in_parentheses(&mut self) -> Parsed<Vec<Word>> {
        let mut items = Vec::new();
        loop {
            self.skip_lines()?;
            match self.next_word()? {
                Some(item) => items.push(item),
                None => return self.expect(")").map(|()| items),
            }
        }
    }
}
