//! The readers of every client's transcripts, on bytes and on files.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the binary's modules are borrowed whole")]

#[path = "../../hooks/src/sys"]
mod sys {
    pub mod dirs;
    pub mod files;
}
#[path = "../../hooks/src/history/mod.rs"]
mod history;

use std::sync::LazyLock;

use clap::ValueEnum;
use history::{Harness, Listener, Scope, Source, Turn};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

struct Stamped;

impl Listener for Stamped {
    fn turn(&mut self, turn: Turn) {
        assert_eq!(turn.entries.len(), turn.stamps.len());
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let extension = match bytes {
        [0x1f, 0x8b, ..] => "jsonl.gz",
        [0x28, 0xb5, ..] => "jsonl.zst",
        _ => ["jsonl", "jsonl", "json"][bytes.len() % 3],
    };
    let path = FOLDER.path().join("session").with_extension(extension);
    std::fs::write(&path, bytes).unwrap();
    _ = history::each_turn(&path, |_| {});
    if let Ok(source) = Source::of_any_client(&path) {
        _ = [Scope::Typed, Scope::Everything].map(|scope| source.read(scope, &mut Stamped));
    }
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
