//! Bytes as text. A byte order mark says what they are, and without one they are UTF-8.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Such text can be valid UTF-8, in which nothing would match.
pub const ZERO_BYTES: &str = "has zero bytes, like UTF-32 or UTF-16 without a byte order mark; save it as UTF-8";

/// The text without its mark, or an error that says how to save it.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(io::Error::other(ZERO_BYTES));
    }
    if is_malformed {
        let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
        return Err(io::Error::other(format!("line {line}: not valid {}; save the file as UTF-8", encoding.name())));
    }
    Ok(text.into_owned())
}

/// The text without its mark, with U+FFFD for what is malformed.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Like [`lossy`], for a stream.
pub fn reader(input: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().encoding(Some(UTF_8)).bom_override(true).build(input))
}
