//! A recursive-descent parser for bash, over bytes.
//!
//! It is our own because the parsers on crates.io either misread the heredoc-in-substitution form
//! that agents use for every commit, take exponential time on nesting, or keep no spans for the
//! parts of a word. It never backtracks, so time is linear below the nesting limit.

mod compound;
mod expansion;
mod redirect;
mod simple;
mod word;

use std::cell::OnceCell;
use std::rc::Rc;

use super::ast::{Command, Connector, List, Pipeline, Span, Statement, Word};
use crate::limits;

/// A parsed script: everything bash would run before it met `error`.
pub struct Script {
    pub statements: List,
    pub error: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Syntax { at: usize, expected: &'static str },
    TooDeep,
}

type Parsed<T> = Result<T, Error>;

/// Parses `text`, which is itself nested `depth` levels deep in other scripts.
pub fn parse(text: &str, depth: usize) -> Script {
    let mut parser = Parser { bytes: text.as_bytes(), at: 0, depth, heredocs: Vec::new(), in_substitution: false };
    let mut statements = Vec::new();
    // Bash reads a whole line before it runs any of it.
    loop {
        match parser.line() {
            Ok(Some(line)) => statements.extend(line),
            Ok(None) => return Script { statements, error: None },
            Err(error) => return Script { statements, error: Some(error) },
        }
    }
}

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
    depth: usize,
    heredocs: Vec<PendingHeredoc>,
    in_substitution: bool,
}

struct PendingHeredoc {
    delimiter: Vec<u8>,
    literal: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

const CLOSERS: [&[u8]; 8] = [b"then", b"else", b"elif", b"fi", b"do", b"done", b"esac", b"}"];

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

fn name_length(bytes: &[u8]) -> usize {
    if bytes.first().is_some_and(u8::is_ascii_digit) {
        return 0;
    }
    bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()
}

impl<'a> Parser<'a> {
    fn line(&mut self) -> Parsed<Option<List>> {
        self.skip_lines()?;
        if self.peek().is_none() {
            return Ok(None);
        }
        let mut line = Vec::new();
        loop {
            let (statement, separated) = self.statement()?;
            line.push(statement);
            self.skip_blanks();
            match self.peek() {
                None | Some(b'\n') => return self.skip_lines().map(|()| Some(line)),
                Some(_) if separated => {}
                Some(_) => return self.fail("the end of the command"),
            }
        }
    }

    /// Statements up to a closing keyword or bracket, which is left for the caller.
    fn list(&mut self) -> Parsed<List> {
        let mut list = Vec::new();
        loop {
            self.skip_lines()?;
            if matches!(self.peek(), None | Some(b')' | b';')) || CLOSERS.contains(&self.keyword()) {
                return Ok(list);
            }
            let (statement, separated) = self.statement()?;
            list.push(statement);
            if !separated && self.peek() != Some(b'\n') {
                return Ok(list);
            }
        }
    }

    /// A statement, and whether a `;` or `&` ended it.
    fn statement(&mut self) -> Parsed<(Statement, bool)> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            let connector = if self.eat("&&") {
                Connector::And
            } else if self.eat("||") {
                Connector::Or
            } else {
                break;
            };
            self.skip_lines()?;
            rest.push((connector, self.pipeline()?));
        }
        let background = self.eat("&");
        let separated = background || (!self.sees(";;") && !self.sees(";&") && self.eat(";"));
        Ok((Statement { first, rest, background }, separated))
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        let start = self.at;
        let mut negated = false;
        loop {
            if self.eat_keyword("!") {
                negated = !negated;
            } else if self.eat_keyword("time") {
                self.eat_keyword("-p");
                self.eat_keyword("--");
            } else {
                break;
            }
        }
        let mut commands: Vec<Command> = Vec::new();
        if self.at > start && matches!(self.peek(), None | Some(b'\n' | b';')) {
            return Ok(Pipeline { negated, commands });
        }
        loop {
            commands.push(self.command()?);
            self.skip_blanks();
            if self.sees("||") || !(self.eat("|&") || self.eat("|")) {
                return Ok(Pipeline { negated, commands });
            }
            self.skip_lines()?;
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn fail<T>(&self, expected: &'static str) -> Parsed<T> {
        Err(Error::Syntax { at: self.at, expected })
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.bytes.get(self.at + ahead).copied()
    }

    fn since(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    fn sees(&self, token: &str) -> bool {
        self.rest().starts_with(token.as_bytes())
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn expect(&mut self, token: &'static str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.fail(token) }
    }

    /// The next word, if it is short enough to be a reserved one.
    fn keyword(&self) -> &'a [u8] {
        let rest = self.rest();
        let continued =
            |at: usize| rest[at..].starts_with(b"\\\n") && rest.get(at + 2).is_none_or(|&next| ends_word(next));
        let length = (0..rest.len().min(10)).take_while(|&at| !ends_word(rest[at]) && !continued(at)).count();
        &rest[..length]
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        let found = self.keyword() == keyword.as_bytes();
        if found {
            self.at += keyword.len();
        }
        found
    }

    fn expect_keyword(&mut self, keyword: &'static str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { self.fail(keyword) }
    }

    /// Skips blanks, line continuations and a comment, but no newline.
    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\\') if self.peek_at(1) == Some(b'\n') => self.at += 2,
                Some(b'#') => self.at = self.line_end(self.at),
                _ => return,
            }
        }
    }

    fn skip_lines(&mut self) -> Parsed<()> {
        loop {
            self.skip_blanks();
            if !self.eat("\n") {
                return Ok(());
            }
            self.read_heredocs()?;
        }
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.bytes[from..]).map_or(self.bytes.len(), |offset| from + offset)
    }
}
