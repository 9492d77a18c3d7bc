//! The plain commands after a syntax error.
//!
//! The broken line is read again loosely: keywords and stray brackets are skipped, while words, quotes, comments and
//! heredocs are read as ever, so that no text is taken for a command.

use super::{Error, Parsed, Parser};
use crate::shell::ast::{Command, CommandKind, List, Simple};

/// Words that a command may follow directly, in bash, zsh or fish.
const KEYWORDS: [&str; 20] = [
    "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!", "time", "always",
    "begin", "end", "and", "or", "not",
];

/// After this many broken lines all the rest is read loosely, since a strict attempt can look far ahead.
const MOST_RETRIES: usize = 16;

impl Parser<'_> {
    /// Reads to the end of the text, when the line at `line_start` has just failed.
    pub(super) fn recover(&mut self, mut line_start: usize) -> Parsed<List> {
        let mut recovered = Vec::new();
        for retries in 0.. {
            let broken_until = if retries < MOST_RETRIES { self.at } else { self.bytes.len() };
            self.heredocs.clear();
            (self.at, self.in_substitution, self.is_loose) = (line_start, false, true);
            while self.at <= broken_until && self.peek().is_some() {
                match self.loose_line() {
                    Ok(line) => recovered.extend(line),
                    Err(Error::TooDeep) => return Err(Error::TooDeep),
                    // No shell runs a line that never ends.
                    Err(Error::Syntax { .. }) => return Ok(recovered),
                }
            }
            self.is_loose = false;
            loop {
                line_start = self.at;
                match self.line() {
                    Ok(Some(line)) => recovered.extend(line),
                    Ok(None) => return Ok(recovered),
                    Err(Error::TooDeep) => return Err(Error::TooDeep),
                    Err(Error::Syntax { .. }) => break,
                }
            }
        }
        Ok(recovered)
    }

    fn loose_line(&mut self) -> Parsed<List> {
        let mut line = Vec::new();
        loop {
            self.skip_blanks();
            if matches!(self.peek(), None | Some(b'\n')) {
                return self.skip_lines().map(|()| line);
            }
            self.loose_statement(&mut line)?;
        }
    }

    /// Statements up to a `)`, which is left for the caller.
    pub(super) fn loose_list(&mut self) -> Parsed<List> {
        let (mut list, mut open_cases) = (Vec::new(), 0_usize);
        loop {
            self.skip_lines()?;
            match (self.peek(), self.keyword()) {
                (None, _) => return Ok(list),
                // In a `case`, it ends a pattern.
                (Some(b')'), _) if open_cases == 0 => return Ok(list),
                (_, b"case") => open_cases += 1,
                (_, b"esac") => open_cases = open_cases.saturating_sub(1),
                _ => {}
            }
            self.loose_statement(&mut list)?;
        }
    }

    /// Adds the next statement to `list`, or skips what is none. Fails only at the end of the text.
    fn loose_statement(&mut self, list: &mut List) -> Parsed<()> {
        let start = self.at;
        match self.statement() {
            Ok((statement, _)) => list.push(statement),
            Err(Error::Syntax { .. }) if self.peek().is_some() => {}
            Err(error) => return Err(error),
        }
        self.at = self.at.max(start + 1);
        Ok(())
    }

    /// The next command that needs no closing keyword. It is empty if there is none.
    pub(super) fn loose_command(&mut self) -> Parsed<Command> {
        while KEYWORDS.iter().any(|keyword| self.eat_keyword(keyword)) {}
        let start = self.at;
        let kind = if let Some(expression) = self.double_parentheses()? {
            CommandKind::Arithmetic(expression)
        } else if self.eat("(") {
            let body = self.nested(Self::loose_list)?;
            self.eat(")");
            CommandKind::Subshell(body)
        } else if self.eat_keyword("[[") {
            self.test_clause()?
        } else if matches!(self.peek(), None | Some(b'\n' | b';' | b'&' | b'|' | b')')) {
            CommandKind::Simple(Simple::default())
        } else {
            return self.simple();
        };
        Ok(Command { span: self.since(start), kind, redirects: Vec::new() })
    }
}
