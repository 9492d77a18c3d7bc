//! The readers of every client's transcripts, on bytes and on files.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the binary's modules are borrowed whole")]

#[path = "../../hooks/src/dirs.rs"]
mod dirs;
#[path = "../../hooks/src/files.rs"]
mod files;
#[path = "../../hooks/src/history/mod.rs"]
mod history;

use std::sync::LazyLock;

use clap::ValueEnum;
use history::Harness;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let extension = ["jsonl", "jsonl", "json", "gz"][bytes.len() % 4];
    let path = FOLDER.path().join("session").with_extension(extension);
    std::fs::write(&path, bytes).unwrap();
    _ = history::each_turn(&path, |_| {});
    for harness in Harness::value_variants() {
        let entries = history::decode(*harness, bytes);
        // The tail of a short transcript is all of it.
        if extension == "jsonl"
            && *harness != Harness::Opencode
            && let Ok(tail) = history::tail(*harness, "", Some(&path))
        {
            assert_eq!(format!("{tail:?}"), format!("{entries:?}"));
        }
    }
    std::fs::remove_file(path).unwrap();
});
