//! The syntax tree as a flat list of spans, to compare with other parsers.

use std::ops::Range;

use super::ast::{Assigned, Command, CommandKind, List, PartKind, RedirectKind, Span, Word};
use super::parse::parse;
use crate::options::Dialect;

/// The kind and bytes of each node of `script`, or `None` on a syntax error. Backquotes are not entered.
pub fn outline(script: &str) -> Option<Vec<(&'static str, Range<usize>)>> {
    let (parsed, mut outline) = (parse(script, 0, Dialect::Bash), Outline(Vec::new()));
    outline.list(&parsed.statements);
    parsed.error.is_none().then_some(outline.0)
}

/// Whether `script` is read as zsh with no need to recover from an error.
pub fn is_zsh(script: &str) -> bool {
    parse(script, 0, Dialect::Zsh).error.is_none()
}

struct Outline(Vec<(&'static str, Range<usize>)>);

impl Outline {
    fn add(&mut self, kind: &'static str, span: Span) {
        self.0.push((kind, span.range()));
    }

    fn list(&mut self, list: &List) {
        let pipelines = list.iter().flat_map(|statement| statement.pipelines());
        pipelines.flat_map(|pipeline| &pipeline.commands).for_each(|command| self.command(command));
    }

    fn command(&mut self, command: &Command) {
        let start = Span::new(command.span.start, command.span.start);
        let (kind, words, lists): (_, Vec<&Word>, Vec<&List>) = match &command.kind {
            CommandKind::Simple(simple) => {
                simple.words.iter().for_each(|word| self.add("word", word.span));
                let assignments = || simple.assignments.iter().chain(&simple.declared);
                assignments().for_each(|assignment| self.add("assignment", assignment.name));
                let values = assignments().flat_map(|assignment| match &assignment.value {
                    Assigned::Scalar(word) => std::slice::from_ref(word),
                    Assigned::Array(words) => words,
                });
                (None, values.chain(&simple.words).collect(), vec![])
            }
            CommandKind::Subshell(body) => (Some("subshell"), vec![], vec![body]),
            CommandKind::Group(body) => (Some("group"), vec![], vec![body]),
            CommandKind::Always { body, cleanup } => (Some("always"), vec![], vec![body, cleanup]),
            CommandKind::If { branches, otherwise } => (
                Some("if"),
                vec![],
                branches.iter().flat_map(|(condition, body)| [condition, body]).chain([otherwise]).collect(),
            ),
            CommandKind::While { condition, body, .. } => (Some("while"), vec![], vec![condition, body]),
            CommandKind::For { items, body, .. } => (Some("for"), items.iter().flatten().collect(), vec![body]),
            CommandKind::ArithmeticFor { header, body } => (Some("for"), vec![header], vec![body]),
            CommandKind::Case { subject, arms } => (
                Some("case"),
                arms.iter().flat_map(|(patterns, _)| patterns).chain([subject]).collect(),
                arms.iter().map(|(_, body)| body).collect(),
            ),
            CommandKind::Arithmetic(expression) => (Some("arithmetic"), vec![expression], vec![]),
            CommandKind::Test(words) => (Some("test"), words.iter().collect(), vec![]),
            CommandKind::Function { body, .. } => (Some("function").inspect(|_| self.command(body)), vec![], vec![]),
            CommandKind::Coprocess(body) => (Some("coprocess").inspect(|_| self.command(body)), vec![], vec![]),
        };
        kind.into_iter().for_each(|kind| self.add(kind, start));
        words.into_iter().for_each(|word| self.word(word));
        lists.into_iter().for_each(|list| self.list(list));
        for redirect in &command.redirects {
            self.add("redirect", redirect.span);
            match &redirect.kind {
                RedirectKind::Heredoc(body) => body.get().into_iter().for_each(|body| self.word(body)),
                RedirectKind::Read(word)
                | RedirectKind::Write(word)
                | RedirectKind::Append(word)
                | RedirectKind::CopyOutput(word)
                | RedirectKind::HereString(word) => self.word(word),
            }
        }
    }

    fn word(&mut self, word: &Word) {
        for part in &word.parts {
            match &part.kind {
                PartKind::Text | PartKind::Escape(_) => {}
                PartKind::ProgramFolder | PartKind::NumberRange | PartKind::Qualifiers => {}
                PartKind::Backquoted(_) => self.add("substitution", part.span),
                PartKind::Opaque(inside) => self.word(inside),
                PartKind::Substitution(body) | PartKind::ProcessSubstitution(body) => {
                    self.add("substitution", part.span);
                    self.list(body);
                }
                PartKind::Parameter(parameter) => {
                    self.add("parameter", part.span);
                    parameter.subscript.iter().chain([&parameter.operand]).for_each(|word| self.word(word));
                }
            }
        }
    }
}
