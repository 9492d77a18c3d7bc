//! Whether one command of a line has run by the time that another does.

use super::ast::{CommandKind, Connector, List, Pipeline, Span};
use super::invocation::Resolution;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precedence {
    /// As in `a && b`.
    Succeeded,
    /// As in `a; b`, where it may have failed.
    Ran,
}

/// `None` for `a || b`, `a & b`, `x || a; b`, and wherever a condition or a loop has a say.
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
            let pipelines = [&statement.first].into_iter().chain(statement.rest.iter().map(|(_, pipeline)| pipeline));
            let mut placed = pipelines.enumerate().map(|(at, pipeline)| ((number, at), pipeline));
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
