use std::fs;
use std::io::{Seek, SeekFrom, Write};

use checkrein_engine::binary::stop::Entry;
use serde_json::{Value, json};

use crate::clients::{ALL, DEFAULT};
use crate::history::listener::Extent;
use crate::history::testing::{lines, outline};
use crate::history::{each_turn, tail};

fn typed(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

fn said(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

fn tail_of(bytes: impl AsRef<[u8]>) -> std::io::Result<Vec<String>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    tail(&DEFAULT.history, "s", Some(file.path()), Extent::Turn).map(|entries| outline(&entries))
}

#[test]
fn odd_bytes_lose_no_record() {
    let mut bytes =
        "\u{feff}{\"type\":\"user\",\"message\":{\"content\":\"a\\ud83d\"},\"cwd\":7}\r\n{\"type\":\"assi\n\0\0"
            .as_bytes()
            .to_vec();
    bytes.extend(b"{ \"type\": \"assistant\", \"message\": { \"content\": \"b\xff\" } }\r\n{\"type\":");
    let entries = tail_of(bytes).unwrap();
    assert_eq!(entries.iter().map(|line| line.replace('\u{fffd}', "")).collect::<Vec<_>>(), ["Typed(a)", "Said(b)"]);
}

#[test]
fn the_window_grows_to_the_last_typed_message_and_no_further() {
    let filler = |bytes: usize| lines(&vec![json!({"type": "progress", "data": "x".repeat(1000)}); bytes / 1000]);
    let (first, second) = (lines(&[typed("first")]), lines(&[typed("second")]));
    let done = lines(&[said("done")]);
    let two_turns = [&*first, &filler(3 << 20), &done, &second, &filler(1 << 20), &done].concat();
    assert_eq!(tail_of(two_turns).unwrap(), ["Said(done)", "Typed(second)", "Said(done)"]);
    assert_eq!(tail_of([first, filler(9 << 20), done].concat()).unwrap(), ["Typed(first)", "Said(done)"]);
}

#[test]
fn the_start_of_a_huge_transcript_is_not_read() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.seek(SeekFrom::Start(64 << 30)).unwrap();
    write!(file, "\n{}", lines(&[typed("go")])).unwrap();
    assert_eq!(tail(&DEFAULT.history, "s", Some(file.path()), Extent::Turn).unwrap(), [Entry::Typed("go".to_owned())]);
    let error = tail(&DEFAULT.history, "s", Some(file.path()), Extent::Session).unwrap_err();
    assert!(error.to_string().ends_with("more than the last 512 MiB"), "{error}");
}

#[test]
fn what_is_no_transcript_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    #[cfg(unix)]
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    for client in ALL {
        for path in [&pipe, &folder.path().join("missing"), folder.path()] {
            assert!(tail(&client.history, "s", Some(path), Extent::Turn).is_err());
        }
    }
    assert!(tail(&DEFAULT.history, "s", None, Extent::Turn).is_err());
    assert!(tail_of("plain text\n").is_err());
    assert!(tail_of("").unwrap().is_empty());
}

#[test]
fn turns_are_handed_over_whichever_client_wrote_them() {
    let words = ["one", "two"];
    for records in [
        words.map(typed),
        words.map(|it| json!({"type": "event_msg", "payload": {"type": "user_message", "message": it}})),
        words.map(|it| json!({"id": it, "type": "user", "content": [{"text": it}]})),
        words.map(|it| json!({"type": "message", "message": {"role": "user", "content": it}})),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, lines(&records)).unwrap();
        let mut turns = Vec::new();
        each_turn(file.path(), |turn| turns.push(outline(turn))).unwrap();
        assert_eq!(turns, [["Typed(one)"], ["Typed(two)"]]);
    }
}
