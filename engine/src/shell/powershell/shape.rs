//! A PowerShell script's order and conditions as a bash tree with no words, for the questions that are asked of one:
//! whether a command has run before another, and whether it decides the exit code.

use super::ast::{self, Expression, Stage, StageKind, StatementKind, only_expression};
use crate::shell::ast::{Command, CommandKind, Connector, List, Pipeline, Simple, Span, Statement};
use crate::shell::state::Flow;

/// Windows PowerShell has no `&&`, so `a; if ($?) { b }` and `a; if (-not $?) { exit 1 }; b` are given that shape.
pub fn shape(list: &[ast::Statement]) -> List {
    let (mut shaped, mut needs_success): (List, bool) = (Vec::new(), false);
    for statement in list {
        let next = match (&statement.kind, tests_last_command(statement), shaped.last_mut()) {
            (_, Some((true, body)), Some(last)) => {
                last.rest.push((Connector::And, alone(statement.span, CommandKind::Group(shape(body)))));
                continue;
            }
            (_, Some((false, [.., end])), Some(_))
                if matches!(end.kind, StatementKind::Leave { flow: Flow::Exited, .. }) =>
            {
                needs_success = true;
                continue;
            }
            (StatementKind::Chain { first, rest, background }, ..) => Statement {
                first: pipeline(first),
                rest: rest.iter().map(|(connector, stages)| (*connector, pipeline(stages))).collect(),
                background: *background,
            },
            (StatementKind::If { branches, otherwise }, ..) => {
                let branches = branches.iter().map(|(_, body)| (Vec::new(), shape(body))).collect();
                let kind = CommandKind::If { branches, otherwise: shape(otherwise) };
                Statement { first: alone(statement.span, kind), rest: Vec::new(), background: false }
            }
            _ => Statement { first: alone(statement.span, opaque()), rest: Vec::new(), background: false },
        };
        match shaped.last_mut().filter(|_| std::mem::take(&mut needs_success)) {
            Some(last) => last.rest.extend([(Connector::And, next.first)].into_iter().chain(next.rest)),
            None => shaped.push(next),
        }
    }
    shaped
}

/// For an `if` with one branch that asks how the last command went: whether that is for success, and its body.
fn tests_last_command(statement: &ast::Statement) -> Option<(bool, &[ast::Statement])> {
    let StatementKind::If { branches, otherwise } = &statement.kind else { return None };
    let ([(test, body)], []) = (&branches[..], &otherwise[..]) else { return None };
    Some((wants_success(only_expression(test)?)?, body))
}

fn wants_success(test: &Expression) -> Option<bool> {
    match test {
        Expression::Variable(name) if name == "?" => Some(true),
        Expression::Variable(name) if name.eq_ignore_ascii_case("LASTEXITCODE") => Some(false),
        Expression::Unary { operator, operand } if operator == "!" || operator == "-not" => {
            Some(!wants_success(operand)?)
        }
        Expression::Operation { first, rest } if wants_success(first) == Some(false) => match &rest[..] {
            [(operator, zero)] if zero.constant() == Some("0") && matches!(&**operator, "-eq" | "-ne") => {
                Some(operator == "-eq")
            }
            _ => None,
        },
        _ => None,
    }
}

fn pipeline(stages: &[Stage]) -> Pipeline {
    let has_block = |element: &ast::Element| matches!(element.kind, ast::ElementKind::Value(Expression::Block(_)));
    let command = |stage: &Stage| {
        let kind = match &stage.kind {
            StageKind::Command(command) if !command.elements.iter().any(has_block) => {
                CommandKind::Simple(Simple::default())
            }
            _ => opaque(),
        };
        Command { span: stage.span, kind, redirects: Vec::new() }
    };
    Pipeline { negated: false, commands: stages.iter().map(command).collect() }
}

fn alone(span: Span, kind: CommandKind) -> Pipeline {
    Pipeline { negated: false, commands: vec![Command { span, kind, redirects: Vec::new() }] }
}

/// A command of which nothing inside is sure to run.
fn opaque() -> CommandKind {
    CommandKind::Test(Vec::new())
}
