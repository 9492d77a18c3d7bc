//! Whether one command of a line has run by the time that another does.

use super::ast::{Command, CommandKind, Connector, List, Pipeline, Span, Statement};
use super::invocation::Resolution;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precedence {
    /// As in `a && b` and `if a; then b; fi`.
    Succeeded,
    /// As in `a; b`, where it may have failed.
    Ran,
}

/// `None` for `a || b`, `a & b`, `x || a; b`, and wherever another condition or a loop has a say.
pub fn precedence(resolution: &Resolution, earlier: Span, later: Span) -> Option<Precedence> {
    (0..resolution.sources.len()).find_map(|source| {
        let holds = |span: Span, target: Span| {
            resolution.typed_at(source, span).is_some_and(|it| it.start <= target.start && target.end <= it.end)
        };
        in_list(&resolution.parsed(source).statements, &|span| holds(span, earlier), &|span| holds(span, later))
    })
}

type Holds<'a> = &'a dyn Fn(Span) -> bool;

fn in_list(list: &List, holds_earlier: Holds<'_>, holds_later: Holds<'_>) -> Option<Precedence> {
    // The statement, and the pipeline within it.
    let find = |holds: Holds<'_>| -> Option<((usize, usize), &Pipeline)> {
        list.iter().enumerate().find_map(|(number, statement)| {
            let mut placed = statement.pipelines().enumerate().map(|(at, pipeline)| ((number, at), pipeline));
            placed.find(|(_, pipeline)| pipeline.commands.iter().any(|command| holds(command.span)))
        })
    };
    let ((first, pipeline), (second, _)) = (find(holds_earlier)?, find(holds_later)?);
    let command = pipeline.commands.iter().find(|command| holds_earlier(command.span))?;
    let statement = &list[first.0];
    let is_chain = |length: usize| statement.rest[..length].iter().all(|(joint, _)| *joint == Connector::And);
    match &command.kind {
        CommandKind::Subshell(inner) | CommandKind::Group(inner) if first == second => {
            in_list(inner, holds_earlier, holds_later)
        }
        CommandKind::If { branches, .. } if first == second => branches.iter().find_map(|(condition, body)| {
            let (test, has) = (condition.last()?, |list: &List, holds: Holds<'_>| {
                list.iter().any(|it| commands(it).any(|it| holds(it.span)))
            });
            let is_plain = |pipeline: &Pipeline| {
                !pipeline.negated
                    && matches!(&pipeline.commands[..], [only] if matches!(only.kind, CommandKind::Simple(_)))
            };
            let must_succeed =
                test.pipelines().all(is_plain) && test.rest.iter().all(|(joint, _)| *joint == Connector::And);
            let is_tested = commands(test).any(|command| holds_earlier(command.span));
            (must_succeed && is_tested && has(body, holds_later)).then_some(Precedence::Succeeded)
        }),
        CommandKind::Simple(_) if first < second && !pipeline.negated => {
            if first.0 < second.0 {
                (is_chain(first.1) && !statement.background).then_some(Precedence::Ran)
            } else if pipeline.commands.len() > 1 {
                is_chain(second.1).then_some(Precedence::Ran)
            } else {
                is_chain(second.1).then_some(Precedence::Succeeded)
            }
        }
        _ => None,
    }
}

fn commands(statement: &Statement) -> impl Iterator<Item = &Command> {
    statement.pipelines().flat_map(|pipeline| &pipeline.commands)
}
