//! Whether a line that exits 0 proves that one command in it did.

use super::ast::{Command, CommandKind, Connector, List, PartKind, Pipeline, Span, Statement};
use super::invocation::Resolution;
use super::value::SourceId;

/// False for `x | tail`, `x || true`, `x; echo`, `x &`, `! x` and `if x`, in the line or in any script inside it.
pub fn decides_exit(resolution: &Resolution, target: Span) -> bool {
    let sets = |is_wanted: fn(&str) -> bool| {
        let shells = resolution.invocations.iter().filter(|run| matches!(&*run.program, "set" | "bash" | "sh" | "zsh"));
        let mut earlier = shells.filter(|run| run.span.start <= target.start);
        earlier.any(|run| run.words.iter().skip(1).any(|word| is_wanted(&word.text)))
    };
    let fails_in_pipes = sets(|word| word == "pipefail");
    let stops_on_error =
        sets(|word| word == "errexit" || (word.starts_with('-') && word.len() <= 5 && word.contains('e')));
    (0..resolution.sources.len()).all(|source| {
        let walk = Walk { resolution, source, target, fails_in_pipes, stops_on_error };
        let script = resolution.parsed(source);
        walk.list(&script.statements).unwrap_or(true) && walk.list(&script.recovered).is_none()
    })
}

/// Each method gives `None` if the target is not in that part of the script.
struct Walk<'a> {
    resolution: &'a Resolution,
    source: SourceId,
    target: Span,
    fails_in_pipes: bool,
    stops_on_error: bool,
}

impl Walk<'_> {
    fn holds_target(&self, span: Span) -> bool {
        let typed = self.resolution.typed_at(self.source, span);
        typed.is_some_and(|typed| typed.start <= self.target.start && self.target.end <= typed.end)
    }

    fn list(&self, list: &List) -> Option<bool> {
        list.iter().enumerate().find_map(|(index, statement)| self.statement(statement, index + 1 == list.len()))
    }

    fn statement(&self, statement: &Statement, is_last: bool) -> Option<bool> {
        let pipelines = statement.pipelines();
        let (at, decides) = pipelines.enumerate().find_map(|(at, pipeline)| Some((at, self.pipeline(pipeline)?)))?;
        // After `a || x`, x may not have run at all.
        let has_no_fallback = statement.rest[at.saturating_sub(1)..].iter().all(|(joint, _)| *joint == Connector::And);
        let ends_script = is_last || (self.stops_on_error && at == statement.rest.len());
        Some(decides && has_no_fallback && ends_script && !statement.background)
    }

    fn pipeline(&self, pipeline: &Pipeline) -> Option<bool> {
        let at = pipeline.commands.iter().position(|command| self.holds_target(command.span))?;
        let reaches_end = at + 1 == pipeline.commands.len() || self.fails_in_pipes;
        Some(reaches_end && !pipeline.negated && self.command(&pipeline.commands[at]))
    }

    fn command(&self, command: &Command) -> bool {
        match &command.kind {
            CommandKind::Simple(simple) => {
                let mut parts = simple.words.iter().flat_map(|word| &word.parts);
                !parts.any(|part| !matches!(part.kind, PartKind::Text) && self.holds_target(part.span))
            }
            CommandKind::Subshell(list) | CommandKind::Group(list) => self.list(list).unwrap_or(false),
            _ => false,
        }
    }
}
