//! A recursive-descent parser for bash and zsh, over bytes.
//!
//! It is our own because the parsers on crates.io either misread the heredoc-in-substitution form
//! that agents use for every commit, take exponential time on nesting, or keep no spans for the
//! parts of a word. It goes back only to recover from an error, and then once, so time is linear
//! below the nesting limit.

mod compound;
mod expansion;
mod recovery;
mod redirect;
mod simple;
mod word;
mod zsh_compound;
mod zsh_word;

use std::cell::OnceCell;
use std::rc::Rc;

use super::ast::{Command, Connector, List, Pipeline, Span, Statement, Word};
use crate::limits;
use crate::options::Dialect;

#[derive(Default)]
pub struct Script {
    /// The lines before the first error.
    pub statements: List,
    pub error: Option<Error>,
    /// For zsh, a guess at the commands from the line of the error on.
    pub recovered: List,
    /// It has a form that bash would accept too, but with another meaning.
    pub has_zsh_forms: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Syntax { at: usize, expected: &'static str },
    TooDeep,
}

type Parsed<T> = Result<T, Error>;

/// Parses `text`, which is itself nested `depth` levels deep in other scripts.
pub fn parse(text: &str, depth: usize, dialect: Dialect) -> Script {
    let mut parser = Parser::new(text.as_bytes(), 0, depth, dialect == Dialect::Zsh);
    let mut script = Script::default();
    // A shell reads a whole line before it runs any of it.
    let mut line_start = 0;
    loop {
        match parser.line() {
            Ok(Some(line)) => script.statements.extend(line),
            Ok(None) => break,
            Err(error) => {
                script.error = Some(error);
                break;
            }
        }
        line_start = parser.at;
    }
    // Bash's grammar is known in full. Here an error may be a form of zsh, or of a third shell, that is not.
    if parser.is_zsh && matches!(script.error, Some(Error::Syntax { .. })) {
        match parser.recover(line_start) {
            Ok(recovered) => script.recovered = recovered,
            Err(error) => script.error = Some(error),
        }
    }
    Script { has_zsh_forms: parser.has_zsh_forms, ..script }
}

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
    depth: usize,
    heredocs: Vec<PendingHeredoc>,
    in_substitution: bool,
    is_zsh: bool,
    /// Commands are picked out with no regard for the structure around them.
    is_loose: bool,
    has_zsh_forms: bool,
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
    fn new(bytes: &'a [u8], at: usize, depth: usize, is_zsh: bool) -> Self {
        let heredocs = Vec::new();
        Parser { bytes, at, depth, heredocs, in_substitution: false, is_zsh, is_loose: false, has_zsh_forms: false }
    }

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
        if self.is_loose {
            return self.loose_list();
        }
        let mut list = Vec::new();
        loop {
            self.skip_lines()?;
            if self.is_zsh && self.eat_semicolon() {
                continue;
            }
            if matches!(self.peek(), None | Some(b')' | b';')) || self.sees_closer() {
                return Ok(list);
            }
            let (statement, separated) = self.statement()?;
            list.push(statement);
            if !separated && self.peek() != Some(b'\n') {
                return Ok(list);
            }
        }
    }

    fn sees_closer(&self) -> bool {
        CLOSERS.contains(&self.keyword()) || (self.is_zsh && self.keyword() == b"end")
    }

    /// Takes a `;`, but not one that ends an arm of a `case`.
    fn eat_semicolon(&mut self) -> bool {
        let ends_arm = self.sees(";;") || self.sees(";&") || (self.is_zsh && self.sees(";|"));
        !ends_arm && self.eat(";")
    }

    /// A statement, and whether a `;` or `&` ended it.
    fn statement(&mut self) -> Parsed<(Statement, bool)> {
        let statement = self.chain()?;
        let background = self.eat("&");
        // These also disown the job.
        self.has_zsh_forms |= background && self.is_zsh && (self.eat("!") || self.eat("|"));
        Ok((Statement { background, ..statement }, background || self.eat_semicolon()))
    }

    /// A statement without what ends it.
    fn chain(&mut self) -> Parsed<Statement> {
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
        Ok(Statement { first, rest, background: false })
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

    /// The quote that opens at `open` is never closed, so all the rest is its text.
    fn fail_unclosed<T>(&mut self, open: usize, expected: &'static str) -> Parsed<T> {
        self.at = self.bytes.len();
        Err(Error::Syntax { at: open, expected })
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
