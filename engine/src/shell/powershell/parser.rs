//! The parser's place in the text, and the characters that PowerShell treats alike.

use super::ast::Block;
use crate::limits;
use crate::shell::ast::Span;
use crate::shell::parse::Error;

/// `depth` is how deeply the script itself is nested.
pub fn parse(text: &str, depth: usize) -> (Block, Option<Error>) {
    let mut parser = Parser { text, at: 0, depth, error: None };
    let block = parser.block_body(None);
    (block, parser.error)
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    depth: usize,
    error: Option<Error>,
}

pub(super) fn is_single_quote(character: char) -> bool {
    matches!(character, '\'' | '\u{2018}'..='\u{201B}')
}

pub(super) fn is_double_quote(character: char) -> bool {
    matches!(character, '"' | '\u{201C}'..='\u{201E}')
}

pub(super) fn is_quote(character: char) -> bool {
    is_single_quote(character) || is_double_quote(character)
}

pub(super) fn is_dash(character: char) -> bool {
    matches!(character, '-' | '\u{2013}'..='\u{2015}')
}

pub(super) fn is_newline(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

pub(super) fn is_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn ends_word(character: char) -> bool {
    character.is_whitespace() || "&(),;{|}".contains(character)
}

impl<'a> Parser<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn peek_second(&self) -> Option<char> {
        self.rest().chars().nth(1)
    }

    pub fn sees(&self, is_wanted: impl Fn(char) -> bool) -> bool {
        self.peek().is_some_and(is_wanted)
    }

    pub fn advance(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.at += character.len_utf8();
        Some(character)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.rest().starts_with(text);
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    pub fn take_while(&mut self, mut is_wanted: impl FnMut(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !is_wanted(character)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub fn since(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    pub fn fail(&mut self, expected: &'static str) {
        self.error.get_or_insert(Error::Syntax { at: self.at, expected });
    }

    /// Takes `text` after any blank lines.
    pub fn expect(&mut self, text: &'static str) -> bool {
        let is_there = self.attempt(|parser| {
            parser.skip_lines();
            parser.eat(text)
        });
        if !is_there {
            self.fail(text);
        }
        is_there
    }

    /// Goes back to where it was unless `step` succeeds.
    pub fn attempt(&mut self, step: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.at;
        let has_succeeded = step(self);
        if !has_succeeded {
            self.at = start;
        }
        has_succeeded
    }

    /// Skips blanks, comments and continued lines.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|character| {
                (character.is_whitespace() && !is_newline(character)) || character == '\u{FEFF}'
            });
            if self.eat("<#") {
                self.at = self.rest().find("#>").map_or(self.text.len(), |length| self.at + length + 2);
            } else if self.eat("#") {
                self.take_while(|character| !is_newline(character));
            } else if self.rest().starts_with('`') && self.peek_second().is_some_and(char::is_whitespace) {
                self.at += 1;
                _ = self.eat("\r\n") || self.advance().is_some();
            } else {
                return;
            }
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while !self.take_while(is_newline).is_empty() {
            self.skip_blanks();
        }
    }

    /// Takes `keyword`, in any case and after any blank lines.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.attempt(|parser| {
            parser.skip_lines();
            parser.take_while(|character| is_name(character) || character == '-').eq_ignore_ascii_case(keyword)
        })
    }

    /// Past the limit, the rest of the text is not read.
    pub fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= limits::NESTING {
            (self.error, self.at) = (Some(Error::TooDeep), self.text.len());
        }
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        result
    }
}
