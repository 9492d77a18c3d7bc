//! Every command that a script spells out, whether or not it would run.

use std::ops::Range;

use super::ast::{Accessor, Block, ElementKind, Expression, Stage, StageKind, Statement, StatementKind};
use super::parser::parse;
use crate::options::Dialect;
use crate::shell::parse::parse as parse_bash;

/// The bytes of a command's name and of each argument, with its text if that is a constant.
pub type WrittenCommand = Vec<(Range<usize>, Option<String>)>;

/// The commands of `script` in the order of their names, and whether it has no syntax error.
pub fn written_commands(script: &str) -> (Vec<WrittenCommand>, bool) {
    let ((block, error), mut outline) = (parse(script, 0), Outline(Vec::new()));
    outline.block(&block);
    outline.0.sort_by_key(|elements| elements[0].0.start);
    (outline.0, error.is_none())
}

/// Whether `script` is valid bash that cannot be meant as PowerShell, as with a heredoc or `NAME=value command`.
pub fn is_only_bash(script: &str) -> bool {
    let (commands, is_valid) = written_commands(script);
    let is_of_bash = |name: &str| name.contains('=') || matches!(name, "export" | "source" | "unset");
    let mut names = commands.iter().map(|elements| &script[elements[0].0.clone()]);
    (!is_valid || names.any(is_of_bash)) && parse_bash(script, 0, Dialect::Bash).error.is_none()
}

struct Outline(Vec<WrittenCommand>);

impl Outline {
    fn block(&mut self, block: &Block) {
        self.expressions(block.parameters.iter().flat_map(|parameter| &parameter.default));
        self.list(&block.body);
    }

    fn lists<'l>(&mut self, lists: impl IntoIterator<Item = &'l Vec<Statement>>) {
        lists.into_iter().for_each(|list| self.list(list));
    }

    fn entries(&mut self, entries: &[(Expression, Vec<Statement>)]) {
        self.expressions(entries.iter().map(|(key, _)| key));
        self.lists(entries.iter().map(|(_, value)| value));
    }

    fn list(&mut self, list: &[Statement]) {
        for statement in list {
            match &statement.kind {
                StatementKind::Chain { first, rest, .. } => {
                    first.iter().chain(rest.iter().flat_map(|(_, stages)| stages)).for_each(|stage| self.stage(stage));
                }
                StatementKind::Assignment { target, value, .. } => {
                    self.expression(target);
                    self.list(value);
                }
                StatementKind::If { branches, otherwise } => {
                    self.lists(branches.iter().flat_map(|(test, body)| [test, body]).chain([otherwise]));
                }
                StatementKind::Loop { header, body } | StatementKind::ForEach { items: header, body, .. } => {
                    self.lists([header, body]);
                }
                StatementKind::Switch { subject, arms } => {
                    self.list(subject);
                    self.entries(arms);
                }
                StatementKind::Try { body, handlers, cleanup } => self.lists(handlers.iter().chain([body, cleanup])),
                StatementKind::Function { block, .. } => self.block(block),
                StatementKind::Leave { value, .. } => self.list(value),
            }
        }
    }

    fn stage(&mut self, stage: &Stage) {
        self.expressions(stage.redirects.iter().flat_map(|redirect| &redirect.target));
        let command = match &stage.kind {
            StageKind::Expression(expression) => return self.expression(expression),
            StageKind::Command(command) => command,
        };
        let mut written = Vec::new();
        for element in &command.elements {
            let constant = match &element.kind {
                ElementKind::Value(value) => {
                    self.expression(value);
                    value.constant().map(str::to_owned)
                }
                ElementKind::Parameter { value, .. } => {
                    self.expressions(value);
                    None
                }
                ElementKind::Splat(_) | ElementKind::Verbatim(_) => None,
            };
            written.push((element.span.range(), constant));
        }
        self.0.push(written);
    }

    fn expressions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &Expression) {
        match expression {
            Expression::Text(_) | Expression::Variable(_) | Expression::Type(_) => {}
            Expression::Word(parts) | Expression::Template(parts) | Expression::Array(parts) => self.expressions(parts),
            Expression::Group(list) => self.list(list),
            Expression::Block(block) => self.block(block),
            Expression::Table(entries) => self.entries(entries),
            Expression::Unary { operand, .. } => self.expression(operand),
            Expression::Operation { first, rest } => {
                self.expressions([&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand)));
            }
            Expression::Access { object, steps } => {
                self.expression(object);
                for step in steps {
                    match step {
                        Accessor::Index(index) => self.expression(index),
                        Accessor::Member { name, arguments } => {
                            self.expressions([name].into_iter().chain(arguments.iter().flatten()));
                        }
                    }
                }
            }
        }
    }
}
