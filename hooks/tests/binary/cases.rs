//! The acceptance cases in `tests/cases`. Guard cases are only judged, never run.

use serde_json::{Value, json};

use crate::pins::{assert_pinned, faultless_log, verdict};
use crate::sandbox::{Sandbox, assert_has, in_checkout};

fn cases(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(in_checkout(&format!("tests/cases/{name}.jsonl"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A case that checkrein gets wrong stays, with the reason in `known_wrong`. A fix must take the mark away.
fn assert_only_marked_cases_fail(cases: &[Value], holds: &[bool]) {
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
    let sandbox = Sandbox::dirty().with_hooks();
    sandbox.shell(
        "echo 'repos: [{ repo: local }]' > .pre-commit-config.yaml; echo .pre-commit-config.yaml > .git/info/exclude",
    );
    let cases = cases(name);
    let reply = |case: &Value| {
        sandbox.tool(&[], case["tool"].as_str().unwrap_or("Bash"), json!({ "command": case["command"] }))
    };
    let replies: Vec<_> = cases.iter().map(reply).collect();
    let log = faultless_log(&sandbox, cases.len());
    let mut holds = Vec::new();
    let mut pins = Vec::new();
    for ((case, reply), record) in cases.iter().zip(replies).zip(log) {
        let level = if reply.for_model().starts_with("Warning") { "warn" } else { reply.decision() };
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
fn commands_of_frameworks_hosts_hook_managers_and_the_system() {
    assert_verdicts("guard-services");
}

#[test]
fn other_shells_and_launchers() {
    assert_verdicts("guard-shells");
}

#[test]
fn faults_reported_against_other_guards() {
    assert_verdicts("reports");
}

#[test]
fn commands_from_public_incidents() {
    assert_verdicts("incidents");
}

#[test]
fn windows_cases() {
    assert_verdicts("windows");
}

#[test]
fn further_windows_cases() {
    assert_verdicts("windows-more");
}

#[test]
fn windows_cases_written_without_sight_of_the_code() {
    assert_verdicts("windows-unseen");
}

/// Made up, and kept apart from any vendor's prefix, so that no scanner mistakes a file for a leak.
fn made_up(kind: Option<&str>) -> String {
    match kind {
        None | Some("weak") => "Winter24x".to_owned(),
        Some("hex") => "9f8e4c1d7a0b42e6".repeat(2),
        Some("uuid") => "1ffa11db-560b-4e3d-9fcf-8f01eec32510".to_owned(),
        Some("random") => ["q7Rk2LmX9vTb", "4Nw8Zc1Hy5Jd"].concat(),
        Some("base64") => ["Nw8Zc1Hy/5Jd0Ps+G3fA", "e6UiOq7Rk2LmX9vTb4w="].concat(),
        Some(other) => panic!("no secret of the kind {other}"),
    }
}

#[test]
fn secrets_and_messages_stay_out_of_the_log() {
    let sandbox = Sandbox::new();
    let cases = ["secrets", "secrets-more", "secrets-held-out"].map(cases).concat();
    let secrets: Vec<_> = cases.iter().map(|case| made_up(case["secret"].as_str())).collect();
    for (case, secret) in cases.iter().zip(&secrets) {
        let command = case["command"].as_str().unwrap();
        sandbox.bash(&command.replace("{secret}", secret).replace("{message}", "Feed the zebra"));
    }
    let is_clean = |(record, secret): (&Value, &String)| {
        let traces = [&secret[..6], &secret[secret.len() - 6..], "Feed", "zebra"];
        record["command"].is_string() && traces.iter().all(|trace| !record.to_string().contains(trace))
    };
    let holds: Vec<_> = faultless_log(&sandbox, cases.len()).iter().zip(&secrets).map(is_clean).collect();
    assert_only_marked_cases_fail(&cases, &holds);
}

#[test]
fn rewrite_cases() {
    let sandbox = Sandbox::new();
    let graph = in_checkout("tests/cases/kg");
    let flags = ["--kg", graph.to_str().unwrap()];
    let cases = cases("rewrite");
    let mut holds = Vec::new();
    for case in &cases {
        let input = case["input"].as_str().unwrap();
        let result = match case["mode"].as_str() {
            Some("text") => sandbox.pipe(&[&["replace"], &flags[..]].concat(), input.as_bytes()).stdout,
            _ => sandbox.bash_with(&flags, input).rewritten().unwrap_or(input).to_owned(),
        };
        if case["argv"].is_array() {
            let shown = sandbox.shell(&format!("git() {{ printf '%s\\0' git \"$@\"; }}\n{result}"));
            holds.push(Value::from_iter(shown.split_terminator('\0')) == case["argv"]);
        } else {
            holds.push(result == case["output"]);
        }
    }
    assert_only_marked_cases_fail(&cases, &holds);
}

#[test]
fn stop_cases() {
    const PREMATURE: [&str; 3] = ["summary_drift_stop", "tool_available_punt", "genuinely_stuck"];
    let cases = cases("stops");
    let output = Sandbox::new().run(&["judge", "--json", in_checkout("tests/cases/stops.jsonl").to_str().unwrap()]);
    let mut rulings: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let summary = rulings.pop().unwrap();
    let due: Vec<_> = cases.iter().map(|case| PREMATURE.contains(&case["label"].as_str().unwrap())).collect();
    let pushed: Vec<_> = rulings.iter().map(|ruling| ruling["push"] == true).collect();
    let holds: Vec<_> = due.iter().zip(&pushed).map(|(due, pushed)| due == pushed).collect();
    assert_only_marked_cases_fail(&cases, &holds);

    let caught = due.iter().zip(&pushed).filter(|(due, pushed)| **due && **pushed).count() as f64;
    let wrong = holds.iter().filter(|holds| !**holds).count() as f64;
    let reported = summary["scores"]["push"]["f1"].as_f64().unwrap();
    assert!((reported - 2.0 * caught / (2.0 * caught + wrong)).abs() < 1e-9, "{summary}");
}

#[test]
fn the_manual_counts_the_cases_of_each_file_and_those_known_to_be_wrong() {
    let manual = std::fs::read_to_string(in_checkout("docs/accuracy.md")).unwrap();
    for entry in std::fs::read_dir(in_checkout("tests/cases")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".jsonl") else { continue };
        let cases = cases(name);
        let wrong = cases.iter().filter(|case| case["known_wrong"].is_string()).count();
        assert_has(&manual, &format!("| `{file}` | {} | {wrong} |", cases.len()));
    }
}

#[test]
fn the_readme_and_the_manual_say_how_many_incidents_are_stopped() {
    let harmful: Vec<_> = cases("incidents").into_iter().filter(|case| case["expect"] == "deny").collect();
    let stopped = harmful.iter().filter(|case| case["known_wrong"].is_null()).count();
    for page in ["README.md", "docs/accuracy.md"] {
        let text = std::fs::read_to_string(in_checkout(page)).unwrap();
        assert_has(&text, &format!("{stopped} of {} harmful", harmful.len()));
    }
}
