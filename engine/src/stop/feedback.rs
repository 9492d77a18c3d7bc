//! What a pushed agent is told.

use super::conversation::PUSH_MARK;
use super::ruling::{Attempt, Category, Cause, Need, Ruling, Unmet};
use super::turn::{GATE_MARK, MOST_PUSHES, Turn};

impl Ruling {
    /// The message for push number `push` of a turn, counted from 1.
    pub fn feedback(&self, push: u32, turn: &Turn<'_>) -> String {
        let firmness = match push {
            ..=1 if matches!(self.cause, Cause::Gates(_)) => "If you need the user first, ask them plainly instead.",
            ..=1 if matches!(self.cause, Cause::UnreportedFailure(_)) => "If it failed before your work too, say that.",
            ..=1 => "If you need the user first, or the work is really finished, say so plainly instead.",
            MOST_PUSHES.. => {
                "This is the last reminder. Your next action must be a tool call. If you cannot go on, \
                 tell the user exactly what is undone and what stands in the way."
            }
            _ => "This is the second reminder. Do not describe the step again: make the tool call.",
        };
        format!("{PUSH_MARK} {} {firmness}", self.instruction(turn))
    }

    /// What is amiss and what to do about it.
    pub fn instruction(&self, turn: &Turn<'_>) -> String {
        let quote = &self.quote;
        let tools = match turn.tools().join(", ") {
            names if names.is_empty() => names,
            names => format!(" ({names})"),
        };
        match (&self.cause, self.category()) {
            (Cause::Gates(gates), _) => gates.iter().map(to_meet).collect::<Vec<_>>().join("\n"),
            (Cause::FailedTests(command), _) => format!(
                "You wrote \"{quote}\", but your last run of `{command}` failed. \
                 Fix the cause and run it again, or correct your report."
            ),
            (Cause::UnreportedFailure(command), _) => format!(
                "Your last run of `{command}` failed, and your message does not say so. \
                 Fix the cause and run it again, or tell the user what fails."
            ),
            (Cause::OpenTasks(titles), _) => format!(
                "You wrote \"{quote}\", but your task list still has these open: {}. \
                 Finish them, or update the list if they are done or dropped.",
                titles.join("; ")
            ),
            (Cause::NeedlessPermission, _) => format!(
                "You asked \"{quote}\" The user has set that you go ahead with reversible work without asking. \
                 This is no consent to anything that cannot be undone."
            ),
            (Cause::Silence, _) => {
                "You ended the turn without a word. Go on with the task, or report its result.".to_owned()
            }
            (Cause::GivingUp, _) => format!(
                "You wrote \"{quote}\" Try another approach, or tell the user what you tried and what stands in the way."
            ),
            (Cause::Model(_, reason), _) if quote.is_empty() => {
                format!("The turn looks unfinished: {reason} Go on with the task, using your own tools{tools}.")
            }
            (_, Category::ToolAvailablePunt) => {
                format!("You handed this to the user: \"{quote}\" Your own tools{tools} can do it, so do it now.")
            }
            (_, Category::GenuinelyStuck) => format!("Your message broke off at \"{quote}\" Go on from there."),
            _ => format!("You wrote \"{quote}\" and ended the turn without doing it. Do it now."),
        }
    }
}

fn to_meet(gate: &Unmet) -> String {
    let reason = if gate.reason.is_empty() { String::new() } else { format!(" {}", gate.reason) };
    let step = match (&gate.need, gate.attempt) {
        (Need::Run(command), Attempt::Failed) => format!("Fix the cause, then run `{command}` and see it pass."),
        (Need::Run(command), Attempt::Unclear) => {
            format!("With nothing piped or chained after it, run `{command}` and see it pass.")
        }
        (Need::Run(command), Attempt::Partial) => {
            format!("With no further arguments, run `{command}` from the project's root and see it pass.")
        }
        (Need::Run(command), _) => format!("Run `{command}` and see it pass."),
        (Need::Change(paths), _) => format!("Update {paths}."),
        (Need::Call(_), _) => "Make that call.".to_owned(),
        (Need::Words(_) | Need::Request, _) => "Put that right, and answer again.".to_owned(),
        (Need::Check(report), _) => format!("Fix the cause.\n{report}\n"),
    };
    format!("{GATE_MARK} ({gate}).{reason} {step}")
}

/// For a gate that holds a call.
impl Unmet {
    pub(super) fn objection(&self) -> String {
        let state = match (&self.need, self.attempt) {
            (Need::Run(command), Attempt::Unclear) => format!("it is not sure to follow a pass of `{command}`"),
            _ => self.state(),
        };
        format!("This has to wait: {state}. {}", self.reason).trim_end().to_owned()
    }

    pub(super) fn way_ahead(&self) -> String {
        match &self.need {
            Need::Run(command) => {
                format!("Run `{command}` first and see it pass, by itself or joined to this by `&&`, with no pipe.")
            }
            Need::Change(paths) => format!("Update {paths} first. A commit has to hold that change."),
            Need::Request => "Leave it undone, and say that it is ready for their word.".to_owned(),
            _ => "Make that call first.".to_owned(),
        }
    }
}
