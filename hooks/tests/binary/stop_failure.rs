//! The record of a turn that an API error ended.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};

fn fail(sandbox: &Sandbox, mut fields: Value) {
    fields["hook_event_name"] = "StopFailure".into();
    assert_eq!(sandbox.event(&fields).0, json!({}));
}

fn records(sandbox: &Sandbox, name: &str) -> Vec<Value> {
    let text = sandbox.read(&format!(".local/state/checkrein/stop-failure/{name}.jsonl"));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn secrets_are_masked_at_every_depth_and_useful_values_stay() {
    let sandbox = Sandbox::new();
    let kept = json!({
        "session": "7d4c51c3-0d92-4325-9bca-4d91a5c738f7",
        "path": "/home/dev/.claude/projects/-home-dev-a-project-with-a-long-name/7d4c51c3-0d92-4325-9bca-4d91a5c738f7.jsonl",
        "usage": { "input_tokens": 12, "max_tokens": "4096", "output_tokens_details": { "reasoning_tokens": 3 } },
    });
    let private = json!([[{ "X-Api-Key": "hunter22", "password": 22334455, "refreshTokens": ["hunter22"], "credentials": { "a": "hunter22" } }],
        "postgres://app:hunter22@db/x", "Authorization: Bearer hunter22"]);
    fail(&sandbox, json!({ "error": "rate_limit", "kept": kept, "private": private }));
    let [record] = &records(&sandbox, "repo")[..] else { panic!() };
    assert_eq!(record["payload"]["kept"], kept);
    assert!(!record.to_string().contains("hunter22") && !record.to_string().contains("22334455"), "{record}");
    assert!(record["schema"] == 1 && record["identity"] == "repo" && record["error_type"] == "rate_limit");
    assert!(record["timestamp"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    assert_eq!(
        sandbox.shell("cd ~/.local/state/checkrein; ls -ld stop-failure stop-failure/* | cut -c1-10"),
        "drwx------\n-rw-------\n"
    );
}

#[test]
fn large_legacy_and_invalid_events_leave_a_line_each_and_the_log_counts_them() {
    let mut sandbox = Sandbox::new();
    sandbox.variables.push(("CHECKREIN_IDENTITY", "../night shift".into()));
    fail(&sandbox, json!({ "error_type": "server_error", "text": "é".repeat(40_000) }));
    fail(&sandbox, json!({ "error": "server_error" }));
    sandbox.hook_bytes(&[], br#"{"hook_event_name": "StopFailure", "note": "RAW BYTES"#);
    let records = records(&sandbox, "_._night_shift");
    assert_eq!(
        records.iter().map(|record| &record["error_type"]).collect::<Vec<_>>(),
        ["server_error", "server_error", "unknown"]
    );
    assert_eq!(records[0]["payload"]["preview"].as_str().unwrap().chars().count(), 16_384);
    assert!(records[2]["payload"].is_null() && records[2]["payload_error"] == "invalid_json");
    assert_eq!(sandbox.try_shell("grep -r 'RAW BYTES' ~/.local").stdout, "");
    sandbox.bash("ls");
    assert_has(&sandbox.run(&["log", "--event", "stop-failure"]).stdout, "[server_error]");
    let counts = sandbox.run(&["log", "--count"]).stdout;
    assert_has(&counts, "2  stop-failure  failure  server_error");
    assert_has(&counts, "1  pre-tool-use  pass");
}

#[test]
fn the_notify_command_runs_after_the_record_for_the_listed_errors() {
    let sandbox = Sandbox::new();
    let command = "{ echo $CHECKREIN_ERROR_TYPE $CHECKREIN_IDENTITY; grep -c . ~/.local/state/checkrein/stop-failure/*; cat; } >> ~/told; exit 3";
    sandbox.configure(&format!("[notify]\ncommand = '{command}'\nerrors = ['billing_error']"));
    fail(&sandbox, json!({ "error": "rate_limit" }));
    fail(&sandbox, json!({ "error": "billing_error" }));
    assert_eq!(sandbox.read("told"), format!("billing_error repo\n2\n{}\n", records(&sandbox, "repo")[1]));
    assert_has(sandbox.last_record()["message"].as_str().unwrap(), "notify command failed: exit status: 3");
}
