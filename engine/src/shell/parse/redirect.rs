//! Redirections, and the heredoc bodies that follow their line.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Parsed, Parser, PendingHeredoc, name_length};
use crate::shell::ast::{Part, PartKind, Quoting, Redirect, RedirectKind, Span, Word};

/// Stands for a descriptor that bash picks, as in `{fd}>file`.
const NAMED_DESCRIPTOR: u32 = 10;

/// With `!` or `|` they write whatever the shell's options say, and with `&` they take standard error too.
const ZSH_OPERATORS: [&str; 12] =
    [">>&!", ">>&|", "&>>!", "&>>|", ">>&", ">>!", ">>|", ">&!", ">&|", "&>!", "&>|", ">!"];

impl Parser<'_> {
    pub(super) fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];
        let start = self.at;
        let (descriptor, length) = self.descriptor();
        let rest = &self.rest()[length..];
        let process = rest.starts_with(b"<(") || rest.starts_with(b">(");
        let zsh_operators = if self.is_zsh { &ZSH_OPERATORS[..] } else { &[] };
        let mut operators = zsh_operators.iter().copied().chain(OPERATORS);
        let operator = operators.find(|operator| rest.starts_with(operator.as_bytes()));
        let operator = operator.filter(|_| self.number_range().is_none());
        let Some(operator) = operator.filter(|operator| !process && (length == 0 || !operator.starts_with('&'))) else {
            return Ok(None);
        };
        self.at += length + operator.len();
        self.has_zsh_forms |= zsh_operators.contains(&operator);
        let word = self.required_word()?;
        let kind = match operator {
            "<<<" => RedirectKind::HereString(word),
            "<<" | "<<-" => self.announce_heredoc(&word, operator == "<<-"),
            "<" | "<&" | "<>" => RedirectKind::Read(word),
            _ if operator.contains(">>") => RedirectKind::Append(word),
            ">&" => RedirectKind::CopyOutput(word),
            _ => RedirectKind::Write(word),
        };
        Ok(Some(Redirect { span: self.since(start), descriptor, kind }))
    }

    pub(super) fn descriptor(&self) -> (Option<u32>, usize) {
        let rest = self.rest();
        if let [b'{', name @ ..] = rest {
            let length = name_length(name);
            let closed = length > 0 && name.get(length) == Some(&b'}');
            return if closed { (Some(NAMED_DESCRIPTOR), length + 2) } else { (None, 0) };
        }
        let digits = rest.iter().take(9).take_while(|byte| byte.is_ascii_digit());
        digits.fold((None, 0), |(number, length), digit| {
            (Some(number.unwrap_or(0) * 10 + u32::from(digit - b'0')), length + 1)
        })
    }

    fn announce_heredoc(&mut self, word: &Word, strips_tabs: bool) -> RedirectKind {
        let mut delimiter = Vec::new();
        let mut literal = false;
        for part in &word.parts {
            literal |= part.quoting != Quoting::Bare || matches!(part.kind, PartKind::Escape(_));
            match part.kind {
                PartKind::Escape(character) => delimiter.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                _ => delimiter.extend(&self.bytes[part.span.range()]),
            }
        }
        let body = Rc::new(OnceCell::new());
        self.heredocs.push(PendingHeredoc { delimiter, literal, strips_tabs, body: Rc::clone(&body) });
        RedirectKind::Heredoc(body)
    }

    /// Reads the bodies announced on the line that just ended.
    pub(super) fn read_heredocs(&mut self) -> Parsed<()> {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let start = self.at;
            let (end, resume) = self.heredoc_end(&heredoc);
            let span = Span::new(start, end);
            let mut body = if heredoc.literal {
                Word { span, parts: vec![Part { span, quoting: Quoting::LiteralHeredoc, kind: PartKind::Text }] }
            } else {
                self.expanded_text(start, end)?
            };
            if heredoc.strips_tabs {
                body.parts = self.without_leading_tabs(body.parts);
            }
            heredoc.body.get_or_init(|| body);
            self.at = resume;
        }
        Ok(())
    }

    /// Where the body ends, and where parsing goes on. Like bash, takes the end of input as a delimiter.
    fn heredoc_end(&self, heredoc: &PendingHeredoc) -> (usize, usize) {
        let mut start = self.at;
        let mut continued = false;
        while start < self.bytes.len() {
            let end = self.line_end(start);
            let line = &self.bytes[start..end];
            let tabs = line.iter().take_while(|byte| heredoc.strips_tabs && **byte == b'\t').count();
            match line[tabs..].strip_prefix(&heredoc.delimiter[..]).filter(|_| !continued) {
                Some([]) => return (start, (end + 1).min(self.bytes.len())),
                // Bash accepts `EOF)` as the end of both the heredoc and its substitution.
                Some(rest) if self.in_substitution && rest.contains(&b')') => return (start, end - rest.len()),
                _ => {}
            }
            continued = !heredoc.literal && line.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
            start = end + 1;
        }
        (self.bytes.len(), self.bytes.len())
    }

    fn without_leading_tabs(&self, parts: Vec<Part>) -> Vec<Part> {
        let mut stripped = Vec::new();
        for part in parts {
            if !matches!(part.kind, PartKind::Text) {
                stripped.push(part);
                continue;
            }
            let mut start = part.span.start;
            for line in self.bytes[part.span.range()].split_inclusive(|byte| *byte == b'\n') {
                let begins_line = self.bytes[start - 1] == b'\n';
                let tabs = line.iter().take_while(|byte| begins_line && **byte == b'\t').count();
                let span = Span::new(start + tabs, start + line.len());
                stripped.push(Part { span, quoting: part.quoting, kind: PartKind::Text });
                start = span.end;
            }
        }
        stripped
    }
}
