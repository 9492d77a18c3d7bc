//! The acceptance cases in `tests/cases`. Guard cases are only judged, never run.

use serde_json::Value;

use crate::sandbox::{Sandbox, in_checkout};

fn cases(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(in_checkout(&format!("tests/cases/{name}.jsonl"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn assert_verdicts(name: &str) {
    let sandbox = Sandbox::dirty();
    let cases = cases(name);
    let is_wrong = |case: &&Value| {
        (sandbox.bash(case["command"].as_str().unwrap()).decision() == "pass") != (case["expect"] == "pass")
    };
    let wrong: Vec<_> =
        cases.iter().filter(is_wrong).map(|case| format!("should {}: {}", case["expect"], case["command"])).collect();
    assert!(!cases.is_empty() && wrong.is_empty(), "{}", wrong.join("\n"));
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
