//! Recorded answers in `tests/pins`, so that a change of behaviour is seen and meant. A pin is not a claim that the
//! answer is right. `UPDATE_PINS=1 cargo test` records them anew.

pub mod calls;
mod file_tools;
mod replies;

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, in_checkout};

pub fn assert_pinned(name: &str, lines: &[String]) {
    let path = in_checkout(&format!("tests/pins/{name}.txt"));
    let text = lines.join("\n") + "\n";
    if std::env::var_os("UPDATE_PINS").is_some() {
        fs::write(&path, &text).unwrap();
    }
    let pinned = fs::read_to_string(path).unwrap();
    let old: BTreeSet<_> = pinned.lines().collect();
    let new: BTreeSet<_> = text.lines().collect();
    let removed = old.difference(&new).map(|line| format!("- {line}\n"));
    let added = new.difference(&old).map(|line| format!("+ {line}\n"));
    let changes: String = removed.chain(added).collect();
    assert!(text == pinned, "tests/pins/{name}.txt differs. If that is meant, run with UPDATE_PINS=1.\n{changes}");
}

/// The log of a sandbox that has had this many calls. A fault also answers `{}`, so only the log tells it from a pass.
pub fn faultless_log(sandbox: &Sandbox, calls: usize) -> Vec<Value> {
    let log = sandbox.log();
    for record in &log {
        assert!(record["decision"] != "fault" && record["problems"].is_null(), "{record}");
    }
    assert_eq!(log.len(), calls, "each call leaves one record");
    log
}

/// A record's decision and rule, as in `deny hooks.no-verify`.
pub fn verdict(record: &Value) -> String {
    let decision = record["decision"].as_str().unwrap();
    match record["rule"].as_str() {
        Some(rule) => format!("{decision} {rule}"),
        None => decision.to_owned(),
    }
}
