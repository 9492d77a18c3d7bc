//! Compound commands: groups, conditionals, loops and function definitions.

use std::rc::Rc;

use super::word::Context;
use super::{Parsed, Parser};
use crate::shell::ast::{Command, CommandKind, List, Part, PartKind, Quoting, Span, Word};

const OPENERS: [&[u8]; 8] = [b"{", b"if", b"while", b"until", b"for", b"select", b"case", b"[["];

impl Parser<'_> {
    pub(super) fn command(&mut self) -> Parsed<Command> {
        if self.is_loose {
            return self.loose_command();
        }
        self.skip_blanks();
        let start = self.at;
        let keyword = self.keyword();
        if self.sees_closer() || matches!(keyword, b"in" | b"]]" | b"!") {
            return self.fail("a command");
        }
        if !self.sees_compound() && !matches!(keyword, b"function" | b"coproc") {
            return self.simple();
        }
        let kind = self.nested(Self::compound)?;
        let mut span = self.since(start);
        let mut redirects = Vec::new();
        loop {
            self.skip_blanks();
            let Some(redirect) = self.redirect()? else { break };
            span.end = redirect.span.end;
            redirects.push(redirect);
        }
        Ok(Command { span, kind, redirects })
    }

    fn sees_compound(&self) -> bool {
        self.sees("(") || OPENERS.contains(&self.keyword()) || self.sees_zsh_compound()
    }

    fn compound(&mut self) -> Parsed<CommandKind> {
        if let Some(expression) = self.double_parentheses()? {
            return Ok(CommandKind::Arithmetic(expression));
        }
        if self.is_zsh
            && let Some(kind) = self.zsh_compound()?
        {
            return Ok(kind);
        }
        if self.eat("(") {
            let body = self.body()?;
            return self.expect(")").map(|()| CommandKind::Subshell(body));
        }
        let keyword = self.keyword();
        self.at += keyword.len();
        match keyword {
            b"{" => self.body_until("}").map(CommandKind::Group),
            b"if" => self.if_clause(),
            b"while" | b"until" => Ok(CommandKind::While {
                until: keyword == b"until",
                condition: self.body_until("do")?,
                body: self.body_until("done")?,
            }),
            b"for" | b"select" => self.for_clause(),
            b"case" => self.case_clause(),
            b"[[" => self.test_clause(),
            b"function" => {
                let name = self.required_word()?.span;
                self.function(name)
            }
            _ => self.coprocess(),
        }
    }

    fn body(&mut self) -> Parsed<List> {
        let list = self.list()?;
        if list.is_empty() && !self.is_zsh { self.fail("a command") } else { Ok(list) }
    }

    pub(super) fn body_until(&mut self, closer: &'static str) -> Parsed<List> {
        let body = self.body()?;
        self.expect_keyword(closer).map(|()| body)
    }

    fn if_clause(&mut self) -> Parsed<CommandKind> {
        let mut branches = vec![(self.body_until("then")?, self.body()?)];
        while self.eat_keyword("elif") {
            branches.push((self.body_until("then")?, self.body()?));
        }
        let otherwise = if self.eat_keyword("else") { self.body()? } else { Vec::new() };
        self.expect_keyword("fi").map(|()| CommandKind::If { branches, otherwise })
    }

    fn for_clause(&mut self) -> Parsed<CommandKind> {
        self.skip_blanks();
        if let Some(header) = self.double_parentheses()? {
            return Ok(CommandKind::ArithmeticFor { header, body: self.loop_body()? });
        }
        let name = self.required_word()?.span;
        self.skip_lines()?;
        let items = if self.eat_keyword("in") { Some(self.words()?) } else { None };
        Ok(CommandKind::For { names: vec![name], items, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Parsed<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.body_until("}");
        }
        self.expect_keyword("do")?;
        self.body_until("done")
    }

    fn case_clause(&mut self) -> Parsed<CommandKind> {
        let subject = self.required_word()?;
        self.skip_lines()?;
        let closer = if self.is_zsh && self.eat("{") { "}" } else { self.expect_keyword("in").map(|()| "esac")? };
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.keyword() == closer.as_bytes() {
                break;
            }
            self.eat("(");
            let mut patterns = Vec::new();
            loop {
                patterns.push(self.required_word()?);
                self.skip_blanks();
                if !self.eat("|") {
                    break;
                }
            }
            self.expect(")")?;
            arms.push((patterns, self.list()?));
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&") || (self.is_zsh && self.eat(";|"))) {
                break;
            }
        }
        self.expect_keyword(closer).map(|()| CommandKind::Case { subject, arms })
    }

    pub(super) fn test_clause(&mut self) -> Parsed<CommandKind> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(CommandKind::Test(words));
            }
            let start = self.at;
            let word = match words.last().map(|word| &self.bytes[word.span.range()]) {
                Some(b"=~") => self.word(Context::Regex)?,
                Some(b"=" | b"==" | b"!=") => self.word(Context::Argument)?,
                // Only in a pattern is it part of a word of zsh.
                _ if self.sees("(") => Word::default(),
                _ => self.word(Context::Argument)?,
            };
            if self.at > start {
                words.push(word);
            } else if ["&&", "||", "(", ")", "<", ">"].iter().any(|operator| self.eat(operator)) {
                let span = self.since(start);
                words.push(Word { span, parts: vec![Part { span, quoting: Quoting::Single, kind: PartKind::Text }] });
            } else {
                return self.fail("]]");
            }
        }
    }

    /// What follows a function's name: optional `()`, then a compound command.
    pub(super) fn function(&mut self, name: Span) -> Parsed<CommandKind> {
        self.skip_blanks();
        let start = self.at;
        if self.eat("(") {
            self.skip_blanks();
            if !self.eat(")") {
                self.at = start;
            }
        }
        self.skip_lines()?;
        if !self.sees_compound() {
            return self.fail("a function body");
        }
        Ok(CommandKind::Function { names: vec![name], body: Rc::new(self.command()?), arguments: Vec::new() })
    }

    fn coprocess(&mut self) -> Parsed<CommandKind> {
        self.skip_blanks();
        let start = self.at;
        // A name is allowed only before a compound command.
        if !self.sees_compound() {
            self.at += super::name_length(self.rest());
            self.skip_blanks();
            if !self.sees_compound() {
                self.at = start;
            }
        }
        Ok(CommandKind::Coprocess(Box::new(self.command()?)))
    }
}
