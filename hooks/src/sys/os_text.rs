//! Paths as text and back, without loss. A file's name need not be UTF-8, and must still be saved and restored.
//!
//! Each byte that is no part of a character stands as one of the last 256 private-use characters. So does each
//! byte of such a character itself, which keeps the mapping one to one.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use checkrein_engine::binary::saves::FIRST_STAND_IN;

use crate::sys::os;

/// The first byte of every stand-in.
const LEAD: u8 = 0xf4;

pub fn from_bytes(bytes: &[u8]) -> String {
    if let Some(text) = str::from_utf8(bytes).ok().filter(|_| !bytes.contains(&LEAD)) {
        return text.to_owned();
    }
    let stand_in = |byte: u8| char::from_u32(FIRST_STAND_IN + u32::from(byte));
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if u32::from(character) < FIRST_STAND_IN {
                text.push(character);
            } else {
                text.extend(character.to_string().bytes().filter_map(stand_in));
            }
        }
        text.extend(chunk.invalid().iter().copied().filter_map(stand_in));
    }
    text
}

/// A path as the engine spells it.
pub fn from_os(name: impl AsRef<OsStr>) -> String {
    os::to_engine_path(from_bytes(name.as_ref().as_encoded_bytes()))
}

/// A path as the system spells it.
pub fn to_path(text: &str) -> Cow<'_, Path> {
    os::to_native_path(without_stand_ins(text))
}

fn without_stand_ins(text: &str) -> Cow<'_, Path> {
    if !text.as_bytes().contains(&LEAD) {
        return Path::new(text).into();
    }
    let mut bytes = Vec::new();
    for character in text.chars() {
        match u32::from(character).checked_sub(FIRST_STAND_IN) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(character.to_string().bytes()),
        }
    }
    PathBuf::from(os::from_bytes(bytes)).into()
}

/// A path for people, as the system spells it. A stand-in shows as its byte.
pub fn shown(text: &str) -> String {
    let spelled = |character: char| match u32::from(character).checked_sub(FIRST_STAND_IN) {
        Some(byte) => format!("\\x{byte:02x}"),
        None => character.to_string(),
    };
    os::to_native_path(Path::new(text).into()).to_string_lossy().chars().map(spelled).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn any_name_comes_back_as_it_was() {
        for name in [&b"caf\xe9"[..], "café".as_bytes(), "\u{10ffe9}".as_bytes(), b"\xf4\x8f", b"a\xff\xfe/\xc3"] {
            assert_eq!(to_path(&from_bytes(name)).as_os_str().as_encoded_bytes(), name);
        }
        assert_eq!(shown(&from_bytes(b"caf\xe9")), "caf\\xe9");
    }
}
