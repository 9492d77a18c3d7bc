//! The readers of every client's transcripts, on bytes and on files.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the binary's modules are borrowed whole")]

#[path = "../../hooks/src"]
mod binary {
    pub mod clients;
    pub mod hash;
    pub mod history;
    pub mod install;
    pub mod json;
    pub mod doctor {
        pub mod check;
        pub mod registration;
        pub mod script;
        pub mod trial;
    }
    pub mod state {
        pub mod sessions;
        pub mod transcripts;
        pub mod versioned;
    }
    pub mod sys {
        pub mod checkouts;
        pub mod dirs;
        pub mod files;
        pub mod git;
        pub mod git_files;
        pub mod nodes;
        pub mod os;
        pub mod os_text;
        pub mod process;
        pub mod text;
    }
}

use std::sync::LazyLock;

use binary::*;
use history::format::Storage;
use history::listener::{Listener, Scope, StampedTurn};
use history::store::Source;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

struct Stamped;

impl Listener for Stamped {
    fn turn(&mut self, turn: StampedTurn) {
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
    for format in clients::ALL.iter().map(|client| &client.history) {
        let (mut reader, mut builder) = ((format.reader)(), history::builder::Builder::default());
        bytes.split(|byte| *byte == b'\n').for_each(|line| builder.read(&mut *reader, line));
        let entries = builder.into_entries();
        // The tail of a short transcript is all of it.
        if extension == "jsonl"
            && matches!(format.storage, Storage::Files(_))
            && let Ok(tail) = history::tail(format, "", Some(&path), history::listener::Extent::Turn)
        {
            assert_eq!(format!("{tail:?}"), format!("{entries:?}"));
        }
    }
    std::fs::remove_file(path).unwrap();
});
