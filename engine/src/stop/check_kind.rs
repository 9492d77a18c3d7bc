//! Whether a program is one of a project's checks, and which.

use super::runs::{is_idle, spoken};
use super::signals::{Signal, mark};
use crate::paths;
use crate::shell::Invocation;

#[derive(Clone, Copy, PartialEq)]
pub enum CheckKind {
    Tests,
    Lint,
    Types,
    Build,
    /// It may be any of the others, or all, as `make check` is.
    General,
}

impl CheckKind {
    pub fn of(run: &Invocation) -> Option<CheckKind> {
        let kind = of_program(run).or_else(|| goals(run).into_iter().find_map(of_goal)).filter(|_| !run.is_wrapper)?;
        match kind {
            _ if !is_idle(run) => Some(kind),
            // Tests that are only listed may still have to compile.
            CheckKind::Tests if !run.arguments.asks_for_help() => Some(CheckKind::Build),
            _ => None,
        }
    }
}

fn of_program(run: &Invocation) -> Option<CheckKind> {
    let text = mark(&spoken(run));
    let is_bare_make = run.program == "make" && run.arguments.positional().all(|word| word.parse::<u32>().is_ok());
    let kinds = [
        (Signal::TestRunner, CheckKind::Tests),
        (Signal::Linter, CheckKind::Lint),
        (Signal::TypeChecker, CheckKind::Types),
        (Signal::Builder, CheckKind::Build),
    ];
    let known = kinds.into_iter().find_map(|(signal, kind)| text.starts_at(signal, 0).then_some(kind));
    known.or(is_bare_make.then_some(CheckKind::Build))
}

/// The names of the project's own tasks or scripts that `run` starts.
fn goals(run: &Invocation) -> Vec<&str> {
    let program = mark(&run.program);
    let words = run.arguments.positional().enumerate();
    let mut names =
        words.filter(|(_, word)| !matches!(*word, "run" | "run-script" | "task") && !word.contains(['/', '.', '=']));
    if program.has(Signal::GoalRunner) {
        return names.map(|(_, word)| word).collect();
    }
    if program.has(Signal::TaskRunner) {
        let mut goals = Vec::new();
        while let Some((at, word)) = names.next() {
            if word == "workspace" {
                names.next();
                continue;
            }
            // `npm ci` installs.
            goals.extend((at > 0 || word != "ci").then_some(word));
            if !run.arguments.is_doubtful(at) {
                break;
            }
        }
        return goals;
    }
    let is_shell = matches!(&*run.program, "sh" | "bash" | "zsh");
    let script = run.words.get(usize::from(is_shell)).map(|word| &*word.text);
    let script = script.filter(|path| path.ends_with(".sh") || (path.contains('/') && !path.starts_with('/')));
    let name = script.map(|path| paths::file_name(path).trim_end_matches(".sh"));
    // `check-port.sh` may well be meant to fail.
    let is_plain = |name: &&str| {
        name.split(['-', '_']).all(|word| matches!(word, "run" | "all" | "unit") || of_goal(word).is_some())
    };
    name.filter(is_plain).into_iter().collect()
}

fn of_goal(name: &str) -> Option<CheckKind> {
    let words = mark(&name.replace([':', '_', '-'], " "));
    let kinds = [
        (Signal::OtherGoal, None),
        (Signal::TestGoal, Some(CheckKind::Tests)),
        (Signal::TypesGoal, Some(CheckKind::Types)),
        (Signal::LintGoal, Some(CheckKind::Lint)),
        (Signal::BuildGoal, Some(CheckKind::Build)),
        (Signal::CheckGoal, Some(CheckKind::General)),
    ];
    kinds.into_iter().find(|(signal, _)| words.has(*signal))?.1
}
