//! Files that are no text, and are left alone.

use std::path::Path;

use super::utf16;
use crate::sys::terminal::warn;

/// As for git, a zero byte among this many makes a file binary.
pub const BINARY_PEEK: usize = 8000;

pub fn is_binary(bytes: &[u8]) -> bool {
    let has_zero = bytes[..bytes.len().min(BINARY_PEEK)].contains(&0);
    // A PDF may be all text, but has a table of offsets.
    (has_zero && utf16::of(bytes).is_none()) || bytes.starts_with(b"%PDF-")
}

pub fn warn_of_binary(path: &Path) {
    warn(format_args!(
        "{} is skipped: it is binary, or UTF-16 without a byte order mark; save it as UTF-8 if it is text",
        path.display()
    ));
}
