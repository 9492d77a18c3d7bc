//! The readers of PowerShell and cmd, and every built-in rule.

#![no_main]

#[expect(dead_code, reason = "each target asserts some of them")]
#[path = "../../engine/tests/engine/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    invariants::is_judged_on_windows(&String::from_utf8_lossy(bytes));
});
