//! Runs the examples that a rule or gate carries.

use crate::call::ToolCall;
use crate::guard::Guard;
use crate::rules::example_host::ExampleHost;
use crate::rules::format::RuleInfo;
use crate::rules::{Setting, Switch};
use crate::stop::{CallRecord, Entry, Judge, Status, Turn};

/// A line for each example of `rule` that does not behave as the rule says, whether it is on or off.
pub fn failing_examples(guard: &Guard, rule: &RuleInfo) -> Vec<String> {
    let mut guard = guard.clone();
    guard.rules_mut().configure(Setting {
        name: rule.id.clone(),
        is_pack: false,
        switch: Switch::On,
        is_untrusted: false,
    });
    let judge = guard.rules().gates().iter().any(|gate| gate.id == rule.id).then(Judge::default);
    let fires = |example: &str| match &judge {
        Some(judge) => {
            let unmet = judge.unmet_gates(&Turn::recorded(&turn(example)), &guard, &ExampleHost);
            unmet.iter().any(|gate| gate.id == rule.id)
        }
        None => {
            let verdict = guard.judge_call(&ToolCall::parse(example), &ExampleHost);
            verdict.findings().iter().any(|finding| finding.rule == rule.id)
        }
    };
    let missed = rule.must_match.iter().filter(|it| !fires(it)).map(|it| format!("should match: {it}"));
    let wrong = rule.must_not_match.iter().filter(|it| fires(it)).map(|it| format!("should not match: {it}"));
    missed.chain(wrong).collect()
}

/// A gate's example is a turn, with one successful call on each line.
fn turn(example: &str) -> Vec<Entry> {
    example.lines().map(|line| Entry::Call(CallRecord::new(ToolCall::parse(line.trim()), Status::Succeeded))).collect()
}
