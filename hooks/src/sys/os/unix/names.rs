//! Paths on Unix, which the engine spells as the system does.

use std::borrow::Cow;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

pub const IS_WINDOWS: bool = false;

pub fn from_bytes(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

pub fn to_engine_path(path: String) -> String {
    path
}

pub fn to_native_path(path: Cow<'_, Path>) -> Cow<'_, Path> {
    path
}

/// A variable's value with its paths as the engine spells them.
pub fn to_engine_value(_name: &str, value: String) -> String {
    value
}

/// The names of the files that would run as `program`.
pub fn program_files(program: &str) -> Vec<String> {
    vec![program.to_owned()]
}

/// `program` as a hook's command names it.
pub fn spelled_for_shells(program: PathBuf) -> PathBuf {
    program
}
