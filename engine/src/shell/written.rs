//! Every simple command of a script as it is written, whether or not it would run.
//!
//! The resolver leaves out a branch that is not taken and a function that is not called, and needs a host. A secret
//! there is still a secret.

use super::ast::{Assigned, Command, CommandKind, List, PartKind, RedirectKind, Span, Word};
use super::parse::parse;
use super::value::{SourceId, UNKNOWN, Value};
use crate::options::Dialect;

/// In a value's origins: text that stands for itself.
pub const LITERAL: SourceId = 0;
/// In a value's origins: a hole, with the span of the expansion that fills it.
pub const EXPANSION: SourceId = 1;

#[derive(Default)]
pub struct Step {
    pub start: usize,
    pub words: Vec<Value>,
    pub assignments: Vec<(Span, Value)>,
    /// Heredocs and here-strings.
    pub inputs: Vec<Value>,
    pub reads: Vec<Value>,
    pub writes: Vec<Value>,
    /// The part of its pipeline that comes before it.
    pub upstream: Span,
}

#[derive(Default)]
pub struct Written {
    /// In the order of their starts.
    pub steps: Vec<Step>,
    /// Where each word ends and each substitution starts, in order. Past one of these is something else that runs.
    pub boundaries: Vec<usize>,
    pub has_error: bool,
}

impl Written {
    pub fn read(script: &str) -> Written {
        let parsed = parse(script, 0, Dialect::Bash);
        let mut written = Written { has_error: parsed.error.is_some(), ..Written::default() };
        written.list(&parsed.statements, script);
        written.list(&parsed.recovered, script);
        written.steps.sort_by_key(|step| step.start);
        written.boundaries.sort_unstable();
        written
    }

    fn list(&mut self, list: &List, script: &str) {
        for statement in list {
            for pipeline in statement.pipelines() {
                for command in &pipeline.commands {
                    self.command(command, Span::new(pipeline.commands[0].span.start, command.span.start), script);
                }
            }
        }
    }

    fn command(&mut self, command: &Command, upstream: Span, script: &str) {
        let mut step = Step { start: command.span.start, upstream, ..Step::default() };
        let (words, lists): (Vec<&Word>, Vec<&List>) = match &command.kind {
            CommandKind::Simple(simple) => {
                step.words = simple.words.iter().map(|word| self.value(word, script)).collect();
                for assignment in simple.assignments.iter().chain(&simple.declared) {
                    let words = match &assignment.value {
                        Assigned::Scalar(word) => std::slice::from_ref(word),
                        Assigned::Array(words) => words,
                    };
                    step.assignments.extend(words.iter().map(|word| (assignment.name, self.value(word, script))));
                }
                (vec![], vec![])
            }
            CommandKind::Subshell(body) | CommandKind::Group(body) => (vec![], vec![body]),
            CommandKind::If { branches, otherwise } => {
                (vec![], branches.iter().flat_map(|(condition, body)| [condition, body]).chain([otherwise]).collect())
            }
            CommandKind::While { condition, body, .. } => (vec![], vec![condition, body]),
            CommandKind::For { items, body, .. } => (items.iter().flatten().collect(), vec![body]),
            CommandKind::ArithmeticFor { header, body } => (vec![header], vec![body]),
            CommandKind::Case { subject, arms } => (vec![subject], arms.iter().map(|(_, body)| body).collect()),
            CommandKind::Always { body, cleanup } => (vec![], vec![body, cleanup]),
            CommandKind::Arithmetic(expression) => (vec![expression], vec![]),
            CommandKind::Test(words) => (words.iter().collect(), vec![]),
            CommandKind::Function { body, .. } => return self.command(body, upstream, script),
            CommandKind::Coprocess(body) => return self.command(body, upstream, script),
        };
        for word in words {
            self.value(word, script);
        }
        lists.into_iter().for_each(|list| self.list(list, script));
        for redirect in &command.redirects {
            match &redirect.kind {
                RedirectKind::Heredoc(body) => step.inputs.extend(body.get().map(|body| self.value(body, script))),
                RedirectKind::HereString(word) => step.inputs.push(self.value(word, script)),
                RedirectKind::Read(word) => step.reads.push(self.value(word, script)),
                RedirectKind::Write(word) | RedirectKind::Append(word) | RedirectKind::CopyOutput(word) => {
                    step.writes.push(self.value(word, script));
                }
            }
        }
        self.steps.push(step);
    }

    /// The word without its quotes. Also takes in the commands that it substitutes.
    fn value(&mut self, word: &Word, script: &str) -> Value {
        let mut value = Value::default();
        // The last part ends before a closing quote.
        self.boundaries.extend(word.parts.last().map(|last| last.span.end).into_iter().chain([word.span.end]));
        for part in &word.parts {
            let mut buffer = [0; 4];
            let (text, source) = match &part.kind {
                PartKind::Text => (part.span.of(script), LITERAL),
                PartKind::Escape(character) => (&*character.encode_utf8(&mut buffer), LITERAL),
                _ => (&*UNKNOWN.encode_utf8(&mut buffer), EXPANSION),
            };
            value.push_typed(text, source, part.span, part.quoting);
            match &part.kind {
                PartKind::Text | PartKind::Escape(_) => {}
                PartKind::Substitution(body) | PartKind::ProcessSubstitution(body) => {
                    self.boundaries.push(part.span.start);
                    self.list(body, script);
                }
                // What is inside is read as a script of its own, like the operand of `sh -c`.
                PartKind::Backquoted(inside) | PartKind::Opaque(inside) => {
                    self.boundaries.push(part.span.start);
                    let inputs = vec![self.value(inside, script)];
                    self.steps.push(Step { start: part.span.start, inputs, ..Step::default() });
                }
                PartKind::Parameter(parameter) if !parameter.operand.parts.is_empty() => {
                    let default = self.value(&parameter.operand, script);
                    let assignments = vec![(parameter.name, default)];
                    self.steps.push(Step { start: part.span.start, assignments, ..Step::default() });
                }
                PartKind::Parameter(_) | PartKind::ProgramFolder | PartKind::NumberRange | PartKind::Qualifiers => {}
            }
        }
        value
    }
}
