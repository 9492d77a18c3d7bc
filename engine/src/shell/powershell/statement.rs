//! Lists of statements, blocks, and the statements that start with a keyword.

use std::rc::Rc;

use super::ast::{Block, List, Parameter, Statement, StatementKind};
use super::parser::{Parser, ends_word, is_name, is_newline, is_quote};
use crate::shell::state::Flow;

impl Parser<'_> {
    /// The statements up to `closer`, which is left.
    pub(super) fn list(&mut self, closer: Option<char>) -> List {
        let mut list = Vec::new();
        loop {
            self.skip_lines();
            let start = self.at;
            match self.peek() {
                next if next.is_none() || next == closer => return list,
                Some(';') => self.at += 1,
                _ => list.extend(self.statement()),
            }
            if self.at == start {
                self.fail("a statement");
                self.advance();
            }
        }
    }

    /// The statements up to `closer`, which is taken.
    pub(super) fn enclosed(&mut self, closer: &'static str) -> List {
        let list = self.nested(|parser| parser.list(closer.chars().next()));
        self.expect(closer);
        list
    }

    /// What follows an opening brace.
    pub(super) fn block(&mut self) -> Block {
        let block = self.nested(|parser| parser.block_body(Some('}')));
        self.expect("}");
        block
    }

    pub(super) fn block_body(&mut self, closer: Option<char>) -> Block {
        let start = self.at;
        let has_parameters = self.attempt(|parser| {
            parser.skip_attributes();
            parser.eat_keyword("param")
        });
        let parameters = if has_parameters && self.expect("(") { self.parameters() } else { Vec::new() };
        let body = self.list(closer);
        Block { span: self.since(start), parameters, body }
    }

    /// Returns whether one of them is the type `[switch]`.
    fn skip_attributes(&mut self) -> bool {
        let mut is_switch = false;
        self.skip_lines();
        while self.eat("[") {
            is_switch |= self.type_name() == "switch";
            self.skip_lines();
        }
        is_switch
    }

    /// What follows the opening parenthesis.
    fn parameters(&mut self) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        loop {
            let is_switch = self.skip_attributes();
            let Some(name) = self.variable() else { break };
            self.skip_lines();
            let default = self.eat("=").then(|| self.operation(false));
            parameters.push(Parameter { name, is_switch, default });
            self.skip_lines();
            self.eat(",");
        }
        self.expect(")");
        parameters
    }

    pub(super) fn statement(&mut self) -> Option<Statement> {
        let start = self.at;
        if self.rest().starts_with(':') && self.peek_second().is_some_and(is_name) {
            // A loop's label.
            self.take_while(|character| !ends_word(character));
            self.skip_lines();
        }
        let before_keyword = self.at;
        let keyword = self.take_while(|character| character.is_ascii_alphabetic()).to_ascii_lowercase();
        let kind = self.peek().is_none_or(ends_word).then(|| self.keyword_statement(&keyword)).flatten();
        let kind = kind.or_else(|| {
            self.at = before_keyword;
            self.chain_or_assignment()
        })?;
        Some(Statement { span: self.since(start), kind })
    }

    /// A statement in the place of a value, as after `=`.
    pub(super) fn value_statement(&mut self) -> List {
        self.skip_lines();
        let statement = self.nested(Parser::statement);
        if statement.is_none() {
            self.fail("a value");
        }
        statement.into_iter().collect()
    }

    fn keyword_statement(&mut self, keyword: &str) -> Option<StatementKind> {
        let only = |body, handlers| StatementKind::Try { body, handlers, cleanup: Vec::new() };
        Some(match keyword {
            "if" => self.if_statement(),
            "while" | "for" => StatementKind::Loop { header: self.condition(), body: self.body() },
            "do" => {
                let body = self.body();
                if !self.eat_keyword("while") && !self.eat_keyword("until") {
                    self.fail("while");
                }
                StatementKind::Loop { header: self.condition(), body }
            }
            "foreach" => self.foreach_statement(),
            "switch" => self.switch_statement(),
            "try" => self.try_statement(),
            "trap" => only(Vec::new(), vec![self.handler()]),
            "begin" | "process" | "end" | "clean" | "dynamicparam" if self.is_before('{') => {
                only(self.body(), Vec::new())
            }
            "function" | "filter" => self.function(),
            "class" | "enum" => self.type_definition(),
            "return" => self.leave(Flow::Returned),
            "exit" | "throw" => self.leave(Flow::Exited),
            "break" | "continue" => {
                self.take_while(|character| character == ' ' || is_name(character));
                StatementKind::Leave { flow: Flow::LeftLoop, value: Vec::new() }
            }
            "using" => {
                self.take_while(|character| !is_newline(character) && character != ';');
                only(Vec::new(), Vec::new())
            }
            _ => return None,
        })
    }

    fn is_before(&mut self, wanted: char) -> bool {
        self.attempt(|parser| {
            parser.skip_lines();
            parser.peek() == Some(wanted)
        })
    }

    fn condition(&mut self) -> List {
        if self.expect("(") { self.enclosed(")") } else { Vec::new() }
    }

    fn body(&mut self) -> List {
        if self.expect("{") { self.enclosed("}") } else { Vec::new() }
    }

    fn if_statement(&mut self) -> StatementKind {
        let mut branches = vec![(self.condition(), self.body())];
        while self.eat_keyword("elseif") {
            branches.push((self.condition(), self.body()));
        }
        let otherwise = if self.eat_keyword("else") { self.body() } else { Vec::new() };
        StatementKind::If { branches, otherwise }
    }

    fn foreach_statement(&mut self) -> StatementKind {
        self.expect("(");
        self.skip_lines();
        let variable = self.variable().unwrap_or_default();
        if !self.eat_keyword("in") {
            self.fail("in");
        }
        StatementKind::ForEach { variable, items: self.enclosed(")"), body: self.body() }
    }

    fn switch_statement(&mut self) -> StatementKind {
        // Options such as `-Regex`, or `-File` and its path.
        self.take_while(|character| !matches!(character, '(' | '{' | ';' | '\n'));
        let subject = if self.is_before('(') { self.condition() } else { Vec::new() };
        let mut arms = Vec::new();
        if self.expect("{") {
            loop {
                self.skip_lines();
                if self.eat(";") {
                    continue;
                }
                let Some(test) = self.argument() else { break };
                arms.push((test, self.body()));
            }
            self.expect("}");
        }
        StatementKind::Switch { subject, arms }
    }

    fn try_statement(&mut self) -> StatementKind {
        let (body, mut handlers) = (self.body(), Vec::new());
        while self.eat_keyword("catch") {
            handlers.push(self.handler());
        }
        let cleanup = if self.eat_keyword("finally") { self.body() } else { Vec::new() };
        StatementKind::Try { body, handlers, cleanup }
    }

    /// The types of error that it takes, and its body.
    fn handler(&mut self) -> List {
        self.skip_attributes();
        while self.eat(",") {
            self.skip_attributes();
        }
        self.body()
    }

    fn function(&mut self) -> StatementKind {
        self.skip_lines();
        let name = self.take_while(|character| !ends_word(character)).to_owned();
        let mut parameters = if self.is_before('(') && self.eat("(") { self.parameters() } else { Vec::new() };
        let mut block = if self.expect("{") { self.block() } else { Block::default() };
        block.parameters.append(&mut parameters);
        StatementKind::Function { name, block: Rc::new(block) }
    }

    /// We do not follow objects of a script's own types, so each method is taken as code that may run.
    fn type_definition(&mut self) -> StatementKind {
        self.take_while(|character| !matches!(character, '{' | ';'));
        let mut handlers = Vec::new();
        if self.expect("{") {
            while self.sees(|character| character != '}') {
                match self.peek() {
                    Some('{') => handlers.push(self.body()),
                    Some('=') => {
                        self.at += 1;
                        handlers.push(self.value_statement());
                    }
                    Some(quote) if is_quote(quote) => drop(self.string()),
                    _ => drop(self.advance()),
                }
                self.skip_lines();
            }
            self.expect("}");
        }
        StatementKind::Try { body: Vec::new(), handlers, cleanup: Vec::new() }
    }

    fn leave(&mut self, flow: Flow) -> StatementKind {
        self.skip_blanks();
        StatementKind::Leave { flow, value: self.nested(Parser::statement).into_iter().collect() }
    }
}
