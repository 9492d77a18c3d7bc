//! Pipelines and commands. Among a command's arguments, most characters are only text.

use super::ast::{Command, Element, ElementKind, Expression, Pipeline, Redirect, Stage, StageKind, StatementKind};
use super::parser::{Parser, ends_word, is_dash, is_name, is_newline, is_quote};
use crate::shell::ast::Connector;

fn ends_command(character: char) -> bool {
    is_newline(character) || ";|&)}".contains(character)
}

impl Parser<'_> {
    pub(super) fn chain_or_assignment(&mut self) -> Option<StatementKind> {
        let mut stage = self.stage()?;
        if let StageKind::Expression(target) = stage.kind {
            if let Some(operator) = self.assignment_operator() {
                return Some(StatementKind::Assignment { target, operator, value: self.value_statement() });
            }
            stage.kind = StageKind::Expression(target);
        }
        let (first, mut rest) = (self.pipeline(stage), Vec::new());
        let connectors = [("&&", Connector::And), ("||", Connector::Or)];
        while let Some((_, connector)) = connectors.into_iter().find(|(text, _)| self.eat_operator(text)) {
            let Some(stage) = self.next_stage() else { break };
            rest.push((connector, self.pipeline(stage)));
        }
        let background = self.eat_operator("&");
        let end = self.at;
        self.skip_blanks();
        if !background && self.sees(|next| !ends_command(next)) {
            self.fail("the end of the statement");
        }
        self.at = end;
        Some(StatementKind::Chain { first, rest, background })
    }

    fn eat_operator(&mut self, operator: &str) -> bool {
        self.attempt(|parser| {
            parser.skip_blanks();
            parser.eat(operator)
        })
    }

    fn assignment_operator(&mut self) -> Option<String> {
        let operator = ["=", "+=", "-=", "*=", "/=", "%=", "??="].into_iter().find(|it| self.eat_operator(it))?;
        Some(operator.trim_end_matches('=').to_owned())
    }

    fn pipeline(&mut self, first: Stage) -> Pipeline {
        let mut stages = vec![first];
        let eat_pipe = |parser: &mut Self| {
            parser.skip_lines();
            parser.eat("|") && parser.peek() != Some('|')
        };
        while self.attempt(eat_pipe) {
            stages.extend(self.next_stage());
        }
        stages
    }

    fn next_stage(&mut self) -> Option<Stage> {
        self.skip_lines();
        let stage = self.stage();
        if stage.is_none() {
            self.fail("a command");
        }
        stage
    }

    fn stage(&mut self) -> Option<Stage> {
        let (start, mut redirects) = (self.at, Vec::new());
        let kind = if self.starts_expression() {
            let expression = self.operation(true);
            while let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            }
            StageKind::Expression(expression)
        } else {
            StageKind::Command(self.command(&mut redirects)?)
        };
        Some(Stage { span: self.since(start), kind, redirects })
    }

    fn command(&mut self, redirects: &mut Vec<Redirect>) -> Option<Command> {
        let is_dotted = self.rest().starts_with('.')
            && self.peek_second().is_some_and(|next| ends_word(next) || is_quote(next) || next == '$');
        let is_invoked = is_dotted || (self.rest().starts_with('&') && self.peek_second() != Some('&'));
        if is_invoked {
            self.at += 1;
            self.skip_blanks();
        }
        let start = self.at;
        let is_bare = !is_invoked && self.sees(|first| !ends_word(first) && first != '@');
        let name = ElementKind::Value(if is_bare { self.command_name() } else { self.argument()? });
        let (mut elements, mut takes_parameters) = (vec![Element { span: self.since(start), kind: name }], true);
        loop {
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
                continue;
            }
            let end = self.at;
            self.skip_blanks();
            let start = self.at;
            let Some(kind) = self.element(takes_parameters) else {
                self.at = end;
                return Some(Command { is_dotted, elements });
            };
            takes_parameters &= self.since(start).of(self.text) != "--";
            elements.push(Element { span: self.since(start), kind });
        }
    }

    fn element(&mut self, takes_parameters: bool) -> Option<ElementKind> {
        if self.attempt(|parser| parser.eat("--%") && parser.peek().is_none_or(ends_word)) {
            let mut is_quoted = false;
            let mut ends_here = |character: char| {
                is_quoted ^= character == '"';
                is_newline(character) || (character == '|' && !is_quoted)
            };
            let rest = self.rest();
            let length = rest.find(&mut ends_here).unwrap_or(rest.len());
            self.at += length;
            return Some(ElementKind::Verbatim(rest[..length].trim().to_owned()));
        }
        if self.rest().starts_with('@') && self.peek_second().is_some_and(is_name) {
            let start = self.at;
            self.at += 1;
            let name = self.take_while(is_name);
            if self.peek().is_none_or(ends_word) {
                return Some(ElementKind::Splat(name.to_owned()));
            }
            self.at = start;
        }
        if self.peek() == Some('<') {
            self.fail("an argument");
        }
        takes_parameters.then(|| self.parameter()).flatten().or_else(|| self.argument_list().map(ElementKind::Value))
    }

    fn parameter(&mut self) -> Option<ElementKind> {
        let start = self.at;
        if !self.sees(is_dash) || !self.peek_second().is_some_and(|next| next.is_alphabetic() || "_?".contains(next)) {
            return None;
        }
        self.advance();
        let name = self.take_while(|character| is_name(character) || "-?".contains(character)).to_owned();
        if self.eat(":") {
            self.skip_blanks();
            return Some(ElementKind::Parameter { name, value: self.argument_list() });
        }
        // That is why `-Dskip.tests` reaches a program as two words.
        if self.peek().is_none_or(|next| ends_word(next) || ".[".contains(next)) {
            return Some(ElementKind::Parameter { name, value: None });
        }
        self.at = start;
        None
    }

    /// One argument, or several with commas between them.
    fn argument_list(&mut self) -> Option<Expression> {
        let mut items: Vec<_> = self.argument().into_iter().collect();
        let mut is_list = false;
        while self.eat_operator(",") {
            is_list = true;
            self.skip_lines();
            items.extend(self.argument());
        }
        if is_list { Some(Expression::Array(items)) } else { items.pop() }
    }

    /// A value that starts with a quote or a bracket ends with it, so `"a\" b` is two arguments.
    pub(super) fn argument(&mut self) -> Option<Expression> {
        let (start, first) = (self.at, self.peek()?);
        let opens = |next: char| is_quote(next) || "({".contains(next);
        let is_closed =
            opens(first) || (first == '@' && self.peek_second().is_some_and(opens)) || self.rest().starts_with("$(");
        if is_closed {
            let value = self.primary()?;
            return Some(self.accessors(value));
        }
        if self.eat("]") {
            return Some(Expression::Word(vec![Expression::Text("]".to_owned())]));
        }
        if let Some(name) = self.variable() {
            if self.peek().is_none_or(|next| ends_word(next) || ".[".contains(next)) {
                return Some(self.accessors(Expression::Variable(name)));
            }
            self.at = start;
        }
        (!ends_word(first)).then(|| self.word())
    }

    fn redirect(&mut self) -> Option<Redirect> {
        let mut stream = "";
        let is_there = self.attempt(|parser| {
            parser.skip_blanks();
            stream = ["*", "1", "2", "3", "4", "5", "6"].into_iter().find(|it| parser.eat(it)).unwrap_or("1");
            parser.eat(">")
        });
        if !is_there {
            return None;
        }
        if self.eat("&1") || self.eat("&2") {
            return Some(Redirect { takes_output: false, append: false, target: None });
        }
        let append = self.eat(">");
        self.skip_blanks();
        let target = self.argument();
        if target.is_none() {
            self.fail("a file");
        }
        Some(Redirect { takes_output: matches!(stream, "*" | "1"), append, target })
    }
}
