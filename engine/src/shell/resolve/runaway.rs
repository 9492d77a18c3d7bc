//! Loops and recursions that start jobs without end.

use std::rc::Rc;

use super::jobs::Jobs;
use super::{Context, Resolver};
use crate::paths;
use crate::shell::ast::{Command, CommandKind, List, PartKind, Word};
use crate::shell::invocation::Invocation;

impl Resolver<'_> {
    /// Notes `command` if it is an endless loop whose body, walked since `before`, only piles up jobs.
    pub(super) fn check_loop(&mut self, command: &Command, before: Jobs, context: &Context) {
        if self.jobs.pile_up_since(before) && is_endless(&command.kind, context) {
            let anchor = self.resolution.typed_at(context.source, command.span).unwrap_or(context.anchor);
            self.note_runaway(&Context { anchor, ..context.clone() });
        }
    }

    /// Notes a call of `name` from within itself, if it has started jobs and met no branch that could end it.
    pub(super) fn check_recursion(&mut self, name: &str, context: &Context) {
        let outer = self.calls.iter().find(|call| call.name == name);
        if outer.is_some_and(|outer| self.jobs.pile_up_since(outer.jobs) && self.jobs.branches == outer.jobs.branches) {
            self.note_runaway(context);
        }
    }

    fn note_runaway(&mut self, context: &Context) {
        let runaway = Invocation { forks_itself: true, span: context.anchor, ..Invocation::default() };
        self.resolution.invocations.push(Rc::new(runaway));
    }
}

fn is_endless(kind: &CommandKind, context: &Context) -> bool {
    match kind {
        CommandKind::While { until, condition, .. } => constant_outcome(condition, context) == Some(!until),
        CommandKind::ArithmeticFor { header, .. } => {
            let condition = context.text(header.span).split(';').nth(1);
            condition.is_some_and(|condition| condition.trim().is_empty() || truth(condition) == Some(true))
        }
        _ => false,
    }
}

/// Whether `condition` succeeds, if that is the same in every round.
fn constant_outcome(condition: &List, context: &Context) -> Option<bool> {
    let last = condition.last().filter(|statement| statement.rest.is_empty())?;
    let pipeline = &last.first;
    let succeeds = match &pipeline.commands.last()?.kind {
        _ if last.background => return Some(true),
        CommandKind::Group(list) => constant_outcome(list, context)?,
        CommandKind::Arithmetic(expression) => truth(context.text(expression.span))?,
        CommandKind::Test(words) => constant_test(&literals(words, context)?)?,
        CommandKind::Simple(simple) => match literals(&simple.words, context)?.split_first()? {
            (program, _) if matches!(paths::file_name(program), "true" | ":" | "sleep") => true,
            (program, _) if paths::file_name(program) == "false" => false,
            (&"test", operands) | (&"[", [operands @ .., "]"]) => constant_test(operands)?,
            _ => return None,
        },
        _ => return None,
    };
    Some(succeeds != pipeline.negated)
}

fn literals<'a>(words: &[Word], context: &'a Context) -> Option<Vec<&'a str>> {
    let literal = |word: &Word| match &word.parts[..] {
        [only] if matches!(only.kind, PartKind::Text) => Some(context.text(only.span)),
        _ => None,
    };
    words.iter().map(literal).collect()
}

fn constant_test(operands: &[&str]) -> Option<bool> {
    match operands {
        [only] => Some(!only.is_empty()),
        [left, "=" | "==" | "-eq", right] if left == right => Some(true),
        _ => None,
    }
}

fn truth(number: &str) -> Option<bool> {
    number.trim().parse::<i64>().ok().map(|number| number != 0)
}
