//! The rewriter, on commands, prose and commit messages.

#![no_main]

#[expect(dead_code, reason = "each target asserts some of them")]
#[path = "../../engine/tests/engine/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    invariants::keeps_its_structure(&String::from_utf8_lossy(bytes));
    invariants::keeps_other_bytes(bytes);
});
