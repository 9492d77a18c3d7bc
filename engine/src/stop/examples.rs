//! Runs the examples that a gate carries.

use super::{Action, Call, Entry, FileChange, Judge, Status, Turn};
use crate::guard::{ExampleHost, Guard, RuleInfo, file_tool};

/// Like [`Guard::failing_examples`], for a rule that may be a gate.
pub fn failing_examples(guard: &Guard, rule: &RuleInfo) -> Vec<String> {
    if !guard.is_gate(&rule.id) {
        return guard.failing_examples(rule);
    }
    let judge = Judge::default();
    guard.examples_against(rule, |guard, text| {
        let unmet = judge.unmet_gates(&Turn::recorded(&example_turn(text)), guard, &ExampleHost);
        unmet.iter().any(|gate| gate.id == rule.id)
    })
}

/// A gate's example is a turn, with one successful call on each line.
fn example_turn(text: &str) -> Vec<Entry> {
    let call = |line: &str| {
        let action = match file_tool(line) {
            Some((_, path)) => Action::Change(vec![FileChange { path: path.to_owned(), edits: Vec::new() }]),
            None => Action::Shell { command: line.to_owned(), folder: None },
        };
        Entry::Call(Call { tool: String::new(), action, status: Status::Succeeded, output: String::new() })
    };
    text.lines().map(str::trim).map(call).collect()
}
