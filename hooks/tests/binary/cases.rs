//! The acceptance cases in `tests/cases`. Guard cases are only judged, never run.

use serde_json::Value;

use crate::pins::{assert_pinned, faultless_log, verdict};
use crate::sandbox::{Sandbox, in_checkout};

pub fn cases(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(in_checkout(&format!("tests/cases/{name}.jsonl"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A case that checkrein gets wrong stays, with the reason in `known_wrong`. A fix must take the mark away.
pub fn assert_only_marked_cases_fail(cases: &[Value], holds: &[bool]) {
    assert!(!cases.is_empty() && cases.len() == holds.len());
    let mut surprises = Vec::new();
    for (case, holds) in cases.iter().zip(holds) {
        match (holds, case["known_wrong"].is_string()) {
            (false, false) => surprises.push(format!("fails: {case}")),
            (true, true) => surprises.push(format!("holds, so remove its `known_wrong`: {case}")),
            _ => {}
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

fn assert_verdicts(name: &str) {
    let sandbox = Sandbox::dirty();
    let cases = cases(name);
    let replies: Vec<_> = cases.iter().map(|case| sandbox.bash(case["command"].as_str().unwrap())).collect();
    let log = faultless_log(&sandbox, cases.len());
    let mut holds = Vec::new();
    let mut pins = Vec::new();
    for ((case, reply), record) in cases.iter().zip(replies).zip(log) {
        let level = if reply.for_model().is_empty() { reply.decision() } else { "warn" };
        assert_eq!(record["decision"], level, "the log and the reply differ on {case}");
        // A label says only whether to stop the command, so an ask counts as `deny`.
        holds.push((reply.decision() == "pass") == (case["expect"] == "pass"));
        pins.push(format!("{} {}", case["id"].as_str().unwrap(), verdict(&record)));
    }
    assert_only_marked_cases_fail(&cases, &holds);
    assert_pinned(name, &pins);
}

#[test]
fn guard_cases() {
    assert_verdicts("guard");
}

#[test]
fn further_guard_cases() {
    assert_verdicts("guard-more");
}

#[test]
fn faults_reported_against_other_guards() {
    assert_verdicts("reports");
}

#[test]
fn rewrite_cases() {
    let sandbox = Sandbox::new();
    let graph = in_checkout("tests/cases/kg");
    let flags = ["--kg", graph.to_str().unwrap()];
    for case in cases("rewrite") {
        let input = case["input"].as_str().unwrap();
        let result = match case["mode"].as_str() {
            Some("text") => sandbox.pipe(&[&["replace"], &flags[..]].concat(), input.as_bytes()).stdout,
            _ => sandbox.bash_with(&flags, input).rewritten().unwrap_or(input).to_owned(),
        };
        if case["argv"].is_array() {
            let shown = sandbox.shell(&format!("git() {{ printf '%s\\0' git \"$@\"; }}\n{result}"));
            assert_eq!(Value::from_iter(shown.split_terminator('\0')), case["argv"], "{result}");
        } else {
            assert_eq!(result, case["output"], "{}", case["id"]);
        }
    }
}
