//! Zsh's compound commands, which are bash's with shorter ways to write a body.

use std::rc::Rc;

use super::{Parsed, Parser, name_length};
use crate::shell::ast::{CommandKind, List, Span, Word};

impl Parser<'_> {
    pub(super) fn sees_zsh_compound(&self) -> bool {
        let opens_group = self.sees("{") && self.descriptor().0.is_none();
        self.is_zsh && (opens_group || matches!(self.keyword(), b"repeat" | b"foreach"))
    }

    /// The next compound command, if it is one that zsh reads in its own way.
    pub(super) fn zsh_compound(&mut self) -> Parsed<Option<CommandKind>> {
        self.has_zsh_forms |= self.sees_zsh_compound() && self.keyword() != b"{";
        let kind = if self.eat("()") {
            self.zsh_function(Vec::new())?
        } else if self.sees("{") {
            self.group()?
        } else if self.eat_keyword("if") {
            self.zsh_if()?
        } else if let keyword @ (b"while" | b"until") = self.keyword() {
            self.at += keyword.len();
            CommandKind::While { until: keyword == b"until", condition: self.list()?, body: self.zsh_loop_body()? }
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.zsh_for()?
        } else if self.eat_keyword("foreach") {
            let (names, items) = self.names_and_items()?;
            self.skip_separators()?;
            let has_own_end = self.sees("{") || self.keyword() == b"do";
            let body = if has_own_end { self.zsh_loop_body()? } else { self.body_until("end")? };
            CommandKind::For { names, items, body }
        } else if self.eat_keyword("repeat") {
            CommandKind::ArithmeticFor { header: self.required_word()?, body: self.zsh_loop_body()? }
        } else if self.eat_keyword("function") {
            let names = self.function_names()?;
            self.zsh_function(names)?
        } else {
            return Ok(None);
        };
        Ok(Some(kind))
    }

    fn skip_separators(&mut self) -> Parsed<()> {
        self.skip_lines()?;
        while self.eat_semicolon() {
            self.skip_lines()?;
        }
        Ok(())
    }

    /// `{ … }`, if that is what follows. The braces need no blanks or `;` beside them.
    fn braces(&mut self) -> Parsed<Option<List>> {
        self.skip_blanks();
        if self.eat("{") { self.body_until("}").map(Some) } else { Ok(None) }
    }

    fn group(&mut self) -> Parsed<CommandKind> {
        let body = self.braces()?.unwrap_or_default();
        if !self.eat_keyword("always") {
            return Ok(CommandKind::Group(body));
        }
        self.skip_separators()?;
        self.braces()?.map_or_else(|| self.fail("{"), |cleanup| Ok(CommandKind::Always { body, cleanup }))
    }

    fn zsh_if(&mut self) -> Parsed<CommandKind> {
        let mut branches = Vec::new();
        loop {
            let condition = self.list()?;
            let (body, needs_fi) = if self.eat_keyword("then") {
                (self.list()?, true)
            } else if let Some(body) = self.braces()? {
                (body, false)
            } else {
                branches.push((condition, vec![self.chain()?]));
                return Ok(CommandKind::If { branches, otherwise: Vec::new() });
            };
            branches.push((condition, body));
            if self.eat_keyword("elif") {
                continue;
            }
            let otherwise = if self.eat_keyword("else") {
                self.skip_separators()?;
                if !needs_fi && self.sees("{") { self.braces()?.unwrap_or_default() } else { self.body_until("fi")? }
            } else if needs_fi {
                self.body_until("fi")?
            } else {
                Vec::new()
            };
            return Ok(CommandKind::If { branches, otherwise });
        }
    }

    fn zsh_for(&mut self) -> Parsed<CommandKind> {
        self.skip_blanks();
        if let Some(header) = self.double_parentheses()? {
            return Ok(CommandKind::ArithmeticFor { header, body: self.zsh_loop_body()? });
        }
        let (names, items) = self.names_and_items()?;
        Ok(CommandKind::For { names, items, body: self.zsh_loop_body()? })
    }

    /// `a b in words`, `a b (words)` or `a b` alone.
    fn names_and_items(&mut self) -> Parsed<(Vec<Span>, Option<Vec<Word>>)> {
        let mut names = Vec::new();
        loop {
            self.skip_blanks();
            let length = name_length(self.rest());
            if length == 0 || (!names.is_empty() && matches!(self.keyword(), b"in" | b"do")) {
                break;
            }
            names.push(self.take(length));
        }
        if names.is_empty() {
            return self.fail("a name");
        }
        if self.eat("(") {
            return Ok((names, Some(self.words_in_parentheses()?)));
        }
        self.skip_lines()?;
        let items = if self.eat_keyword("in") { Some(self.words()?) } else { None };
        Ok((names, items))
    }

    fn zsh_loop_body(&mut self) -> Parsed<List> {
        self.skip_separators()?;
        if self.eat_keyword("do") {
            self.body_until("done")
        } else if let Some(body) = self.braces()? {
            Ok(body)
        } else if self.peek().is_none() {
            // As in `while a; { b }`, where all is the condition.
            Ok(Vec::new())
        } else {
            Ok(vec![self.chain()?])
        }
    }

    /// The names after `function`, and any `()` after them.
    fn function_names(&mut self) -> Parsed<Vec<Span>> {
        let mut names = Vec::new();
        loop {
            self.skip_blanks();
            if self.sees("{") || self.eat("()") {
                return Ok(names);
            }
            let Some(name) = self.next_word()? else { return Ok(names) };
            names.push(name.span);
        }
    }

    /// What follows the names and the `()`: any command, and the arguments of a function that has no name.
    pub(super) fn zsh_function(&mut self, names: Vec<Span>) -> Parsed<CommandKind> {
        self.skip_separators()?;
        let body = Rc::new(self.command()?);
        let arguments = if names.is_empty() { self.words()? } else { Vec::new() };
        Ok(CommandKind::Function { names, body, arguments })
    }
}
